cimport cython
from libc cimport math

from syritta_core cimport geometry
from syritta_core.tracking.sweep cimport Sweep

cdef double CLEAR, UNKNOWN, LEAST, MOST, MEMORY, MEAN_KEPT


@cython.final
cdef class Noise:
    cdef double[::1] _last, _before_last
    cdef int _still_scans, _used
    cdef double _deviation, _samples, _total

    @cython.locals(i=int, _=int)
    cdef double measure(self, Sweep sweep, bint still)

    @cython.locals(i=int)
    cdef void _compare_scans(self, Sweep sweep) noexcept

    @cython.locals(i=int)
    cdef void _compare_beams(self, Sweep sweep) noexcept

    cdef inline void _add(self, double sample) noexcept
