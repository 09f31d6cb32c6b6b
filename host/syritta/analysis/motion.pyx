# cython: cdivision=True
"""The usable samples of a pursuit, and what the target sees at each."""

cimport cython
from libc.math cimport M_PI, NAN, isfinite, sqrt

from syritta.analysis.vectors cimport Vector, angle, length, minus, plus, square, times, unit

import numpy as np

from syritta_core.errors import InputError

SERIES = (
    "error_deg",
    "infinity_error_deg",
    "range",
    "range_rate_ratio",
    "apparent_motion_deg_s",
    "relative_motion_deg_s",
    "looming_per_s",
)

cdef double DEGREES = 180 / M_PI
cdef double LONGEST_STEP = 5  # usual periods; no rate is taken across a longer one
cdef Py_ssize_t LONGEST_GLITCH = 5  # samples
cdef double GLITCH_STEPS = 6, GLITCH_RANGE = 0.03
cdef double CHORD_OVER_NOISE = 25
cdef Py_ssize_t WIDEST_SPAN = 64


cdef inline Vector row_of(const double[:, :] places, Py_ssize_t row, Py_ssize_t dimensions) noexcept nogil:
    return Vector(places[row, 0], places[row, 1], places[row, 2] if dimensions == 3 else 0)


cdef Py_ssize_t mark_glitches(
    const Vector* path, const Vector* other, Py_ssize_t count, unsigned char* marks
) noexcept nogil:
    """A glitch is a leap, far beyond the recent steps, that is soon undone or is at an end."""
    cdef Py_ssize_t i = 1, back, j, first, end, found = 0
    cdef double step, usual
    if count < 4 * LONGEST_GLITCH:
        return 0
    usual = min(
        length(minus(path[2], path[0])), length(minus(path[5], path[3])), length(minus(path[8], path[6]))
    )
    while i < count:
        step = length(minus(path[i], path[i - 1]))
        first = end = i
        if step > GLITCH_STEPS * usual + GLITCH_RANGE * length(minus(path[i - 1], other[i - 1])):
            for back in range(i + 1, min(count, i + 1 + LONGEST_GLITCH)):
                if length(minus(path[back], path[i - 1])) < 0.25 * step + (back - i + 1) * usual:
                    end = back
                    break
            else:
                first, end = 0 if i <= 2 else i, count if i >= count - 2 else i
        for j in range(first, end):
            found += not marks[j]
            marks[j] = True
        if first == end:
            usual += 0.2 * (min(step, 3 * usual + 0.1 * step) - usual)
        i = end + 1
    return found


