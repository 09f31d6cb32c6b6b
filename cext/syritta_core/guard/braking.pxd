cimport cython
from libc cimport math

from syritta_core cimport geometry
from syritta_core.body cimport Body
from syritta_core.motion cimport Motion
from syritta_core.perception cimport Perception

cdef int CLEAR_PATH, NEAR_TARGET, NEAR_OBSTACLE, BRAKING_STEPS
cdef double OBSTACLE_GAP, NEXT_LOOK, TARGET_FRINGE


@cython.final
cdef class Braking:
    cdef public double keep, target_radius
    cdef Body body
    cdef Motion trial
    cdef Perception eyes
    cdef int first, end  # the scan's points outside this range are too far away to matter
    cdef double travel  # the most that the robot can cover between a scan and coming to rest
    cdef double x, y, heading, cos, sin
    cdef bint has_target
    cdef double target_x, target_y, target_vx, target_vy, target_reach, age

    @cython.locals(lookout=double, index=int, x=double, y=double)
    cpdef void see(self, Perception perception)
    cpdef void see_target(self, double x, double y, double vx, double vy, double reach, double age)

    @cython.locals(trial=Motion, ahead=double, worst=int, step=double, _=int)
    cpdef int hindrance(self, Motion robot, double speed, double turn_rate)

    @cython.locals(distance=double, drift=double)
    cdef bint _target_is_near(self)

    @cython.locals(
        body=Body, eyes=Perception, gap=double, moved_gap=double, moved_x=double, moved_y=double, index=int,
        x=double, y=double, matters=double,
    )
    cdef int _hindrance_at(self, double ahead)
