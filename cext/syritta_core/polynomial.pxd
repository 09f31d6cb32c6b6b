cimport cython
from libc cimport math


@cython.final
cdef class Polynomial:
    cdef readonly list input_names, output_names
    cdef readonly list signal_names  # a name for each column of the tape
    cdef readonly object sample_period  # seconds, or None
    cdef readonly int input_count, output_count, max_lag
    cdef readonly int width  # columns of the tape
    cdef readonly double[::1] low, high  # the inputs' ranges in training
    cdef readonly double[::1] inputs, outputs
    cdef readonly double[::1] centres  # for each column
    cdef readonly double[::1] floors, ceilings  # for each output, less its centre
    cdef readonly double[::1] coefficients
    cdef readonly int[::1] first_term  # for each output, and one past the last
    cdef readonly int[::1] first_factor  # for each term, and one past the last
    cdef readonly int[::1] offsets  # for each factor: column - lag * width
    cdef double[::1] history
    cdef bint started

    @cython.locals(total=double, product=double, term=Py_ssize_t, factor=Py_ssize_t, end=Py_ssize_t)
    cdef double evaluate(self, double[::1] tape, Py_ssize_t row_start, int output) noexcept nogil

    @cython.locals(column=int)
    cdef _read_signals(self, list inputs, list outputs)

    @cython.locals(output=int)
    cdef _read_limits(self, list outputs)

    cpdef void reset(self) noexcept nogil

    @cython.locals(newest=int, i=int, column=int, known=bint)
    cpdef void step(self) noexcept nogil
