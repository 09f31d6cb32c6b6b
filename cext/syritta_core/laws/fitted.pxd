cimport cython

from syritta_core cimport geometry
from syritta_core.laws.law cimport Law
from syritta_core.polynomial cimport Polynomial
from syritta_core.situation cimport Situation


cdef class Fitted(Law):
    cdef readonly Polynomial table
    cdef int[::1] sources
    cdef int speed_output

    @cython.locals(table=Polynomial, index=int, value=double)
    cpdef void steer(self, Situation situation)
