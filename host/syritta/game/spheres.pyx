# cython: cdivision=True
"""Draws spheres in true perspective, placed and sized to a fraction of a pixel.

pygame's circles snap to whole pixels, which would turn the smooth looming of a small sphere into jumps.
"""

import numpy as np

from libc.math cimport M_PI_2, asin, atan2, ceil, floor, hypot, sqrt, tan

cdef double SMALLEST_RADIUS_PX = 0.7  # a smaller sphere is dimmed instead, or it would twinkle


cdef inline double clamp(double value, double low, double high) noexcept nogil:
    return min(max(value, low), high)


cdef (int, int) extent(double across, double depth, double radius, double focal, int size) noexcept nogil:
    """The pixels that a sphere may touch along one axis of the screen."""
    cdef double reach = hypot(across, depth), edge = M_PI_2 - 1e-6
    if reach <= radius:
        return 0, size
    cdef double bearing = atan2(across, depth), half = asin(radius / reach)
    cdef double low = size / 2.0 + focal * tan(clamp(bearing - half, -edge, edge)) - 2
    cdef double high = size / 2.0 + focal * tan(clamp(bearing + half, -edge, edge)) + 2
    return <int>floor(clamp(low, 0, size)), <int>ceil(clamp(high, 0, size))


def draw_spheres(
    unsigned char[:, :, :] pixels,
    const double[:, :] centres,
    const double[:] radii,
    const double[:] opacities,
    const double[:] colour,
    double focal,
):
    """`pixels` is indexed by x, y and channel; `centres` are right, down and ahead of the eye.

    Where spheres overlap, a pixel takes the largest cover. Painting one over the other would thicken the
    outline of a decoy at the moment a mover starts from it.
    """
    cdef int width = pixels.shape[0], height = pixels.shape[1]
    cdef unsigned char[:, ::1] covered = np.zeros((height, width), dtype=np.uint8)
    cdef unsigned char cover
    cdef double[3] paint = [colour[0], colour[1], colour[2]]
    cdef int sphere, left, right, top, bottom, column, row, channel
    cdef double x, y, z, u, v, distance, sine, ray_squared, along, aside, size, share, old
    for sphere in range(centres.shape[0]):
        x, y, z = centres[sphere, 0], centres[sphere, 1], centres[sphere, 2]
        distance = sqrt(x * x + y * y + z * z)
        if opacities[sphere] <= 0 or distance <= radii[sphere] or z < -radii[sphere]:
            continue
        left, right = extent(x, z, radii[sphere], focal, width)
        top, bottom = extent(y, z, radii[sphere], focal, height)
        x, y, z, sine = x / distance, y / distance, z / distance, radii[sphere] / distance
        for row in range(top, bottom):
            v = row + 0.5 - height / 2.0
            for column in range(left, right):
                u = column + 0.5 - width / 2.0
                ray_squared = u * u + v * v + focal * focal
                along = u * x + v * y + focal * z
                # How far the pixel is from the line to the centre, and the radius there, both in pixels.
                aside = sqrt(max(ray_squared - along * along, 0))
                size = sine * sqrt(ray_squared)
                share = min(max(size, SMALLEST_RADIUS_PX) + 0.5 - aside, 1) * opacities[sphere]
                if along <= 0 or share <= 0:
                    continue
                if size < SMALLEST_RADIUS_PX:
                    share *= (size / SMALLEST_RADIUS_PX) ** 2
                cover = <unsigned char>(255 * share + 0.5)
                if cover <= covered[row, column]:
                    continue
                share = (cover - covered[row, column]) / (255.0 - covered[row, column])
                covered[row, column] = cover
                for channel in range(3):
                    old = pixels[column, row, channel]
                    pixels[column, row, channel] = <unsigned char>(old + share * (paint[channel] - old) + 0.5)
