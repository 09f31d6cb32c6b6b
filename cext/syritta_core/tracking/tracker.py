"""Follows everything that has the target's shape, and locks on the one that moves."""

import math

from syritta_core import geometry
from syritta_core.constants import UNKNOWN
from syritta_core.settings import Settings
from syritta_core.tracking.motion import Motion
from syritta_core.tracking.shapes import Legs, Outline, Shape, Sighting
from syritta_core.tracking.states import AMBIGUOUS, LOCKED, SEARCHING
from syritta_core.tracking.sweep import Sweep, View

TRACKS = 12
MEMORIES = 4
MEMORY_PERIOD_US = 300_000
MAX_RANGE = 8.5
HINT_RADIUS = 0.8


def shape_of(settings: Settings) -> Shape:
    if settings.target_shape == "person":
        return Legs(settings.target_radius)
    if settings.target_shape == "box":
        return Outline(settings.target_length, settings.target_width, 0.01, 0.008)
    if settings.target_shape == "pioneer":
        return Outline(0.48, 0.41, 0.09, 0.018)
    radius = settings.target_radius
    return Outline(2.0 * radius, 2.0 * radius, radius, 0.002)


class Track:
    def __init__(self, number: int, agility: float) -> None:
        self.number = number
        self.motion = Motion(agility)
        self.start(0.0, 0.0, 0, 0.0)
        self.alive = False

    def start(self, x: float, y: float, time: int, speed_spread: float) -> None:
        self.motion.start(x, y, speed_spread)
        self.alive = True
        self.born = self.seen = time
        self.start_x, self.start_y, self.start_weight = x, y, 0.0
        self.measured_x, self.measured_y = x, y
        self.angle = 0.0
        self.first = self.last = 0
        self.sightings = 0
        self.likeness = 0.0  # the share of recent sightings that were clean
        self.hint_distance = 1e9
        self.stirring = False
        self.moved = False
        self.bystander = False  # seen at the same time as the target


