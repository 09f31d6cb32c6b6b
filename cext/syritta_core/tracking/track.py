"""One body that has the target's shape: where it is, and whether it has moved."""

import math

from syritta_core import geometry
from syritta_core.tracking.memory import Memory
from syritta_core.tracking.motion import Motion
from syritta_core.tracking.shapes import Shape, Sighting
from syritta_core.tracking.sweep import Sweep

FAR = 1e9


class Track:
    def __init__(self, number: int, shape: Shape) -> None:
        self.number = number
        self._shape = shape
        self.motion = Motion(self._shape.agility)
        self.start(0.0, 0.0, 0)
        self.alive = False

    def start(self, x: float, y: float, time: int) -> None:
        self.motion.start(x, y, 0.3 * self._shape.top_speed)
        self.alive = True
        self.seen = self._still_time = time
        self.measured_x = self.start_x = x
        self.measured_y = self.start_y = y
        self.angle = 0.0
        self.sightings = 0
        self.likeness = 0.0  # the share of recent sightings that were clean
        self.score = 0.0  # and their mean score
        self.hint_distance = FAR
        self.stirring = False
        self.moved = False
        self.bystander = False  # seen at the same time as the target
        self._start_weight = self._travel = self._proof = self._drift = 0.0

    def predict(self, sweep: Sweep, span: float, is_target: bool) -> None:
        motion = self.motion
        if is_target or self.moved or self.seen + 500_000 > sweep.time:
            motion.predict(span)
        if sweep.quarrel > 1e-4:
            motion.shake(sweep.quarrel * (sweep.pose.y - motion.y), sweep.quarrel * (motion.x - sweep.pose.x))
            motion.shake(sweep.quarrel, 0.0)
            motion.shake(0.0, sweep.quarrel)

    def update(self, sweep: Sweep, sighting: Sighting, memory: Memory) -> None:
        """Also claims the body's beams."""
        pose = sweep.pose
        x, y = pose.outer_x(sighting.x, sighting.y), pose.outer_y(sighting.x, sighting.y)
        swing, slip = sweep.heading_error * sweep.heading_error, sweep.position_error * sweep.position_error
        var_x = sighting.var_x + swing * sighting.y * sighting.y + slip
        var_y = sighting.var_y + swing * sighting.x * sighting.x + slip
        cov_xy = sighting.cov_xy - swing * sighting.x * sighting.y
        cos, sin = (
            pose.cos * pose.cos - pose.sin * pose.sin,
            2.0 * pose.cos * pose.sin,
        )  # of twice the heading
        mean, half = 0.5 * (var_x + var_y), 0.5 * (var_x - var_y)
        half, cov_xy = cos * half - sin * cov_xy, sin * half + cos * cov_xy
        span = 1e-6 * (sweep.time - self.seen)
        self.motion.update(x, y, mean + half, cov_xy, mean - half, span)
        self.seen, self.measured_x, self.measured_y = sweep.time, x, y
        self.angle = sighting.angle + pose.heading
        self.sightings = min(self.sightings + 1, 1000)
        self.likeness += ((1.0 if sighting.clean else 0.0) - self.likeness) / min(self.sightings, 8)
        self.score += (sighting.score - self.score) / min(self.sightings, 8)
        reach = self._shape.reach + 0.05
        for i in range(max(sighting.first - 1, 0), min(sighting.last + 2, sweep.count)):
            x, y = sweep.ranges[i] * sweep.cos[i] - sighting.x, sweep.ranges[i] * sweep.sin[i] - sighting.y
            if x * x + y * y < reach * reach and not sweep.owners[i]:
                sweep.owners[i] = self.number
        if not self.moved:
            self._watch(sweep, sighting, memory, 2.0 * mean)

    def _watch(self, sweep: Sweep, sighting: Sighting, memory: Memory, variance: float) -> None:
        """Has it left its place? A fit may slide as the view changes, so free space must confirm it."""
        shape = self._shape
        away_x, away_y = self.measured_x - self.start_x, self.measured_y - self.start_y
        travel = geometry.norm(away_x, away_y)
        error = math.sqrt(variance + (1.0 / self._start_weight if self._start_weight else variance))
        if travel < 1.5 * error or not self._start_weight:
            self._start_weight += 1.0 / variance
            self.start_x += away_x / (variance * self._start_weight)
            self.start_y += away_y / (variance * self._start_weight)
            self._still_time, self._drift = sweep.time, 0.0
        # The pose's errors add up, and may pass for travel.
        self._drift += sweep.doubt_at(geometry.norm(sighting.x, sighting.y))
        if self._drift > 0.1 and travel < self._drift:
            self.start_x, self.start_y, self._start_weight = self.measured_x, self.measured_y, 1.0 / variance
            self._still_time, self._drift, travel = sweep.time, 0.0, 0.0
        gain, self._travel = travel - self._travel, travel
        speed = geometry.norm(self.motion.vx, self.motion.vy)
        self.stirring = travel > 2.5 * error and self.likeness > 0.7 and 0.02 < speed < shape.top_speed
        if not (self.stirring and sighting.distinct and gain > -error):
            self._proof *= 0.5
        elif memory.change(sweep, sighting, self.start_x, self.start_y, self._still_time) < shape.least_change:
            self._proof *= 0.7
        else:
            self._proof += max(sighting.score - 3.0, 0.3)  # two beams fit anything, even a pair of legs
            # A scanner that stands still sees a still room the same each time. One that moves is easier to fool.
            caution = 1.0 if sweep.doubt_at(1.0) == 0.0 else 2.5
            far_enough = travel > max(
                min(caution * shape.least_travel, shape.least_travel + 0.12), 3.5 * error, self._drift
            )
            self.moved = far_enough and self.sightings >= 4 and self._proof > 6.0 * caution
