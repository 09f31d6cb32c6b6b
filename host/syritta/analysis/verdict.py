"""Decides whether a fit shows camouflage. Lengths here are shares of the pursuit's greatest range.

The thresholds were set on other simulated pursuits than benchmarks/analyze_calibration.py reports.
"""

import math
from enum import StrEnum

from syritta.analysis.lines import Lines
from syritta.analysis.noise import Noise


class Verdict(StrEnum):
    FOCAL_POINT = "focal-point"
    INFINITY = "infinity"
    NONE = "none"
    UNDETERMINED = "undetermined"


CAMOUFLAGED = (Verdict.FOCAL_POINT, Verdict.INFINITY)

FEWEST_SAMPLES = 16
LEAST_MOVEMENT = 0.02
LEAST_TURN = math.radians(6)
LEAST_SWEEP = 0.02
LEAST_GAIN = 2.5  # how many times better than parallel lines a focal point must fit
LEAST_SWEEP_OVER_OFFSET = 5.0

# No real shadower is exact. A slow departure is forgiven up to a share of the movement that is hidden.
FORGIVEN_SHARE, LEAST_FORGIVEN, MOST_FORGIVEN = 0.04, 0.001, 0.005
DEPARTURE_LOG_ODDS = 4.0
MOST_NOISE, MOST_SLOW_NOISE = 0.02, 0.0075
SMOOTH = 0.025  # offsets with less roughness than this share of their size are movement, not noise

SIGNIFICANT = 3.0  # standard deviations
SLIGHT_LEAD, MOST_LEAD, MOST_OVERSHOOT = 0.02, 0.08, 0.05
MOST_UNEXPLAINED_DRIFT = 0.6

TOO_SHORT = Verdict.UNDETERMINED, f"too short: fewer than {FEWEST_SAMPLES} samples show both"
TOO_NOISY = Verdict.UNDETERMINED, "too noisy, or too few samples, to tell a miss from noise"


def judge(lines: Lines, noise: Noise, tolerance: float | None) -> tuple[Verdict, str]:
    """The verdict and its reason. `tolerance` replaces the slow departure that is forgiven."""
    if lines.count < FEWEST_SAMPLES:
        return TOO_SHORT
    if min(lines.shadower_spread, lines.target_spread) < LEAST_MOVEMENT:
        still = "shadower" if lines.shadower_spread < lines.target_spread else "target"
        return Verdict.UNDETERMINED, f"the {still} hardly moves"
    if lines.sweep < LEAST_SWEEP and lines.turn < 2 * LEAST_TURN:
        return Verdict.UNDETERMINED, "too straight: the target hardly moves across the line of sight"

    level = lines.offset / math.sqrt(lines.dimensions - 1)
    if noise.roughness > max(MOST_NOISE, level / 2, 2 * (tolerance or 0)):
        return TOO_NOISY
    if tolerance is None:
        hidden = lines.infinity_offset if lines.turn >= LEAST_TURN else lines.sweep
        tolerance = min(max(FORGIVEN_SHARE * hidden, LEAST_FORGIVEN), MOST_FORGIVEN)
    if noise.slow_offset > tolerance and noise.log_departure_odds > DEPARTURE_LOG_ODDS:
        return Verdict.NONE, "the lines of sight miss any one point by more than noise explains"
    if level > max(MOST_NOISE, 2 * tolerance) or noise.slow_offset > max(MOST_SLOW_NOISE, tolerance):
        smooth = noise.roughness < SMOOTH * level or noise.log_departure_odds > DEPARTURE_LOG_ODDS / 2
        if smooth and level > MOST_NOISE:
            return Verdict.NONE, "the lines of sight miss any one point widely"
        if lines.pursuit_drift < lines.offset / 3 and noise.roughness < level / 2:
            return Verdict.NONE, "pure pursuit fits better"
        return TOO_NOISY
    if lines.overshoot > MOST_OVERSHOOT:
        return Verdict.NONE, "the shadower passes the target"
    return _parallel(lines, noise, tolerance) or _convergent(lines, noise)


def _parallel(lines: Lines, noise: Noise, tolerance: float) -> tuple[Verdict, str] | None:
    within_noise = abs(noise.infinity_deviations) < SIGNIFICANT and lines.infinity_offset < 2 * lines.offset
    if within_noise or lines.infinity_offset**2 - lines.offset**2 < (tolerance / 2) ** 2:
        if lines.sweep < max(LEAST_SWEEP, LEAST_SWEEP_OVER_OFFSET * lines.infinity_offset):
            return Verdict.UNDETERMINED, "too straight for its noise: a near point fits as well as a far one"
        return Verdict.INFINITY, "the line of sight keeps its direction while both move across it"
    if noise.infinity_deviations < -SIGNIFICANT:
        return Verdict.NONE, "the lines of sight meet beyond the target"
    return None


def _convergent(lines: Lines, noise: Noise) -> tuple[Verdict, str]:
    if lines.lead > SLIGHT_LEAD and noise.lead_deviations > SIGNIFICANT:
        return Verdict.NONE, "the lines of sight meet ahead of the shadower, not behind it"
    if lines.turn < LEAST_TURN or lines.infinity_offset < LEAST_GAIN * lines.offset:
        return Verdict.UNDETERMINED, "too straight: the line of sight turns too little to fix a point"
    if lines.camouflage_drift > MOST_UNEXPLAINED_DRIFT * lines.pursuit_drift:
        if lines.camouflage_drift > 2 * lines.pursuit_drift + 2 * lines.offset:
            return Verdict.NONE, "pure pursuit fits better"
        return Verdict.UNDETERMINED, "pure pursuit fits as well"
    if lines.lead > MOST_LEAD or noise.infinity_deviations < 0 or noise.region() is None:
        return Verdict.UNDETERMINED, "too noisy to place the point behind the shadower"
    return Verdict.FOCAL_POINT, "the shadower stays on the line from the target to one point"
