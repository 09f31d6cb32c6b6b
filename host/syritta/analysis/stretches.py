"""Finds the parts of a long recording in which camouflage holds.

Windows are tried from long to short. One that passes is grown, or trimmed, to where its fit ends.
Among many windows some fit by chance, so a stretch must show more than a whole pursuit has to.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from syritta.analysis.lines import Lines
from syritta.analysis.noise import Noise
from syritta.analysis.verdict import CAMOUFLAGED, MOST_NOISE, Verdict, judge

SHORTEST = 24
LEAST_SWING = math.radians(15)
MOST_OFFSET = 0.012
LEAST_GAIN = 6.0  # the movement that is hidden, over the offset that remains
TOLERANCE = 0.001
MOST_LOG_ODDS = 1.0
ALLOWED_OVER_OFFSET = 1.6
MOST_ADJUSTMENTS = 8


class Found(NamedTuple):
    first: int
    end: int
    verdict: Verdict


def _holds(lines: Lines, first: int, end: int, tolerance: float) -> Found | None:
    if end - first < SHORTEST:
        return None
    lines.fit(first, end)
    if lines.swing() < LEAST_SWING or max(lines.infinity_offset, lines.sweep) < LEAST_GAIN * lines.offset:
        return None
    noise = Noise(lines)
    if noise.slow_offset > tolerance and noise.log_departure_odds > MOST_LOG_ODDS:
        return None
    verdict, _ = judge(lines, noise, tolerance)
    if verdict is Verdict.FOCAL_POINT and lines.infinity_offset < LEAST_GAIN * lines.offset:
        return None
    return Found(first, end, verdict) if verdict in CAMOUFLAGED else None


def _adjusted(lines: Lines, found: Found, low: int, high: int, tolerance: float) -> Found:
    for _ in range(MOST_ADJUSTMENTS):
        far = found.verdict is Verdict.INFINITY
        allowed = max(ALLOWED_OVER_OFFSET * (lines.infinity_offset if far else lines.offset), tolerance)
        middle = (found.first + found.end) // 2
        first, end = lines.reach(middle, low - 1, far, allowed) + 1, lines.reach(middle, high, far, allowed)
        better = None if (first, end) == found[:2] else _holds(lines, first, end, tolerance)
        if better is None:
            break
        found = better
    return found


def find_stretches(lines: Lines, pieces: list[tuple[int, int]], tolerance: float | None) -> Iterator[Found]:
    """In no set order. No stretch crosses from one of `pieces` to another."""
    tolerance = TOLERANCE if tolerance is None else tolerance
    most_offset = min(max(MOST_OFFSET, 2 * tolerance), max(MOST_NOISE, tolerance))
    waiting = [(low, high, high - low) for low, high in pieces]
    while waiting:
        low, high, size = waiting.pop()
        size = min(size, high - low)
        if size < SHORTEST:
            continue
        shorter = max(size // 2, SHORTEST) if size >= 1.4 * SHORTEST else 0
        for first in lines.screen(low, high, size, most_offset, LEAST_SWING):
            if first >= low and (found := _holds(lines, first, first + size, tolerance)):
                found = _adjusted(lines, found, low, high, tolerance)
                yield found
                waiting.append((low, found.first, shorter))
                low = found.end
        waiting.append((low, high, shorter))
