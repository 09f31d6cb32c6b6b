cimport cython

from syritta_core.motion cimport Motion

cdef int CAPACITY


@cython.final
cdef class Pending:
    cdef long long[::1] times
    cdef double[::1] speeds, turn_rates
    cdef int newest

    cpdef void add(self, long long time, double speed, double turn_rate)

    @cython.locals(waiting=int, back=int, slot=int, end=cython.longlong)
    cpdef void carry(self, Motion robot, long long time, long long until)
