"""Plane geometry that the whole core shares."""

import math

PI = 3.141592653589793


def wrap(angle: float) -> float:
    """The same angle in [-pi, pi)."""
    return angle - 2.0 * PI * math.floor((angle + PI) / (2.0 * PI))


def norm(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)


def clamp(value: float, low: float, high: float) -> float:
    """NaN stays NaN, so that the guard sees it."""
    if value < low:
        return low
    if value > high:
        return high
    return value


def chord(turn: float) -> float:
    """An arc's chord over its length; the chord points along half the turn. Exact for no turn."""
    if math.fabs(turn) < 1e-4:
        return 1.0 - turn * turn / 24.0
    return 2.0 * math.sin(0.5 * turn) / turn
