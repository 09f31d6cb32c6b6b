from libc cimport math

cdef double PI

cpdef double wrap(double angle) noexcept
cpdef double norm(double x, double y) noexcept
cpdef double clamp(double value, double low, double high) noexcept
cpdef double chord(double turn) noexcept
