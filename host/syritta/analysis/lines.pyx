# cython: cdivision=True
"""The point that a pursuit's lines of sight come nearest to, and plain measures of their shape.

With a = shadower - point and b = target - point, a sample's offset is a x b / sqrt(|a|^2 + |b|^2): to first
order, the least movement of both bodies that lines them up with the point. Minimising its square is maximum
likelihood when both tracks are equally noisy, and has no pull towards near or far points.
"""

cimport cython
from libc.math cimport INFINITY, fabs, fmax, sqrt
from libc.string cimport memcpy, memset

from syritta.analysis.vectors cimport (
    Vector, across, angle, cross, dot, length, minus, plus, square, times, unit,
)

cdef Vector ZERO = Vector(0, 0, 0)
cdef double TINY = 1e-300
cdef double CLOSE = 0.1  # nearer than this share of the scale, noise swamps the direction of sight
cdef Py_ssize_t MOST_STEPS = 12
cdef Py_ssize_t SCREENED_SAMPLES = 24


cdef void invert(const double* matrix, double* inverse, Py_ssize_t size) noexcept nogil:
    """Inverts the leading block of a positive definite 4 x 4 matrix. The rest of `inverse` is zero."""
    cdef Py_ssize_t pivot, i, j
    cdef double factor
    memset(inverse, 0, 16 * sizeof(double))
    for i in range(size):
        memcpy(inverse + 4 * i, matrix + 4 * i, size * sizeof(double))
    for pivot in range(size):
        factor = 1 / fmax(inverse[5 * pivot], 1e-14 * matrix[5 * pivot] + 1e-30)
        inverse[5 * pivot] = 1
        for j in range(size):
            inverse[4 * pivot + j] *= factor
        for i in range(size):
            if i != pivot:
                factor = inverse[4 * i + pivot]
                inverse[4 * i + pivot] = 0
                for j in range(size):
                    inverse[4 * i + j] -= factor * inverse[4 * pivot + j]


cdef double inner(const double* a, const double* b) noexcept nogil:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]


cdef void apply(const double* matrix, const double* vector, double* result) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(4):
        result[i] = inner(matrix + 4 * i, vector)


cdef inline void normalise(double* point) noexcept nogil:
    cdef double factor = 1 / sqrt(inner(point, point) + TINY)
    cdef Py_ssize_t i
    for i in range(4):
        point[i] *= factor


cdef inline Vector place_of(const double* point) noexcept nogil:
    return Vector(point[1], point[2], point[3])


cdef inline void moments(Vector shadower, Vector target, Vector* columns) noexcept nogil:
    """a x b is linear in the homogeneous point; these are its four coefficients."""
    cdef Vector sight = minus(target, shadower)
    columns[0] = cross(shadower, target)
    columns[1] = Vector(0, sight.z, -sight.y)
    columns[2] = Vector(-sight.z, 0, sight.x)
    columns[3] = Vector(sight.y, -sight.x, 0)


cdef inline void add_products(double* matrix, const Vector* columns) noexcept nogil:
    cdef Py_ssize_t i, j
    for i in range(4):
        for j in range(4):
            matrix[4 * i + j] += dot(columns[i], columns[j])


cdef double spread(const Vector* places, Py_ssize_t count) noexcept nogil:
    """The root mean square distance from the mean."""
    cdef Vector total = ZERO
    cdef double squares = 0
    cdef Py_ssize_t i
    for i in range(count):
        total = plus(total, places[i])
        squares += square(places[i])
    return sqrt(fmax(0, squares / count - square(total) / (count * count)))


