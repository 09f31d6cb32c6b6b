# cython: cdivision=True
"""What the offsets say about the tracker's noise, and so about how well the focal point is known.

Smoothed noise has fewer independent samples than it seems to. The offsets' cosine transform is therefore
weighed against every spectrum in `spectra`, and the point's covariance is averaged over them.
"""

cimport cython
from libc.math cimport INFINITY, M_PI, cos, exp, expm1, fabs, fmax, log, sqrt
from libc.string cimport memset

from syritta.analysis.lines cimport Lines, Offset, apply, inner, invert
from syritta.analysis.vectors cimport Vector, cross, dot, unit

import numpy as np

from syritta.analysis import spectra

cdef enum:
    TERMS = 48
    SLOW_TERMS = 8
    SLOPE_TERMS = 12  # the slopes are smooth; what they hold beyond this is lumped into the last
    MOST_BINS = 128
    MOST_MODELS = 512

_power, _knees = spectra.table()
assert _power.shape[0] == TERMS and _power.shape[1] <= MOST_MODELS
cdef const double[:, ::1] POWER = _power
cdef const double[:, ::1] PRECISION = 1 / _power
cdef const double[:, ::1] LOG_POWER = np.log(_power)
cdef const double[::1] KNEES = _knees
cdef Py_ssize_t MODELS = _power.shape[1], NOISES = _knees.shape[0]

cdef double USUAL_SMOOTHING = 12  # samples; wider smoothing is possible, but less likely
cdef double DEPARTURE_ODDS = 0.01  # before seeing the data, in averaging the covariance
cdef double MOST_UNSEEN = 1.0  # no term that the fit absorbed is taken to exceed all the others together
cdef double[4] CHI_SQUARED_95 = [0, 3.8415, 5.9915, 7.8147]


cdef struct Transform:
    Py_ssize_t terms, sides
    double offsets[2][TERMS]  # for each direction across the line of sight
    double slopes[2][SLOPE_TERMS][4]
    double roughness[2]  # the variance of white noise that would give the same second differences


