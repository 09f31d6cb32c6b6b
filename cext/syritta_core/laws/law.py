"""What every law has in common."""

import math

from syritta_core import geometry
from syritta_core.constants import DEGREE
from syritta_core.settings import Settings
from syritta_core.situation import Situation

# The share of a heading error that one tick removes.
HEADING_GAIN = 0.8


class Law:
    """`steer` sets `speed` and `turn_rate`. The guard decides what of them reaches the wheels."""

    def __init__(self, settings: Settings) -> None:
        self.max_speed = settings.max_speed
        self.max_turn_rate = settings.max_turn_rate_deg * DEGREE
        self.speed = self.turn_rate = 0.0
        self.needs_target = True
        self.finished = False
        self.clamped: str | None = None  # an input that was outside the trained range in this tick

    def steer(self, situation: Situation) -> None:
        raise NotImplementedError

    def turn_by(self, situation: Situation, angle: float, drift: float) -> None:
        """Sets the turn rate that closes `angle` on a heading which itself turns at `drift`."""
        excess = situation.robot.turn_rate - drift
        coasting = 0.5 * excess * math.fabs(excess) / situation.robot.turn_deceleration
        rate = drift + HEADING_GAIN * (angle - coasting) / situation.period
        self.turn_rate = geometry.clamp(rate, -self.max_turn_rate, self.max_turn_rate)
