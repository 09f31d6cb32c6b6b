cimport cython
from libc cimport math

from syritta_core cimport geometry
from syritta_core.tracking.motion cimport Motion
from syritta_core.tracking.shapes cimport Legs, Outline, Shape, Sighting
from syritta_core.tracking.sweep cimport Sweep, View

cdef int TRACKS, MEMORIES, SEARCHING, AMBIGUOUS, LOCKED
cdef long long MEMORY_PERIOD_US
cdef double UNKNOWN, MAX_RANGE, HINT_RADIUS


@cython.final
cdef class Track:
    cdef readonly int number, first, last, sightings
    cdef readonly Motion motion
    cdef readonly long long born, seen
    cdef readonly double start_x, start_y, start_weight, angle, likeness, hint_distance
    cdef readonly double measured_x, measured_y
    cdef readonly bint alive, stirring, moved, bystander

    cdef void start(self, double x, double y, long long time, double speed_spread) noexcept


@cython.final
cdef class Tracker:
    cdef int state, candidates, _memory_count
    cdef Shape shape
    cdef readonly list tracks
    cdef readonly Track target
    cdef bint _hinted, _hint_found, _wait_for_motion
    cdef double _hint_x, _hint_y, _heading_error, _position_error, _quarrel
    cdef list _memories
    cdef long long _memory_time, _scans, _time, _start_time, _first_mover_time
    cdef Sighting _trial, _best

    @cython.locals(k=int, track=Track, locked=bint)
    cdef void update(self, Sweep sweep, double heading_error, double position_error, double quarrel)

    cdef void _predict(self, Track track, Sweep sweep, double span)

    @cython.locals(first=int, last=int, end=int, middle=int)
    cdef void _follow(self, Track track, Sweep sweep, bint search)

    cdef double _keep_if_better(self, Track track, double x, double y, double gate, double unseen, double best)
    cdef bint _could_be_body(self, Sweep sweep, int first, int last, double least_share) noexcept

    @cython.locals(first=int, last=int)
    cdef void _discover(self, Sweep sweep)

    @cython.locals(k=int, track=Track, other=Track)
    cdef void _begin(self, Sweep sweep, Sighting sighting)

    @cython.locals(i=int)
    cdef void _accept(self, Track track, Sweep sweep, Sighting sighting)

    @cython.locals(k=int)
    cdef void _watch(self, Track track, Sweep sweep, double x, double y, double variance)

    @cython.locals(i=int, changes=int)
    cdef int _changes(self, Track track, Sweep sweep, View memory)

    @cython.locals(k=int, track=Track, locked=bint)
    cdef void _retire(self, Sweep sweep)

    @cython.locals(k=int, track=Track, best=Track, movers=int, stirring=int)
    cdef void _choose(self, Sweep sweep)

    @cython.locals(slot=int, memory=View)
    cdef void _remember(self, Sweep sweep)
