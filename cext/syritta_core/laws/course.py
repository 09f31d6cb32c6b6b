"""The target robot's law: a line or an arc, at a set speed, for a set distance."""

import math

from syritta_core import geometry
from syritta_core.laws.law import Law
from syritta_core.settings import Settings
from syritta_core.situation import Situation


class Course(Law):
    def __init__(self, speed: float, turn_rate: float, distance: float) -> None:
        Law.__init__(self, Settings())
        self.needs_target = False
        self.cruise = speed
        self.curvature = turn_rate / speed if speed else 0.0
        self.distance = distance
        self.covered = self.x = self.y = 0.0

    def steer(self, situation: Situation) -> None:
        robot = situation.robot
        self.covered += geometry.norm(robot.x - self.x, robot.y - self.y)
        self.x = robot.x
        self.y = robot.y
        remaining = self.distance - self.covered - 0.5 * robot.speed * robot.speed / robot.deceleration
        self.finished = remaining < 0.005
        self.speed = geometry.clamp(remaining / situation.period, 0.0, math.fabs(self.cruise))
        # Steering by heading makes up for turn rates that the wire rounds to whole degrees.
        angle = geometry.wrap(self.curvature * self.covered - robot.heading)
        self.turn_by(situation, angle, self.curvature * self.speed)
