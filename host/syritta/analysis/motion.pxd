cimport cython

from syritta.analysis.vectors cimport Vector


@cython.final
cdef class Motion:
    cdef readonly object rows, times, shadower, target
    cdef readonly Py_ssize_t count, glitches, span
    cdef readonly double period, jitter
    cdef const double* clock
    cdef const Vector* shadower_at
    cdef const Vector* target_at
    cdef Py_ssize_t[:, ::1] runs  # for each sample, the first and last of its unbroken run

    cdef void find_runs(self) noexcept
    cdef void choose_span(self) noexcept
