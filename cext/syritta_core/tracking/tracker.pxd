cimport cython

from syritta_core cimport geometry
from syritta_core.tracking.memory cimport Memory
from syritta_core.tracking.shapes cimport Shape, Sighting
from syritta_core.tracking.sweep cimport Sweep
from syritta_core.tracking.track cimport Track

cdef int TRACKS, SEARCHING, AMBIGUOUS, LOCKED
cdef long long RIVAL_WAIT_US, AMBIGUITY_US
cdef double UNKNOWN, MAX_RANGE, HINT_RADIUS


@cython.final
cdef class Tracker:
    cdef int state, candidates
    cdef Shape shape
    cdef list tracks
    cdef Track target
    cdef bint _hinted, _hint_found, _wait_for_motion
    cdef double _hint_x, _hint_y
    cdef Memory _memory
    cdef long long _scans, _time, _start_time, _calm_time
    cdef Sighting _trial, _best

    @cython.locals(k=int, track=Track, locked=bint)
    cdef void update(self, Sweep sweep)

    cdef bint _is_target(self, Track track) noexcept

    @cython.locals(first=int, last=int, end=int, middle=int)
    cdef void _follow(self, Track track, Sweep sweep)

    @cython.locals(k=int, other=Track)
    cdef void _list_others(self, Track track, Sweep sweep)

    cdef double _keep_if_better(self, Track track, Sweep sweep, double gate, double best)
    cdef bint _fit_run(self, Sweep sweep, int first, int last, double least_share)

    @cython.locals(first=int, last=int)
    cdef void _discover(self, Sweep sweep)

    @cython.locals(k=int, track=Track, other=Track)
    cdef void _begin(self, Sweep sweep, Sighting sighting)

    @cython.locals(k=int, track=Track, target_in_view=bint)
    cdef void _retire(self, Sweep sweep)

    @cython.locals(k=int, track=Track, movers=int, rivals=int, waiting=bint)
    cdef void _choose(self, Sweep sweep)

    @cython.locals(k=int, track=Track, best=Track, settled=bint)
    cdef void _choose_by_hint(self, Sweep sweep)

    @cython.locals(k=int, track=Track, found=Track)
    cdef void _recover(self, Sweep sweep)