def medians(values):
    """Of each row, without NaN; None if all are. Much quicker than numpy.nanmedian on short rows."""
    cdef const double[:, ::1] ordered = np.sort(values)
    cdef Py_ssize_t row, count
    found = []
    for row in range(ordered.shape[0]):
        count = ordered.shape[1]
        while count and not isfinite(ordered[row, count - 1]):
            count -= 1
        found.append((ordered[row, (count - 1) // 2] + ordered[row, count // 2]) / 2 if count else None)
    return found


@cython.final
cdef class Motion:
    """Keeps the samples in which both bodies were seen, as rows of x, y, z; `rows` are their places."""

    def __init__(
        self, const double[:] clock, const double[:, :] shadower, const double[:, :] target,
        Py_ssize_t dimensions,
    ):
        cdef Py_ssize_t size = clock.shape[0], i, kept = 0
        if not size == shadower.shape[0] == target.shape[0]:
            raise ValueError("the tracks and their times differ in length")
        if not 2 <= dimensions <= min(shadower.shape[1], target.shape[1], 3):
            raise ValueError("the tracks lack coordinates")
        rows, moments, places = np.empty(size + 1, np.intp), np.empty(size + 1), np.empty((2, size + 1, 3))
        cdef Py_ssize_t[::1] row = rows
        cdef double[::1] moment = moments
        cdef double[:, :, ::1] place = places
        cdef Vector* first = <Vector*>&place[0, 0, 0]
        cdef Vector* second = <Vector*>&place[1, 0, 0]
        for i in range(size):
            first[kept], second[kept] = row_of(shadower, i, dimensions), row_of(target, i, dimensions)
            row[kept], moment[kept] = i, clock[i]
            kept += isfinite(square(first[kept]) + square(second[kept]) + clock[i])
        cdef bytearray marks = bytearray(kept + 1)
        self.glitches = mark_glitches(first, second, kept, marks) + mark_glitches(second, first, kept, marks)
        self.count = 0
        for i in range(kept):
            if not marks[i]:
                first[self.count], second[self.count] = first[i], second[i]
                row[self.count], moment[self.count] = row[i], moment[i]
                if self.count and not moment[self.count] > moment[self.count - 1]:
                    raise InputError(f"times must increase, and do not at sample {row[i]}")
                self.count += 1
        self.rows, self.times = rows[:self.count], moments[:self.count]
        self.shadower, self.target = places[0, :self.count], places[1, :self.count]
        self.clock, self.shadower_at, self.target_at = &moment[0], first, second
        self.find_runs()
        self.choose_span()

    cdef void find_runs(self) noexcept:
        cdef Py_ssize_t i, last = self.count - 1, probes = min(last, 15)
        steps = [self.clock[i * last // probes + 1] - self.clock[i * last // probes] for i in range(probes)]
        self.period = sorted(steps)[probes // 2] if probes > 0 else NAN
        self.runs = np.empty((2, self.count + 1), np.intp)
        self.runs[0, 0], self.runs[1, max(last, 0)] = 0, last
        for i in range(1, self.count):
            broken = self.clock[i] - self.clock[i - 1] > LONGEST_STEP * self.period
            self.runs[0, i] = i if broken else self.runs[0, i - 1]
        for i in range(last - 1, -1, -1):
            self.runs[1, i] = self.runs[1, i + 1] if self.runs[0, i + 1] == self.runs[0, i] else i

    cdef void choose_span(self) noexcept:
        """Rates are taken over `span` samples each way: the fewest that put the movement well above noise."""
        cdef const Vector* path = self.shadower_at
        cdef Py_ssize_t i, chords, stride = 1 + self.count // 10_000
        cdef double total = 0
        self.span, self.jitter, chords = 1, 0, 0
        for i in range(0, self.count - 3, stride):
            if self.runs[1, i] >= i + 3:  # a third difference, in which steady turning leaves little
                total += length(plus(minus(path[i + 3], path[i]), times(minus(path[i + 1], path[i + 2]), 3)))
                chords += 1
        self.jitter = total / (sqrt(40) * max(chords, 1))
        while self.span < min(WIDEST_SPAN, self.count // 10):
            total, chords = 0, 0
            for i in range(0, self.count - 2 * self.span, stride * self.span):
                if self.runs[1, i] >= i + 2 * self.span:
                    total += length(minus(path[i + 2 * self.span], path[i]))
                    chords += 1
            if total >= CHORD_OVER_NOISE * self.jitter * chords:
                break
            self.span += (self.span + 1) // 2

    def pieces(self, double longest_step):
        """The first and the end sample of each part that has no longer step in time."""
        cdef Py_ssize_t i
        cuts = [i for i in range(1, self.count) if self.clock[i] - self.clock[i - 1] > longest_step]
        return list(zip([0, *cuts], [*cuts, self.count]))

    def series(self, focal_point, direction, Py_ssize_t first, Py_ssize_t end):
        """A row for each of SERIES. Without a focal point, `direction` stands for it."""
        if not 0 <= first <= end <= self.count:
            raise IndexError("no such samples")
        cdef double[:, ::1] found = np.empty((len(SERIES), end - first))
        cdef Vector away = Vector(direction[0], direction[1], direction[2]), point = away
        cdef Vector sight, before, after, shift, point_shift = Vector(0, 0, 0)
        cdef bint finite = focal_point is not None
        cdef Py_ssize_t i, early, late, k
        cdef double duration, distance, closing
        if finite:
            point = Vector(focal_point[0], focal_point[1], focal_point[2])
        for i in range(first, end):
            k = i - first
            sight = minus(self.shadower_at[i], self.target_at[i])
            distance = length(sight)
            found[1, k] = DEGREES * angle(sight, away) if distance else NAN
            found[0, k] = found[1, k]
            if finite and distance:
                found[0, k] = DEGREES * angle(sight, minus(point, self.target_at[i]))
            found[2, k] = distance
            early, late = max(i - self.span, self.runs[0, i]), min(i + self.span, self.runs[1, i])
            duration = self.clock[late] - self.clock[early]
            before = minus(self.shadower_at[early], self.target_at[early])
            after = minus(self.shadower_at[late], self.target_at[late])
            closing = length(after) - length(before)
            shift = minus(unit(after), unit(before))
            if finite:
                point_shift = minus(
                    unit(minus(point, self.target_at[late])), unit(minus(point, self.target_at[early]))
                )
            found[3, k] = closing / length(minus(after, before))
            found[4, k] = DEGREES * angle(before, after) / duration
            found[5, k] = DEGREES * length(minus(shift, point_shift)) / duration
            found[6, k] = -closing / (duration * distance) if distance else NAN
        return found.base
