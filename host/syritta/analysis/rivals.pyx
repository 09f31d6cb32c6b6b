# cython: cdivision=True
"""Fits the steering laws that are not camouflage to the shadower's heading, each with a delay."""

cimport cython
from libc.math cimport INFINITY, M_PI, NAN, asin, atan2, fmax, fmin, isfinite, sqrt
from libc.stdlib cimport free, malloc

from syritta.analysis.motion cimport Motion
from syritta.analysis.vectors cimport Vector, cross, dot, length, minus, plus, square, times, unit

cdef enum:
    PURE, BEARING, NAVIGATION, LAWS
cdef enum:
    DELAYS = 8

cdef Vector ZERO = Vector(0, 0, 0)
cdef double DEGREES = 180 / M_PI
cdef Py_ssize_t FEWEST_SAMPLES = 6
cdef Py_ssize_t LONGEST_PIECE = 200  # samples over which navigation's turns are summed before starting afresh


cdef struct Sample:
    double time
    Vector heading  # zero where the shadower is too slow, or too near the target, for it to mean anything
    Vector sight
    Py_ssize_t run  # the first sample of its unbroken run


cdef struct Fit:
    double delay
    double cost  # the mean squared chord between the seen and the predicted heading
    double first, second  # lead and elevation, or the gain and the share of the heading's variance explained


cdef struct Piece:
    Py_ssize_t count
    Vector turns, headings  # sums


