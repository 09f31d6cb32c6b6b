cimport cython

from syritta.analysis.vectors cimport Vector

cdef enum:
    BLOCKS = 16


cdef struct Offset:
    Vector value      # how far the two bodies must move for their line to meet the point
    Vector slope[4]   # its derivative by each homogeneous coordinate
    Vector sight      # from the point towards the target, of any length


@cython.final
cdef class Lines:
    cdef const double[:, ::1] shadower_rows, target_rows
    cdef const Vector* shadower
    cdef const Vector* target
    cdef readonly Py_ssize_t dimensions, count
    cdef Py_ssize_t stride
    cdef Vector origin, bearing
    cdef Vector shadower_blocks[BLOCKS]
    cdef Vector target_blocks[BLOCKS]
    cdef Py_ssize_t blocks

    # The focal point is origin + scale * point[1:] / point[0], so that infinity is an ordinary place.
    cdef double point[4]
    cdef double chart[4]    # offsets are nearly linear in point / (chart . point)
    cdef double rear[4]     # rear . point < 0 if the point is ahead of the shadower's rearmost place
    cdef double normal[16]  # the normal matrix of the last step, made regular along `point`

    cdef readonly double scale, turn
    cdef readonly double sweep_angle  # the turn that a still observer would see `sweep` give
    # Lengths, as shares of `scale`.
    cdef readonly double offset, infinity_offset, sweep, shadower_spread, target_spread
    cdef readonly double lead, overshoot, pursuit_drift, camouflage_drift

    cdef void select(self, Py_ssize_t first, Py_ssize_t count, Py_ssize_t stride) noexcept nogil
    cdef void survey(self) noexcept nogil
    cdef void estimate(self) noexcept nogil
    cdef void refine(self) noexcept nogil
    cdef void describe(self) noexcept nogil
    cdef Vector local(self, Vector place) noexcept nogil
    cdef Offset offset_at(self, Py_ssize_t sample) noexcept nogil


cdef void invert(const double* matrix, double* inverse, Py_ssize_t size) noexcept nogil
cdef void apply(const double* matrix, const double* vector, double* result) noexcept nogil
cdef double inner(const double* a, const double* b) noexcept nogil
