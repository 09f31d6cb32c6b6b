# Three-vectors by value. A planar pursuit has z = 0.

from libc.math cimport atan2, sqrt

cdef struct Vector:
    double x
    double y
    double z


cdef inline Vector plus(Vector a, Vector b) noexcept nogil:
    return Vector(a.x + b.x, a.y + b.y, a.z + b.z)


cdef inline Vector minus(Vector a, Vector b) noexcept nogil:
    return Vector(a.x - b.x, a.y - b.y, a.z - b.z)


cdef inline Vector times(Vector a, double factor) noexcept nogil:
    return Vector(a.x * factor, a.y * factor, a.z * factor)


cdef inline double dot(Vector a, Vector b) noexcept nogil:
    return a.x * b.x + a.y * b.y + a.z * b.z


cdef inline Vector cross(Vector a, Vector b) noexcept nogil:
    return Vector(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)


cdef inline double square(Vector a) noexcept nogil:
    return dot(a, a)


cdef inline double length(Vector a) noexcept nogil:
    return sqrt(dot(a, a))


cdef inline Vector unit(Vector a) noexcept nogil:
    """The zero vector stays zero."""
    return times(a, 1 / sqrt(dot(a, a) + 1e-300))


cdef inline Vector across(Vector a, Vector direction) noexcept nogil:
    """The part of `a` at right angles to a unit vector."""
    return minus(a, times(direction, dot(a, direction)))


cdef inline double angle(Vector a, Vector b) noexcept nogil:
    return atan2(length(cross(a, b)), dot(a, b))
