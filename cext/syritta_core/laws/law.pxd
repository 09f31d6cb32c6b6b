cimport cython
from libc cimport math

from syritta_core cimport geometry
from syritta_core.situation cimport Situation

cdef double HEADING_GAIN


cdef class Law:
    cdef public double max_speed, max_turn_rate, speed, turn_rate
    cdef public bint needs_target, finished
    cdef public object clamped

    cpdef void steer(self, Situation situation)

    @cython.locals(excess=double, coasting=double, rate=double)
    cpdef void turn_by(self, Situation situation, double angle, double drift)
