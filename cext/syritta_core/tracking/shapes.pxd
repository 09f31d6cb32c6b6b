cimport cython
from libc cimport math

from syritta_core cimport geometry
from syritta_core.tracking.solver cimport Solver
from syritta_core.tracking.sweep cimport Sweep

cdef double CLEAR, UNKNOWN
cdef int MAX_PASSES


@cython.final
cdef class Sighting:
    cdef double x, y, angle, var_x, var_y, cov_xy, score
    cdef int first, last, hits
    cdef bint clean, distinct


cdef class Shape:
    cdef double reach, least_width, top_speed, agility, least_travel, least_change, commonness
    cdef double[::1] others
    cdef int other_count

    cdef bint fit(self, Sweep sweep, Sighting sighting, double slack)
    cdef bint fit_run(self, Sweep sweep, Sighting sighting, int first, int last)

    @cython.locals(first=int, last=int)
    cdef void window(self, Sweep sweep, Sighting sighting, double slack) noexcept


cdef class Outline(Shape):
    cdef double _core_x, _core_y, _corner, _tolerance, _cos, _sin, _normal_x, _normal_y, _flaws
    cdef bint _round
    cdef Solver _solver
    cdef Sighting _turned

    cdef bint fit(self, Sweep sweep, Sighting sighting, double slack)

    @cython.locals(_=int)
    cdef bint _settle(self, Sweep sweep, Sighting sighting, double slack)

    @cython.locals(i=int)
    cdef bint fit_run(self, Sweep sweep, Sighting sighting, int first, int last)

    cdef void _turn_to(self, double angle) noexcept
    cdef inline double _height(self, double x, double y) noexcept
    cdef inline double _half_width(self, double x, double y) noexcept

    @cython.locals(i=int, first=int, last=int, hits=int)
    cdef void _add_hits(self, Sweep sweep, Sighting sighting, double slack) noexcept

    @cython.locals(miss=int)
    cdef void _add_edge(self, Sweep sweep, Sighting sighting, int hit, int side) noexcept

    @cython.locals(i=int, first=int, last=int, hits=int, against=int)
    cdef void _judge(self, Sweep sweep, Sighting sighting) noexcept

    @cython.locals(i=int, beam=int)
    cdef double _edge_score(self, Sweep sweep, Sighting sighting, int hit, int side, double rim) noexcept


cdef class Legs(Shape):
    @cython.locals(first=int, last=int, edges=int)
    cdef bint fit(self, Sweep sweep, Sighting sighting, double slack)

    @cython.locals(middle=int)
    cdef bint fit_run(self, Sweep sweep, Sighting sighting, int first, int last)

    @cython.locals(first=int, last=int, end=int, middle=int)
    cdef bint _gather(self, Sweep sweep, Sighting sighting, double slack) noexcept

    @cython.locals(k=int)
    cdef double _nearest_other(self, double x, double y) noexcept