cdef void transform(Lines lines, Transform* found) noexcept nogil:
    cdef double offsets[MOST_BINS][2]
    cdef double slopes[MOST_BINS][2][4]
    cdef double waves[TERMS]
    cdef double before[2][2]
    cdef Vector sides[2]
    cdef Vector pole = Vector(0, 0, 1) if fabs(lines.bearing.z) < 0.8 else Vector(1, 0, 0)
    cdef Py_ssize_t size = (lines.count + MOST_BINS - 1) // MOST_BINS, bins = (lines.count + size - 1) // size
    cdef Py_ssize_t i, side, j, k
    cdef double value, bend, twice_cosine, gain = sqrt(2.0 / lines.count)
    cdef Offset sample
    memset(found, 0, sizeof(Transform))
    memset(offsets, 0, bins * sizeof(offsets[0]))
    memset(slopes, 0, bins * sizeof(slopes[0]))
    memset(before, 0, sizeof(before))
    found.terms, found.sides = min(bins, <Py_ssize_t>TERMS), lines.dimensions - 1
    sides[0] = pole
    for i in range(lines.count):
        sample = lines.offset_at(i)
        if found.sides == 2:
            sides[1] = unit(cross(pole, sample.sight))
            sides[0] = unit(cross(sample.sight, sides[1]))
        for side in range(found.sides):
            value = dot(sample.value, sides[side])
            offsets[i // size][side] += value
            for k in range(4):
                slopes[i // size][side][k] += dot(sample.slope[k], sides[side])
            if i >= 2:
                bend = value - 2 * before[side][0] + before[side][1]
                found.roughness[side] += bend * bend / (6 * lines.count)
            before[side][1], before[side][0] = before[side][0], value
    for i in range(bins):
        twice_cosine = 2 * cos(M_PI * (i + 0.5) / bins)
        waves[0], waves[1] = gain, gain * twice_cosine / 2
        for j in range(2, found.terms):
            waves[j] = twice_cosine * waves[j - 1] - waves[j - 2]
        waves[0] *= sqrt(0.5)
        for side in range(found.sides):
            for j in range(found.terms):
                found.offsets[side][j] += waves[j] * offsets[i][side]
            for j in range(min(found.terms, <Py_ssize_t>SLOPE_TERMS)):
                for k in range(4):
                    found.slopes[side][j][k] += waves[j] * slopes[i][side][k]


@cython.final
cdef class Noise:
    """Describes the last fit of `lines`. Lengths are shares of its scale."""

    cdef readonly double roughness, slow_offset
    cdef readonly double log_departure_odds  # the Bayes factor of a slow departure against noise alone
    cdef readonly double freedom  # the degrees of freedom that the noise level is known with
    cdef readonly double infinity_deviations, lead_deviations  # see `deviations`
    cdef double covariance[16]  # of the homogeneous point, in its chart
    cdef double levels[SLOPE_TERMS]
    cdef double gains[2]
    cdef Lines lines

    def __init__(self, Lines lines not None):
        cdef Transform found
        cdef double inverse[16]
        cdef double[4] weight = [1, 0, 0, 0]
        self.lines = lines
        transform(lines, &found)
        invert(lines.normal, inverse, lines.dimensions + 1)
        self.weigh(&found, inverse)
        self.propagate(&found, inverse)
        self.infinity_deviations = self.deviations(weight)
        self.lead_deviations = -self.deviations(lines.rear)

    cdef void weigh(self, const Transform* found, const double* inverse) noexcept:
        """Restricted likelihood of each spectrum, with its level integrated out."""
        cdef double sums[MOST_MODELS]
        cdef double scores[MOST_MODELS]
        cdef double image[4]
        cdef double power, leverage, free, freedom = 0, best = -INFINITY, weight, level
        cdef double total = 0, alone = 0, departed = 0
        cdef double mean = 0, mean_square = 0, precision = 0, seen = 0, width
        cdef double rough = found.roughness[0] + found.roughness[1]
        cdef Py_ssize_t side, j, model
        cdef bint unequal = not 0.2 * rough <= found.roughness[0] <= 0.8 * rough
        self.roughness = sqrt(rough / found.sides)
        for side in range(found.sides):
            self.gains[side] = fmax(found.roughness[side] / rough, 1e-6) if unequal else 1
        memset(sums, 0, MODELS * sizeof(double))
        memset(scores, 0, MODELS * sizeof(double))
        for j in range(found.terms):
            power = leverage = 0
            for side in range(found.sides):
                power += found.offsets[side][j] ** 2 / self.gains[side]
                if j < SLOW_TERMS:
                    self.slow_offset += found.offsets[side][j] ** 2
                if j < SLOPE_TERMS:
                    apply(inverse, found.slopes[side][j], image)
                    leverage += inner(found.slopes[side][j], image)
            seen += power
            free = fmax(0, found.sides - leverage)
            freedom += free
            for model in range(MODELS):
                sums[model] += power * PRECISION[j, model]
                scores[model] -= 0.5 * free * LOG_POWER[j, model]
        self.slow_offset = sqrt(self.slow_offset / (self.lines.count * found.sides))
        freedom = fmax(freedom, 1)

        for model in range(MODELS):
            sums[model] = fmax(sums[model] / freedom, 1e-20)
            scores[model] -= 0.5 * freedom * log(sums[model])
            best = max(best, scores[model])
        for model in range(MODELS):
            if scores[model] < best - 20:
                continue
            width = self.lines.count / (KNEES[model % NOISES] * USUAL_SMOOTHING)
            weight = exp(scores[model] - best) / (1 + width * width)
            if model < NOISES:
                alone += weight
            else:
                weight *= NOISES / <double>(MODELS - NOISES)
                departed += weight
                weight *= DEPARTURE_ODDS
            level = min(sums[model] * POWER[1, model], MOST_UNSEEN * seen + 1e-20)
            total += weight
            precision += weight / level
            mean += weight * log(level)
            mean_square += weight * log(level) ** 2
            for j in range(SLOPE_TERMS):
                self.levels[j] += weight * POWER[j, model] * PRECISION[1, model]
        for j in range(SLOPE_TERMS):
            self.levels[j] /= precision
        self.log_departure_odds = log((departed + 1e-12) / (alone + 1e-12))
        self.freedom = 2 / (2 / freedom + fmax(0, mean_square / total - (mean / total) ** 2))

    cdef void propagate(self, const Transform* found, const double* inverse) noexcept:
        """The sandwich covariance of the least-squares point under the averaged spectrum."""
        cdef double image[4]
        cdef double along, level
        cdef Py_ssize_t side, j, k
        for side in range(found.sides):
            for j in range(SLOPE_TERMS):
                apply(inverse, found.slopes[side][j], image)
                along = inner(image, self.lines.chart)
                level = self.levels[j] * self.gains[side]
                for k in range(4):
                    image[k] -= along * self.lines.point[k]
                for k in range(16):
                    self.covariance[k] += level * image[k // 4] * image[k % 4]

    cdef double deviations(self, const double* plane) noexcept:
        """How far the point is on the positive side of a plane, in deviations of a normal variable."""
        cdef double image[4]
        cdef double value = inner(plane, self.lines.point)
        apply(self.covariance, plane, image)
        cdef double t_squared = value * value / (inner(plane, image) + 1e-300)
        return (1 if value > 0 else -1) * sqrt(
            fmax(self.freedom - 0.5, 0.5) * log(1 + t_squared / self.freedom)
        )

    def region(self):
        """The 95 % ellipsoid as its centre's shift from the point and its shape matrix; None if unbounded.

        It is symmetric in the chart, so in space it reaches further behind the point than ahead of it.
        """
        cdef Lines lines = self.lines
        cdef Py_ssize_t size = lines.dimensions, i, j
        cdef const double* c = self.covariance
        cdef double place[4]
        cdef double shift[4]
        # Bartlett's form of the F quantile, which is exact in two dimensions.
        cdef double limit = self.freedom * expm1(CHI_SQUARED_95[size] / (self.freedom + (size - 2) / 2.0))
        cdef double margin = lines.point[0] ** 2 - limit * c[0]
        if not (margin > 0 and lines.point[0] > 0):
            return None
        for i in range(1, size + 1):
            place[i] = lines.point[i] / lines.point[0]
            shift[i] = -limit * (c[i] - place[i] * c[0]) / margin
        shape = [
            [
                lines.scale**2 * (
                    shift[i] * shift[j]
                    + limit / margin * (c[4 * i + j] - place[i] * c[j] - place[j] * (c[i] - place[i] * c[0]))
                )
                for j in range(1, size + 1)
            ]
            for i in range(1, size + 1)
        ]
        return [lines.scale * shift[i] for i in range(1, size + 1)], shape
