cimport cython
from libc cimport math

from syritta_core cimport geometry
from syritta_core.readings cimport Status

cdef int HISTORY
cdef double MAX_EXTRAPOLATION


@cython.final
cdef class Pose:
    cdef readonly double x, y, heading, cos, sin

    cpdef void place(self, double x, double y, double heading) noexcept
    cdef void copy(self, Pose other) noexcept
    cpdef double outer_x(self, double x, double y) noexcept
    cpdef double outer_y(self, double x, double y) noexcept
    cpdef double inner_x(self, double x, double y) noexcept
    cpdef double inner_y(self, double x, double y) noexcept


@cython.final
cdef class Odometry:
    cdef long long count
    cdef Status newest
    cdef double turn_rate
    cdef Pose _origin
    cdef list _reports

    @cython.locals(report=Status)
    cpdef void add(self, Status status)

    @cython.locals(age=int, before=Status, after=Status)
    cpdef void look_up(self, long long time, Pose pose)

    cdef void _interpolate(self, Status before, Status after, long long time, Pose pose)