class Tracker:
    def __init__(self, settings: Settings, capacity: int, wait_for_motion: bool) -> None:
        self.state = SEARCHING
        self.candidates = 0
        self.shape = shape_of(settings)
        self.tracks = [Track(k + 1, self.shape.agility) for k in range(TRACKS)]
        self.target = self.tracks[0]  # meaningful once locked
        self._hinted = settings.target_near is not None
        self._hint_x, self._hint_y = settings.target_near or (0.0, 0.0)
        self._hint_found = False
        self._wait_for_motion = wait_for_motion
        self._memories = [View(capacity) for _ in range(MEMORIES)]
        self._memory_count = 0
        self._memory_time = 0
        self._trial = Sighting()
        self._best = Sighting()
        self._scans = 0
        self._time = self._start_time = self._first_mover_time = 0
        self._heading_error = self._position_error = self._quarrel = 0.0

    def update(self, sweep: Sweep, heading_error: float, position_error: float, quarrel: float) -> None:
        """The errors are those of the sweep's pose; `quarrel` is how far the heading may have jumped."""
        if self._scans == 0:
            self._time = self._start_time = sweep.time
        span = geometry.clamp(1e-6 * (sweep.time - self._time), 0.0, 2.0)
        self._time = sweep.time
        self._scans += 1
        self._heading_error, self._position_error, self._quarrel = heading_error, position_error, quarrel
        locked = self.state == LOCKED
        for k in range(TRACKS):
            track = self.tracks[k]
            if track.alive:
                self._predict(track, sweep, span)
        # Known bodies claim their beams first, so that the target cannot be taken for one of them.
        for k in range(TRACKS):
            track = self.tracks[k]
            if track.alive and track.bystander:
                self._follow(track, sweep, False)
        if locked:
            self._follow(self.target, sweep, True)
        for k in range(TRACKS):
            track = self.tracks[k]
            if track.alive and not track.bystander and not (locked and track is self.target):
                self._follow(track, sweep, track.sightings > 1 or not locked)
        if not locked or self.target.seen != sweep.time or self._scans % 4 == 0:
            self._discover(sweep)
        self._retire(sweep)
        self._choose(sweep)
        self._remember(sweep)

    def _predict(self, track: Track, sweep: Sweep, span: float) -> None:
        motion = track.motion
        if track.moved or track.seen + 500_000 > sweep.time:
            motion.predict(span)
        if self._quarrel > 0.0:
            motion.shake(self._quarrel * (sweep.pose.y - motion.y), self._quarrel * (motion.x - sweep.pose.x))
            motion.shake(self._quarrel, 0.0)
            motion.shake(0.0, self._quarrel)

    def _follow(self, track: Track, sweep: Sweep, search: bool) -> None:
        """Looks where the track should be, and then, if `search`, at the runs of beams near there."""
        pose, motion, trial, shape = sweep.pose, track.motion, self._trial, self.shape
        x, y = pose.inner_x(motion.x, motion.y), pose.inner_y(motion.x, motion.y)
        unseen = 1e-6 * (sweep.time - track.seen)
        spread = motion.spread()
        gate = min(3.0 * spread + 0.15 + 0.3 * min(unseen, 5.0), 2.5)
        trial.x, trial.y, trial.angle = x, y, track.angle - pose.heading
        merit = 0.0
        if shape.fit(sweep, trial, min(2.0 * spread, 0.6 * shape.reach)):
            merit = self._keep_if_better(track, x, y, gate, unseen, merit)
        if search and not (merit > 0.0 and self._best.clean):
            self._trial.x, self._trial.y = x, y
            shape.window(sweep, self._trial, gate)
            first, end = self._trial.first, self._trial.last
            while first <= end:
                last = sweep.end_of_run(first, 0.5 * shape.reach + 4.0 * sweep.noise)
                middle = (first + last) // 2
                away = geometry.norm(
                    sweep.ranges[middle] * sweep.cos[middle] - x, sweep.ranges[middle] * sweep.sin[middle] - y
                )
                if (
                    away < gate + shape.reach
                    and self._could_be_body(sweep, first, last, 0.0)
                    and shape.fit_run(sweep, self._trial, first, last)
                ):
                    merit = self._keep_if_better(track, x, y, gate, unseen, merit)
                first = last + 1
        if merit > 0.0:
            self._accept(track, sweep, self._best)

    def _keep_if_better(
        self, track: Track, x: float, y: float, gate: float, unseen: float, best: float
    ) -> float:
        trial = self._trial
        miss = geometry.norm(trial.x - x, trial.y - y)
        if miss > gate:
            return best
        # The longer a body has been hidden and the further it turns up, the more beams must vouch for it.
        merit = trial.score - 0.5 - 3.0 * miss / gate - min(unseen, 1.5) + (1.0 if trial.clean else 0.0)
        if merit <= best or (not trial.clean and trial.score < 0.5 * trial.hits):
            return best
        self._best, self._trial = trial, self._best
        return merit

    def _could_be_body(self, sweep: Sweep, first: int, last: int, least_share: float) -> bool:
        distance = sweep.ranges[first]
        if last == first or sweep.owners[first] or not UNKNOWN < distance < MAX_RANGE:
            return False
        width = sweep.width(first, last)
        return (
            width < 2.2 * self.shape.reach + 0.05
            and width + 2.0 * distance * sweep.step > least_share * self.shape.least_width
        )

    def _discover(self, sweep: Sweep) -> None:
        first = 0
        while first < sweep.count:
            last = sweep.end_of_run(first, 0.5 * self.shape.reach + 4.0 * sweep.noise)
            if (
                self._could_be_body(sweep, first, last, 0.65)
                and self.shape.fit_run(sweep, self._trial, first, last)
                and self._trial.clean
            ):
                self._begin(sweep, self._trial)
            first = last + 1

    def _begin(self, sweep: Sweep, sighting: Sighting) -> None:
        x, y = sweep.pose.outer_x(sighting.x, sighting.y), sweep.pose.outer_y(sighting.x, sighting.y)
        track = None
        least_worth = 1e9
        for k in range(TRACKS):
            other = self.tracks[k]
            if self.state == LOCKED and other is self.target:
                continue
            worth = other.likeness + 2.0 * other.moved - 1e-6 * (sweep.time - other.seen)
            if not other.alive:
                worth = -1e9
            if worth < least_worth and not (other.alive and other.seen == sweep.time and worth > 0.5):
                track, least_worth = other, worth
        if track is None:
            return
        track.start(x, y, sweep.time, 0.3 * self.shape.top_speed)
        if self._hinted:
            # Until something is found at the hint, the target may be moving away from it unseen.
            waited = 0.0 if self._hint_found else 1e-6 * (sweep.time - self._start_time)
            distance = geometry.norm(x - self._hint_x, y - self._hint_y)
            if distance < HINT_RADIUS + min(0.25 * waited, 1.0):
                track.hint_distance = distance
        self._accept(track, sweep, sighting)

    def _accept(self, track: Track, sweep: Sweep, sighting: Sighting) -> None:
        pose, motion = sweep.pose, track.motion
        x, y = pose.outer_x(sighting.x, sighting.y), pose.outer_y(sighting.x, sighting.y)
        swing = self._heading_error * self._heading_error
        slip = self._position_error * self._position_error
        var_x = sighting.var_x + swing * sighting.y * sighting.y + slip
        var_y = sighting.var_y + swing * sighting.x * sighting.x + slip
        cov_xy = sighting.cov_xy - swing * sighting.x * sighting.y
        cos, sin = pose.cos * pose.cos - pose.sin * pose.sin, 2.0 * pose.cos * pose.sin  # of twice the heading
        mean, half = 0.5 * (var_x + var_y), 0.5 * (var_x - var_y)
        half, cov_xy = cos * half - sin * cov_xy, sin * half + cos * cov_xy
        motion.update(x, y, mean + half, cov_xy, mean - half, 1e-6 * (sweep.time - track.seen))
        track.seen, track.measured_x, track.measured_y = sweep.time, x, y
        track.angle = sighting.angle + pose.heading
        track.first, track.last = sighting.first, sighting.last
        track.sightings = min(track.sightings + 1, 1000)
        track.likeness += ((1.0 if sighting.clean else 0.0) - track.likeness) / min(track.sightings, 8)
        reach = self.shape.reach + 0.05
        for i in range(max(sighting.first - 1, 0), min(sighting.last + 2, sweep.count)):
            off_x = sweep.ranges[i] * sweep.cos[i] - sighting.x
            off_y = sweep.ranges[i] * sweep.sin[i] - sighting.y
            if off_x * off_x + off_y * off_y < reach * reach and not sweep.owners[i]:
                sweep.owners[i] = track.number
        if not track.moved:
            self._watch(track, sweep, x, y, 2.0 * mean)

    def _watch(self, track: Track, sweep: Sweep, x: float, y: float, variance: float) -> None:
        """Has it left its place? A fit may slide as the view changes, so free space must confirm it."""
        travel = geometry.norm(x - track.start_x, y - track.start_y)
        error = math.sqrt(variance + (1.0 / track.start_weight if track.start_weight else variance))
        if travel < 1.5 * error or not track.start_weight:
            track.start_weight += 1.0 / variance
            track.start_x += (x - track.start_x) / (variance * track.start_weight)
            track.start_y += (y - track.start_y) / (variance * track.start_weight)
        speed = geometry.norm(track.motion.vx, track.motion.vy)
        track.stirring = travel > 2.5 * error and track.likeness > 0.7 and 0.02 < speed < self.shape.top_speed
        if not track.stirring or travel < max(self.shape.least_travel, 3.5 * error) or track.sightings < 4:
            return
        for k in range(MEMORIES):
            if self._changes(track, sweep, self._memories[k]) >= 2 + (track.last - track.first) // 6:
                track.moved = True

    def _changes(self, track: Track, sweep: Sweep, memory: View) -> int:
        """Beams that show the body in space that was free, or show free space where it was."""
        if memory.count != sweep.count:
            return 0
        pose, then, motion = sweep.pose, memory.pose, track.motion
        margin = 4.5 * sweep.noise
        distance = geometry.norm(motion.x - pose.x, motion.y - pose.y)
        blur = 0.0
        if pose.x != then.x or pose.y != then.y or pose.heading != then.heading:
            blur = 0.01 + 2.0 * (self._position_error + distance * self._heading_error)
        changes = 0
        for i in range(track.first, track.last + 1):
            if sweep.owners[i] == track.number:
                x, y = sweep.ranges[i] * sweep.cos[i], sweep.ranges[i] * sweep.sin[i]
                changes += memory.sees_past(pose.outer_x(x, y), pose.outer_y(x, y), margin, blur)
        if memory.time < track.born:
            return changes
        back_x, back_y = track.start_x - motion.x, track.start_y - motion.y
        share = 1e-6 * (sweep.time - memory.time) * geometry.norm(motion.vx, motion.vy)
        share = min(1.0, share / (geometry.norm(back_x, back_y) + 1e-9))
        x, y = motion.x + share * back_x, motion.y + share * back_y
        was = self._trial
        was.x, was.y = then.inner_x(x, y), then.inner_y(x, y)
        self.shape.window(sweep, was, 0.0)
        for i in range(was.first, was.last + 1):
            x, y = memory.ranges[i] * sweep.cos[i], memory.ranges[i] * sweep.sin[i]
            if geometry.norm(x - was.x, y - was.y) < self.shape.reach + 0.04:
                changes += sweep.sees_past(then.outer_x(x, y), then.outer_y(x, y), margin, blur)
        return changes

    def _retire(self, sweep: Sweep) -> None:
        locked = self.state == LOCKED
        for k in range(TRACKS):
            track = self.tracks[k]
            if not track.alive or (locked and track is self.target):
                continue
            if locked and track.seen == sweep.time and self.target.seen == sweep.time:
                track.bystander = True
            patience = 0.25 * min(track.sightings, 8) * track.likeness
            if 1e-6 * (sweep.time - track.seen) > patience or track.likeness < 0.3:
                track.alive = False

    def _choose(self, sweep: Sweep) -> None:
        best = None
        movers = stirring = 0
        for k in range(TRACKS):
            track = self.tracks[k]
            if not track.alive or track.bystander or (self.state == LOCKED and track is self.target):
                continue
            if self._hinted and track.hint_distance < 1e9 and track.sightings > 8:
                self._hint_found = True
            if self._hinted and self.state != LOCKED and track.hint_distance >= 1e9:
                continue
            if track.moved or (self._hinted and not self._wait_for_motion and self.state != LOCKED):
                movers += 1
                if best is None or track.hint_distance < best.hint_distance:
                    best = track
            elif track.stirring:
                stirring += 1
        if self.state == LOCKED:
            return
        self.candidates = movers
        if best is None:
            self.state = SEARCHING
            self._first_mover_time = sweep.time
        elif movers > 1 and not self._hinted:
            self.state = AMBIGUOUS
        elif best.seen == sweep.time and (
            self._hinted or not stirring or sweep.time - self._first_mover_time > 1_500_000
        ):
            self.state, self.target, self.candidates = LOCKED, best, 1

    def _remember(self, sweep: Sweep) -> None:
        """Each memory is renewed half as often as the one before, so that they span 0.3 to 5 s."""
        if self._memory_count and sweep.time - self._memory_time < MEMORY_PERIOD_US:
            return
        self._memory_time = sweep.time
        slot = 0
        while slot < MEMORIES - 1 and not self._memory_count >> slot & 1:
            slot += 1
        memory = self._memories[slot]
        memory.copy(sweep)
        self._memory_count = self._memory_count % 1024 + 1
