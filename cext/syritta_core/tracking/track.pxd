cimport cython
from libc cimport math

from syritta_core cimport geometry
from syritta_core.tracking.memory cimport Memory
from syritta_core.tracking.motion cimport Motion
from syritta_core.tracking.shapes cimport Shape, Sighting
from syritta_core.tracking.sweep cimport Sweep

cdef double FAR


@cython.final
cdef class Track:
    cdef readonly int number, sightings
    cdef readonly Motion motion
    cdef readonly long long seen
    cdef readonly double measured_x, measured_y, start_x, start_y, angle, likeness, score, hint_distance
    cdef readonly bint alive, stirring, moved, bystander
    cdef Shape _shape
    cdef long long _still_time
    cdef double _start_weight, _travel, _proof, _drift

    cdef void start(self, double x, double y, long long time) noexcept
    cdef void predict(self, Sweep sweep, double span, bint is_target)

    @cython.locals(i=int)
    cdef void update(self, Sweep sweep, Sighting sighting, Memory memory)

    cdef void _watch(self, Sweep sweep, Sighting sighting, Memory memory, double variance)
