from syritta_core.motion cimport Motion
from syritta_core.readings cimport Status


cdef class Drive(Motion):
    cdef readonly Motion odometry
    cdef public double distance_scale, turn_scale, drift

    cpdef void halt(self)
    cpdef void report(self, Status status)
