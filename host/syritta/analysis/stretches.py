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
SEED_SWING, LEAST_SWING = math.radians(9), math.radians(14)
MOST_OFFSET = 0.012
LEAST_GAIN = 5.0  # the movement that is hidden, over the offset that remains
TOLERANCE = 0.001
MOST_LOG_ODDS = 0.0
ALLOWED_OVER_OFFSET = 1.8
MOST_ADJUSTMENTS = 8


class Found(NamedTuple):
    first: int
    end: int
    verdict: Verdict
    convincing: bool


def _holds(lines: Lines, first: int, end: int, tolerance: float) -> Found | None:
    if end - first < SHORTEST:
        return None
    lines.fit(first, end)
    noise = Noise(lines)
    if noise.slow_offset > tolerance and noise.log_departure_odds > MOST_LOG_ODDS:
        return None
    verdict, _ = judge(lines, noise, tolerance)
    far = verdict is Verdict.INFINITY
    hidden, offset = (lines.sweep, lines.infinity_offset) if far else (lines.infinity_offset, lines.offset)
    swing = lines.sweep_angle if far else lines.turn
    convincing = swing >= LEAST_SWING and hidden >= LEAST_GAIN * offset
    return Found(first, end, verdict, convincing) if verdict in CAMOUFLAGED else None


def _adjusted(lines: Lines, found: Found, low: int, high: int, tolerance: float) -> Found:
    for _ in range(MOST_ADJUSTMENTS):
        far = found.verdict is Verdict.INFINITY
        allowed = max(ALLOWED_OVER_OFFSET * (lines.infinity_offset if far else lines.offset), tolerance)
        middle = (found.first + found.end) // 2
        first, end = lines.reach(middle, low - 1, far, allowed) + 1, lines.reach(middle, high, far, allowed)
        better = None if (first, end) == found[:2] else _holds(lines, first, end, tolerance)
        if better is None or found.convincing > better.convincing:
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
        shorter = max(int(0.6 * size), SHORTEST) if size >= 1.3 * SHORTEST else 0
        for first in lines.screen(low, high, size, most_offset, SEED_SWING):
            if first >= low and (found := _holds(lines, first, first + size, tolerance)):
                found = _adjusted(lines, found, low, high, tolerance)
                if found.convincing:
                    yield found
                    waiting.append((low, found.first, shorter))
                    low = found.end
        waiting.append((low, high, shorter))
