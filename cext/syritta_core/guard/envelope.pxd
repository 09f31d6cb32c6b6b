cimport cython


@cython.final
cdef class Envelope:
    cdef double step, tolerance, low, high, commanded
    cdef int size, slot
    cdef double[::1] lows, highs

    cpdef void command(self, double value)

    @cython.locals(slot=int)
    cpdef bint holds(self, double measured, double reports)
