cimport cython

from syritta.world.caster cimport Box, Caster
from syritta_core.body cimport Body


cdef enum:
    CAPACITY = 256

cdef struct Circle:
    double x, y, radius, vx, vy  # the place is that at time 0

cdef struct Wall:
    double x0, y0, x1, y1


cdef double box_gap(Body body, Box box)


@cython.final
cdef class Room:
    cdef Circle[CAPACITY] _circles
    cdef Wall[CAPACITY] _walls
    cdef Box[CAPACITY] _boxes
    cdef int circle_count, wall_count, box_count

    cdef void paint(self, Caster caster, double seconds)
    cdef double gap(self, Body body, double seconds, double least)
