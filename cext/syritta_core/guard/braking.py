"""Whether a command leaves room to stop: it is held until the guard's next look, then braked to rest."""

import math

from syritta_core import geometry
from syritta_core.body import Body
from syritta_core.constants import CLEAR_PATH, NEAR_OBSTACLE, NEAR_TARGET
from syritta_core.models import RobotModel, target_box
from syritta_core.motion import Motion
from syritta_core.perception import Perception
from syritta_core.settings import Settings

TARGET_GAP = 0.11  # the promised 0.10 m, and the scanner's systematic error
BRAKING_DOUBT = 0.08  # of the braking distance
OBSTACLE_GAP = 0.2
NEXT_LOOK = 0.1  # seconds; the guard runs at least twice as often
BRAKING_STEPS = 3
# Mixed pixels trail behind the target's edges. They belong to it.
TARGET_FRINGE = 0.15
OLDEST_SCAN = 0.8


class Braking:
    def __init__(self, settings: Settings, model: RobotModel) -> None:
        self.body = Body(model)
        self.trial = Motion(settings)
        self.keep = TARGET_GAP + BRAKING_DOUBT * 0.5 * settings.max_speed**2 / settings.deceleration
        # The largest circle inside the target, for when the scan shows little of it.
        box = target_box(settings)
        self.target_radius = 0.5 * min(box) if box else settings.target_radius
        self.travel = settings.max_speed * (
            OLDEST_SCAN + settings.command_delay + 0.5 * settings.max_speed / settings.deceleration
        )
        self.first = self.end = 0
        self.eyes: Perception | None = None
        self.x = self.y = self.heading = self.sin = 0.0
        self.cos = 1.0
        self.has_target = False

    def see(self, perception: Perception) -> None:
        """Notes which points of a new scan are near enough to matter. All is done in that scan's frame."""
        self.eyes = perception
        self.x = perception.scan_x
        self.y = perception.scan_y
        self.heading = perception.scan_heading
        self.cos = math.cos(self.heading)
        self.sin = math.sin(self.heading)
        lookout = self.body.reach + OBSTACLE_GAP + self.travel
        self.first = self.end = 0
        for index in range(perception.point_count):
            x = perception.point_x[index]
            y = perception.point_y[index]
            if x * x + y * y < lookout * lookout:
                if self.end == 0:
                    self.first = index
                self.end = index + 1

    def see_target(self, x: float, y: float, vx: float, vy: float, reach: float, age: float) -> None:
        """Where it was last seen, `age` seconds before a command given now would act."""
        self.has_target = True
        self.target_x = self.cos * (x - self.x) + self.sin * (y - self.y)
        self.target_y = self.cos * (y - self.y) - self.sin * (x - self.x)
        self.target_vx = self.cos * vx + self.sin * vy
        self.target_vy = self.cos * vy - self.sin * vx
        self.target_reach = reach + TARGET_FRINGE
        self.age = age

    def hindrance(self, robot: Motion, speed: float, turn_rate: float) -> int:
        """CLEAR_PATH, or what the robot would come too near."""
        trial = self.trial
        trial.copy(robot)
        trial.x = self.cos * (robot.x - self.x) + self.sin * (robot.y - self.y)
        trial.y = self.cos * (robot.y - self.y) - self.sin * (robot.x - self.x)
        trial.heading -= self.heading
        if self.end == 0 and not self._target_is_near():
            return CLEAR_PATH
        trial.command(speed, turn_rate)
        trial.advance(NEXT_LOOK)
        ahead = NEXT_LOOK
        worst = self._hindrance_at(ahead)
        trial.command(0.0, 0.0)
        step = max(math.fabs(trial.speed) / trial.deceleration, math.fabs(trial.turn_rate) / trial.turn_deceleration)
        step /= BRAKING_STEPS
        for _ in range(BRAKING_STEPS):
            trial.advance(step)
            ahead += step
            worst = max(worst, self._hindrance_at(ahead))
        return worst

    def _target_is_near(self) -> bool:
        if not self.has_target:
            return False
        distance = geometry.norm(self.target_x - self.trial.x, self.target_y - self.trial.y)
        drift = geometry.norm(self.target_vx, self.target_vy) * (self.age + 1.0)
        return distance < self.body.reach + self.target_radius + self.keep + self.travel + drift

    def _hindrance_at(self, ahead: float) -> int:
        """The target may have halted since it was seen, or kept going: the robot must clear both."""
        body = self.body
        body.place(self.trial.x, self.trial.y, self.trial.heading)
        gap = moved_gap = 1e3
        moved_x = moved_y = 0.0
        if self.has_target:
            moved_x = self.target_vx * (self.age + ahead)
            moved_y = self.target_vy * (self.age + ahead)
            gap = body.gap_to(self.target_x, self.target_y) - self.target_radius
            moved_gap = body.gap_to(self.target_x + moved_x, self.target_y + moved_y) - self.target_radius
        eyes = self.eyes
        if eyes is not None:
            matters = body.reach + OBSTACLE_GAP + geometry.norm(moved_x, moved_y)
            matters *= matters
            for index in range(self.first, self.end):
                x = eyes.point_x[index]
                y = eyes.point_y[index]
                if (x - body.x) * (x - body.x) + (y - body.y) * (y - body.y) > matters:
                    continue
                if self.has_target and (
                    eyes.point_on_target[index]
                    or geometry.norm(x - self.target_x, y - self.target_y) < self.target_reach
                ):
                    gap = min(gap, body.gap_to(x, y))
                    moved_gap = min(moved_gap, body.gap_to(x + moved_x, y + moved_y))
                elif body.gap_to(x, y) < OBSTACLE_GAP:
                    return NEAR_OBSTACLE
        return NEAR_TARGET if min(gap, moved_gap) < self.keep else CLEAR_PATH
