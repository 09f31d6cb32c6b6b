"""The robot's outline, a rectangle about its turning centre, and gaps to it."""

import math

from syritta_core import geometry
from syritta_core.models import RobotModel


class Body:
    def __init__(self, model: RobotModel) -> None:
        self.front = model.front
        self.rear = model.rear
        self.half_width = model.half_width
        self.reach = geometry.norm(max(self.front, self.rear), self.half_width)
        self.place(0.0, 0.0, 0.0)

    def place(self, x: float, y: float, heading: float) -> None:
        self.x = x
        self.y = y
        self.cos = math.cos(heading)
        self.sin = math.sin(heading)

    def gap_to(self, x: float, y: float) -> float:
        """From the outline to a point; 0 inside it."""
        ahead = self.cos * (x - self.x) + self.sin * (y - self.y)
        aside = math.fabs(self.cos * (y - self.y) - self.sin * (x - self.x))
        lengthwise = max(ahead - self.front, -ahead - self.rear, 0.0)
        return geometry.norm(lengthwise, max(aside - self.half_width, 0.0))