@cython.final
cdef class Lines:
    """Takes rows of x, y, z without gaps. Call `fit` before reading anything."""

    def __init__(self, const double[:, ::1] shadower, const double[:, ::1] target, Py_ssize_t dimensions):
        if not shadower.shape[0] == target.shape[0] or not shadower.shape[1] == target.shape[1] == 3:
            raise ValueError("both tracks need the same number of rows of three coordinates")
        self.shadower_rows, self.target_rows, self.dimensions = shadower, target, dimensions

    def fit(self, Py_ssize_t first, Py_ssize_t end):
        if not 0 <= first < end <= self.shadower_rows.shape[0]:
            raise IndexError("no such samples")
        self.select(first, end - first, 1)
        self.survey()
        self.estimate()
        self.refine()
        self.describe()

    def screen(
        self, Py_ssize_t first, Py_ssize_t end, Py_ssize_t size, double most_offset, double least_turn
    ):
        """The starts of the overlapping windows that a rough fit finds worth a full one."""
        cdef Py_ssize_t stride = max(1, size // SCREENED_SAMPLES), start, i
        if not (first >= 0 and size > 1 and first + size <= end <= self.shadower_rows.shape[0]):
            raise IndexError("no such samples")
        cdef Py_ssize_t windows = 3 * (end - first - size) // size + 2
        found = []
        for i in range(windows):
            start = first + i * (end - first - size) // (windows - 1)
            self.select(start, size // stride, stride)
            self.survey()
            self.estimate()
            if self.offset < most_offset:
                self.describe()
                swing = self.turn if self.infinity_offset > 2 * self.offset else self.sweep_angle
                if self.lead < CLOSE and self.overshoot < CLOSE and swing >= least_turn:
                    found.append(start)
        return found

    def reach(self, Py_ssize_t start, Py_ssize_t end, bint at_infinity, double allowed):
        """How far from `start` towards `end` the fit goes on holding: the first sample that it does not.

        That is where the running sum of (squared offset - allowed^2) is least, so noise does not stop it.
        """
        cdef Py_ssize_t step = 1 if end > start else -1, best = start, i = start
        cdef double total = 0, least = 0, excess
        cdef Vector shadower, target, a, b
        cdef Vector place = times(self.bearing, -1) if at_infinity else place_of(self.point)
        cdef double weight = 0 if at_infinity else self.point[0]
        if not -1 <= end <= self.shadower_rows.shape[0]:
            raise IndexError("no such samples")
        while i != end and total < least + 30:
            shadower = self.local((<const Vector*>&self.shadower_rows[i, 0])[0])
            target = self.local((<const Vector*>&self.target_rows[i, 0])[0])
            a, b = minus(times(shadower, weight), place), minus(times(target, weight), place)
            excess = square(cross(b, minus(target, shadower))) / (square(a) + square(b) + TINY)
            total += min(excess / (allowed * allowed), 10) - 1
            i += step
            if total <= least:
                least, best = total, i
        return best

    @property
    def focal_point(self):
        """None if the lines are parallel, or meet only beyond the target."""
        cdef Vector place = plus(self.origin, times(place_of(self.point), self.scale / self.point[0]))
        return (place.x, place.y, place.z) if self.point[0] > 1e-9 else None

    @property
    def direction(self):
        """The unit vector from the target towards the best point at infinity."""
        return 0 - self.bearing.x, 0 - self.bearing.y, 0 - self.bearing.z

    cdef void select(self, Py_ssize_t first, Py_ssize_t count, Py_ssize_t stride) noexcept nogil:
        self.shadower = <const Vector*>&self.shadower_rows[first, 0]
        self.target = <const Vector*>&self.target_rows[first, 0]
        self.count, self.stride = count, stride

    cdef inline Vector local(self, Vector place) noexcept nogil:
        return times(minus(place, self.origin), 1 / self.scale)

    cdef void survey(self) noexcept nogil:
        """Averages the tracks in blocks, which give the origin, the scale and the mean bearing."""
        cdef Py_ssize_t block, i, first, end
        cdef Vector shadower, target
        cdef double distance
        self.blocks = max(1, min(<Py_ssize_t>BLOCKS, self.count // 2))
        self.origin, self.bearing, self.scale = ZERO, ZERO, 1e-100
        for block in range(self.blocks):
            first, end = block * self.count // self.blocks, (block + 1) * self.count // self.blocks
            shadower, target, distance = ZERO, ZERO, 0
            for i in range(first, end):
                shadower = plus(shadower, self.shadower[i * self.stride])
                target = plus(target, self.target[i * self.stride])
                distance += square(minus(self.target[i * self.stride], self.shadower[i * self.stride]))
            self.shadower_blocks[block] = times(shadower, 1.0 / (end - first))
            self.target_blocks[block] = times(target, 1.0 / (end - first))
            self.origin = plus(self.origin, times(shadower, 1.0 / self.count))
            self.bearing = plus(self.bearing, times(minus(target, shadower), sqrt(distance / (end - first))))
            self.scale = max(self.scale, sqrt(distance / (end - first)))
        self.bearing = unit(self.bearing) if square(self.bearing) > 0 else Vector(1, 0, 0)
        for block in range(self.blocks):
            self.shadower_blocks[block] = self.local(self.shadower_blocks[block])
            self.target_blocks[block] = self.local(self.target_blocks[block])

    cdef void estimate(self) noexcept nogil:
        """Minimises the summed numerators over the summed denominators, by inverse iteration."""
        cdef double above[16]
        cdef double below[16]
        cdef double inverse[16]
        cdef double image[4]
        cdef Vector columns[4]
        cdef Vector shadower, target, total = ZERO
        cdef Py_ssize_t _, i
        memset(above, 0, sizeof(above))
        memset(below, 0, sizeof(below))
        for i in range(self.count):
            shadower = self.local(self.shadower[i * self.stride])
            target = self.local(self.target[i * self.stride])
            moments(shadower, target, columns)
            add_products(above, columns)
            below[0] += square(shadower) + square(target)
            total = plus(total, plus(shadower, target))
        below[5] = below[10] = below[15] = 2 * self.count
        below[1] = below[4] = -total.x
        below[2] = below[8] = -total.y
        below[3] = below[12] = -total.z

        self.point[:] = [0, -self.bearing.x, -self.bearing.y, -self.bearing.z]
        apply(above, self.point, image)
        self.infinity_offset = sqrt(fmax(0, inner(self.point, image)) / (2 * self.count))
        for i in range(4):
            above[5 * i] += 1e-13 * self.count
        invert(above, inverse, self.dimensions + 1)
        self.point[0] = 0.3
        for _ in range(8):
            apply(below, self.point, image)
            apply(inverse, image, self.point)
            normalise(self.point)
        apply(below, self.point, self.chart)
        apply(above, self.point, image)
        self.offset = sqrt(fmax(0, inner(self.point, image) / (inner(self.point, self.chart) + TINY)))

    cdef inline Offset offset_at(self, Py_ssize_t sample) noexcept nogil:
        cdef Vector shadower = self.local(self.shadower[sample]), target = self.local(self.target[sample])
        cdef Vector a = minus(times(shadower, self.point[0]), place_of(self.point))
        cdef Vector b = minus(times(target, self.point[0]), place_of(self.point))
        cdef double weight = 1 / sqrt(square(a) + square(b) + 1e-20)
        cdef double[4] growth = [dot(a, shadower) + dot(b, target), -a.x - b.x, -a.y - b.y, -a.z - b.z]
        cdef Offset found
        cdef Py_ssize_t i
        moments(shadower, target, found.slope)
        found.sight = b
        found.value = times(cross(b, minus(target, shadower)), weight)
        for i in range(4):
            found.slope[i] = times(minus(found.slope[i], times(found.value, growth[i] * weight)), weight)
        return found

    cdef void refine(self) noexcept nogil:
        """Gauss-Newton steps on the true offsets, for as long as they gain more than noise could."""
        cdef double normal[16]
        cdef double inverse[16]
        cdef double gradient[4]
        cdef double step[4]
        cdef double best[4]
        cdef double cost, least = INFINITY
        cdef Offset sample
        cdef Py_ssize_t _, i, j
        memcpy(best, self.point, sizeof(best))
        for _ in range(MOST_STEPS):
            cost = 0
            memset(normal, 0, sizeof(normal))
            memset(gradient, 0, sizeof(gradient))
            for i in range(self.count):
                sample = self.offset_at(i)
                cost += square(sample.value)
                add_products(normal, sample.slope)
                for j in range(4):
                    gradient[j] += dot(sample.slope[j], sample.value)
            if not cost < least:
                break
            least = cost
            memcpy(best, self.point, sizeof(best))
            for i in range(16):
                self.normal[i] = normal[i] + self.count * self.point[i // 4] * self.point[i % 4]
            invert(self.normal, inverse, self.dimensions + 1)
            apply(inverse, gradient, step)
            if inner(step, gradient) < cost * fmax(1e-3 / self.count, 1e-3 * cost / self.count):
                break
            for j in range(4):
                self.point[j] -= step[j]
            normalise(self.point)
        memcpy(self.point, best, sizeof(best))
        self.offset = sqrt(least / self.count)

    cdef void describe(self) noexcept nogil:
        """Measures, on the block means, what a close fit alone does not show."""
        cdef Vector sights[BLOCKS]
        cdef Vector lateral[BLOCKS]
        cdef Vector drift[BLOCKS]
        cdef Vector unexplained[BLOCKS]
        cdef Vector shadower, along, middle, sideways, first = self.bearing, last = self.bearing
        cdef Py_ssize_t i, j, far = 0, previous = 0
        cdef double depth, depth_before = 0, rearmost = INFINITY, widest = 2
        cdef double facing = 0
        for i in range(self.blocks):
            along = unit(minus(times(self.target_blocks[i], self.point[0]), place_of(self.point)))
            facing += dot(along, minus(self.target_blocks[i], self.shadower_blocks[i]))
        if facing < 0:
            for i in range(4):
                self.point[i] = -self.point[i]
        depth = inner(self.point, self.chart)
        for i in range(4):
            self.chart[i] /= depth

        self.overshoot = 0
        drift[0] = unexplained[0] = ZERO
        for i in range(self.blocks):
            shadower = self.shadower_blocks[i]
            sights[far] = minus(self.target_blocks[i], shadower)
            along = unit(minus(times(self.target_blocks[i], self.point[0]), place_of(self.point)))
            lateral[i] = across(self.target_blocks[i], self.bearing)
            self.overshoot = max(self.overshoot, -dot(sights[far], along))
            depth = dot(along, minus(times(shadower, self.point[0]), place_of(self.point)))
            if depth < rearmost:
                rearmost = depth
                self.rear[:] = [dot(along, shadower), -along.x, -along.y, -along.z]
            if length(sights[far]) < CLOSE:
                continue
            sights[far] = unit(sights[far])
            depth /= fmax(self.point[0], 1e-9)
            if far:
                # A pure pursuer never moves sideways; a shadower does, by its depth times the line's turn.
                middle = unit(plus(sights[far], sights[far - 1]))
                sideways = across(minus(shadower, self.shadower_blocks[previous]), middle)
                drift[far] = plus(drift[far - 1], sideways)
                sideways = minus(sideways, times(minus(along, last), (depth + depth_before) / 2))
                unexplained[far] = plus(unexplained[far - 1], sideways)
            previous, depth_before, last = i, depth, along
            far += 1

        first = last
        for i in range(far):
            for j in range(i):
                if dot(sights[i], sights[j]) < widest:
                    widest, first, last = dot(sights[i], sights[j]), sights[i], sights[j]
        self.turn = angle(first, last)
        self.lead = -rearmost / fmax(fabs(self.point[0]), 1e-9)
        self.sweep = spread(lateral, self.blocks)
        self.sweep_angle = sqrt(12) * self.sweep
        self.shadower_spread = spread(self.shadower_blocks, self.blocks)
        self.target_spread = spread(self.target_blocks, self.blocks)
        self.pursuit_drift = spread(drift, max(far, 1))
        self.camouflage_drift = spread(unexplained, max(far, 1))
