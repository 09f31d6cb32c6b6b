cimport cython

from syritta_core cimport geometry
from syritta_core.tracking.shapes cimport Shape, Sighting
from syritta_core.tracking.sweep cimport Sweep, View

cdef int VIEWS, MOST_SAMPLES, BACKGROUND_SAMPLES
cdef double CLEAR, UNKNOWN
cdef long long PERIOD_US


@cython.final
cdef class Memory:
    cdef Shape _shape
    cdef list _views
    cdef int _turn
    cdef long long _time
    cdef Sighting _was

    @cython.locals(slot=int, view=View)
    cdef void remember(self, Sweep sweep)

    @cython.locals(k=int, view=View)
    cdef double novelty(self, Sweep sweep, Sighting sighting)

    @cython.locals(k=int, view=View, far=bint)
    cdef double change(self, Sweep sweep, Sighting sighting, double start_x, double start_y, long long start_time)

    @cython.locals(i=int, stride=int, samples=int, count=int)
    cdef double _share(self, Sweep sweep, Sighting body, View source, View witness, bint free)

    @cython.locals(i=int, k=int, moved=int, samples=int)
    cdef double _slip(self, Sweep sweep, View view, Sighting body)

    cdef double _blur(self, Sweep sweep, View one, View other, double distance)