@cython.final
cdef class _Steering:
    cdef Sample* samples
    cdef Py_ssize_t count

    def __cinit__(self, Motion motion not None):
        cdef Py_ssize_t span = motion.span, stride = (span + 1) // 2, i, j, previous = -1, run = 0
        cdef Vector sight, chord
        self.samples = <Sample*>malloc((motion.count // stride + 1) * sizeof(Sample))
        if not self.samples:
            raise MemoryError()
        for i in range(0, motion.count, stride):
            if i - span < motion.runs[0, i] or i + span > motion.runs[1, i]:
                continue
            if motion.runs[0, i] != previous:
                previous, run = motion.runs[0, i], self.count
            sight = ZERO  # averaged over the span of the chord, so that smoothing favours no law
            for j in range(i - span, i + span + 1):
                chord = unit(minus(motion.target_at[j], motion.shadower_at[j]))
                sight = plus(sight, times(chord, 0.5 if j == i - span or j == i + span else 1))
            chord = minus(motion.shadower_at[i + span], motion.shadower_at[i - span])
            if not 4 * motion.jitter < length(chord) < 2 * length(
                minus(motion.target_at[i], motion.shadower_at[i])
            ):
                chord = ZERO
            self.samples[self.count] = Sample(motion.clock[i], unit(chord), unit(sight), run)
            self.count += 1

    def __dealloc__(self):
        free(self.samples)

    cdef void fit(self, double delay, Fit* fits) noexcept nogil:
        """All the laws, for one delay."""
        cdef Py_ssize_t i, early = 0, used = 0, pieces = 0
        cdef const Sample* now
        cdef const Sample* then
        cdef bint usable
        cdef Vector seen, left, up, seen_before = ZERO, heading_before = ZERO, turned = ZERO, lead = ZERO
        cdef Piece piece = Piece(0, ZERO, ZERO)
        cdef double share, pure = 0, turn_turn = 0, turn_heading = 0, heading_heading = 0
        for i in range(self.count + 1):
            now = self.samples + i
            usable = i < self.count and square(now.heading) > 0
            usable = usable and now.time - delay >= self.samples[now.run].time
            if piece.count and (not usable or piece.count == LONGEST_PIECE or now.run == i):
                turn_turn -= square(piece.turns) / piece.count
                turn_heading -= dot(piece.turns, piece.headings) / piece.count
                heading_heading += piece.count - square(piece.headings) / piece.count
                piece, turned = Piece(0, ZERO, ZERO), ZERO
                pieces += 1
            if not usable:
                continue
            while early < i and self.samples[early + 1].time <= now.time - delay:
                early += 1
            then = self.samples + early
            seen = then.sight
            if early < i:
                share = (now.time - delay - then.time) / (then[1].time - then.time)
                seen = unit(plus(seen, times(minus(then[1].sight, seen), share)))
            used += 1
            pure += square(minus(now.heading, seen))
            left = unit(Vector(-seen.y, seen.x + 1e-12, 0))
            up = cross(seen, left)
            lead = plus(lead, Vector(dot(now.heading, seen), dot(now.heading, left), dot(now.heading, up)))
            if piece.count:
                turned = plus(
                    turned, cross(cross(seen_before, seen), times(plus(now.heading, heading_before), 0.5))
                )
            piece = Piece(piece.count + 1, plus(piece.turns, turned), plus(piece.headings, now.heading))
            turn_turn += square(turned)
            turn_heading += dot(turned, now.heading)
            seen_before, heading_before = seen, now.heading

        for i in range(LAWS):
            fits[i] = Fit(delay, INFINITY, NAN, NAN)
        if used - pieces < FEWEST_SAMPLES:
            return
        fits[PURE].cost = pure / used
        fits[BEARING].cost = 2 * (used - length(lead)) / (used - 1)
        fits[BEARING].first, fits[BEARING].second = atan2(lead.y, lead.x), asin(unit(lead).z)
        share = turn_heading / turn_turn if turn_turn > 1e-12 else 0
        fits[NAVIGATION].cost = (heading_heading - share * turn_heading) / (used - pieces - 1)
        fits[NAVIGATION].first = share if turn_turn > 1e-12 else NAN
        fits[NAVIGATION].second = fmin(1, share * turn_heading / fmax(heading_heading, 1e-12))

    cdef Fit refined(self, Py_ssize_t law, Fit low, Fit best, Fit high) noexcept nogil:
        """Parabolic steps between the neighbours of the best delay."""
        cdef Fit fits[LAWS]
        cdef double below, above, delay
        cdef Py_ssize_t _
        for _ in range(2):
            below = (best.delay - low.delay) * (high.cost - best.cost)
            above = (high.delay - best.delay) * (low.cost - best.cost)
            delay = best.delay + (
                (high.delay - best.delay) * above - (best.delay - low.delay) * below
            ) / (2 * (below + above))
            if not low.delay < delay < high.delay:
                break
            self.fit(delay, fits)
            if fits[law].cost < best.cost:
                low, best, high = (low, fits[law], best) if delay < best.delay else (best, fits[law], high)
            else:
                low, high = (fits[law], high) if delay < best.delay else (low, fits[law])
        return best


def fit_rivals(Motion motion not None, double max_delay):
    """Each law's root mean square heading error, delay and parameters; empty for too few samples."""
    cdef _Steering steering = _Steering(motion)
    cdef Fit grid[DELAYS][LAWS]
    cdef Fit fits[LAWS]
    cdef Py_ssize_t law, i, best
    for i in range(DELAYS):
        steering.fit(max_delay * (i / (DELAYS - 1.0)) ** 2, grid[i])
    found = []
    for law in range(LAWS):
        best = 0
        for i in range(DELAYS):
            if grid[i][law].cost < grid[best][law].cost - 1e-12:
                best = i
        fits[law] = grid[best][law]
        if 0 < best < DELAYS - 1:
            fits[law] = steering.refined(law, grid[best - 1][law], fits[law], grid[best + 1][law])
        if not isfinite(fits[law].cost):
            return {}
        found.append({
            "error_deg": 2 * DEGREES * asin(fmin(1, sqrt(fmax(0, fits[law].cost)) / 2)),
            "delay_s": fits[law].delay,
        })
    found[BEARING]["lead_deg"] = DEGREES * fits[BEARING].first
    found[BEARING]["elevation_deg"] = DEGREES * fits[BEARING].second
    found[NAVIGATION]["gain"] = fits[NAVIGATION].first if isfinite(fits[NAVIGATION].first) else None
    found[NAVIGATION]["explained_share"] = fits[NAVIGATION].second
    return {
        "pure_pursuit": found[PURE],
        "constant_bearing": found[BEARING],
        "proportional_navigation": found[NAVIGATION],
    }
