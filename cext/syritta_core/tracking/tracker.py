"""Follows everything that has the target's shape, and locks on the one that moves."""

from syritta_core import geometry
from syritta_core.constants import UNKNOWN
from syritta_core.settings import Settings
from syritta_core.tracking.memory import Memory
from syritta_core.tracking.shapes import MAX_BODIES, Sighting, shape_of
from syritta_core.tracking.states import AMBIGUOUS, LOCKED, SEARCHING
from syritta_core.tracking.sweep import Sweep
from syritta_core.tracking.track import Track

TRACKS = MAX_BODIES
MAX_RANGE = 8.5
HINT_RADIUS = 0.8
RIVAL_WAIT_US = 2_500_000  # for a second body that seems to be setting off
AMBIGUITY_US = 3_000_000  # before a candidate that has gone is taken to be more than hidden


class Tracker:
    def __init__(self, settings: Settings, capacity: int, wait_for_motion: bool) -> None:
        self.state = SEARCHING
        self.candidates = 0
        self.shape = shape_of(settings)
        self.tracks = [Track(k + 1, self.shape) for k in range(TRACKS)]
        self.target = self.tracks[0]  # meaningful once locked
        self._hinted = settings.target_near is not None
        self._hint_x, self._hint_y = settings.target_near or (0.0, 0.0)
        self._hint_found = False
        self._wait_for_motion = wait_for_motion
        self._memory = Memory(self.shape, capacity)
        self._trial = Sighting()
        self._best = Sighting()
        self._scans = 0
        self._time = self._start_time = self._calm_time = 0

    def update(self, sweep: Sweep) -> None:
        if self._scans == 0:
            self._time = self._start_time = sweep.time
        span = geometry.clamp(1e-6 * (sweep.time - self._time), 0.0, 2.0)
        self._time = sweep.time
        self._scans += 1
        locked = self.state == LOCKED
        for k in range(TRACKS):
            track = self.tracks[k]
            if track.alive:
                track.predict(sweep, span, self._is_target(track))
        # Known bodies claim their beams first, so that the target cannot be taken for one of them.
        for k in range(TRACKS):
            track = self.tracks[k]
            if track.alive and track.bystander:
                self._follow(track, sweep)
        if locked:
            self._follow(self.target, sweep)
        for k in range(TRACKS):
            track = self.tracks[k]
            if track.alive and not track.bystander and not self._is_target(track):
                self._follow(track, sweep)
        if not (locked and self.target.moved and self.target.seen == sweep.time) or self._scans % 4 == 0:
            self._discover(sweep)
        self._retire(sweep)
        if self._hinted and not (locked and self.target.moved):
            self._choose_by_hint(sweep)
        elif not locked:
            self._choose(sweep)
        if locked and (self.target.moved or sweep.time - self.target.seen > 1_000_000):
            self._recover(sweep)
        self._memory.remember(sweep)

    def _is_target(self, track: Track) -> bool:
        return self.state == LOCKED and track is self.target

    def _follow(self, track: Track, sweep: Sweep) -> None:
        """Looks where the track should be and then, unless that settles it, at the runs of beams nearby."""
        self._list_others(track, sweep)
        pose, motion, trial, shape = sweep.pose, track.motion, self._trial, self.shape
        x, y = pose.inner_x(motion.x, motion.y), pose.inner_y(motion.x, motion.y)
        spread = motion.spread()
        unseen = 1e-6 * (sweep.time - track.seen)
        gate = min(2.0 * spread + 0.05 + shape.top_speed * min(unseen, 0.3), 0.3 + 0.3 * shape.top_speed)
        if self._is_target(track):
            gate = min(3.0 * spread + 0.2 + (0.05 + geometry.norm(motion.vx, motion.vy)) * unseen, 2.5)
        trial.x, trial.y, trial.angle = x, y, track.angle - pose.heading
        merit = 0.0
        if shape.fit(sweep, trial, min(2.0 * spread, 0.6 * shape.reach)):
            merit = self._keep_if_better(track, sweep, gate, merit)
        if not (merit > 0.0 and self._best.clean) and (track.moved or not track.bystander):
            self._trial.x, self._trial.y = x, y
            shape.window(sweep, self._trial, gate)
            first, end = self._trial.first, self._trial.last
            while first <= end:
                last = sweep.end_of_run(first, 0.5 * shape.reach + 4.0 * sweep.noise)
                middle = (first + last) // 2
                reading = sweep.ranges[middle]
                away = geometry.norm(reading * sweep.cos[middle] - x, reading * sweep.sin[middle] - y)
                if away < gate + shape.reach and self._fit_run(sweep, first, last, 0.0):
                    merit = self._keep_if_better(track, sweep, gate, merit)
                first = last + 1
        if merit > 0.0:
            track.update(sweep, self._best, self._memory)

    def _list_others(self, track: "Track | None", sweep: Sweep) -> None:
        shape = self.shape
        shape.other_count = 0
        for k in range(TRACKS):
            other = self.tracks[k]
            if other.alive and other is not track and other.sightings > 2 and sweep.time - other.seen < 700_000:
                shape.others[2 * shape.other_count] = sweep.pose.inner_x(other.motion.x, other.motion.y)
                shape.others[2 * shape.other_count + 1] = sweep.pose.inner_y(other.motion.x, other.motion.y)
                shape.other_count += 1

    def _keep_if_better(self, track: Track, sweep: Sweep, gate: float, best: float) -> float:
        """The longer a body was hidden and the further off it turns up, the better it must fit."""
        trial = self._trial
        x, y = sweep.pose.outer_x(trial.x, trial.y), sweep.pose.outer_y(trial.x, trial.y)
        miss = geometry.norm(x - track.motion.x, y - track.motion.y)
        if miss > gate:
            return best
        unseen = 1e-6 * (sweep.time - track.seen)
        surprise = miss / (0.1 + 2.0 * self.shape.reach + min(track.motion.spread(), 0.3))
        doubt = 6.0 * surprise * (1.0 if trial.distinct else self.shape.commonness) + 2.0 * min(unseen, 1.5)
        leap = geometry.norm(x - track.measured_x, y - track.measured_y)
        if trial.score > best and leap > 1.25 * self.shape.reach and self._is_target(track):
            novelty = self._memory.novelty(sweep, trial)
            doubt = min(doubt, 7.0) + 2.0 * miss - 3.0 * novelty if novelty > 0.0 else doubt - 12.0 * novelty
        merit = trial.score - 0.3 - doubt
        if merit <= best:
            return best
        self._best, self._trial = trial, self._best
        return merit

    def _fit_run(self, sweep: Sweep, first: int, last: int, least_share: float) -> bool:
        distance = sweep.ranges[first]
        if last == first or sweep.owners[first] or not UNKNOWN < distance < MAX_RANGE:
            return False
        width = sweep.width(first, last)
        return (
            width < 2.2 * self.shape.reach + 0.05
            and width + 2.0 * distance * sweep.step > least_share * self.shape.least_width
            and self.shape.fit_run(sweep, self._trial, first, last)
        )

    def _discover(self, sweep: Sweep) -> None:
        self._list_others(None, sweep)
        first = 0
        while first < sweep.count:
            last = sweep.end_of_run(first, 0.5 * self.shape.reach + 4.0 * sweep.noise)
            if self._fit_run(sweep, first, last, 0.65) and self._trial.clean:
                self._begin(sweep, self._trial)
            first = last + 1

    def _begin(self, sweep: Sweep, sighting: Sighting) -> None:
        x, y = sweep.pose.outer_x(sighting.x, sighting.y), sweep.pose.outer_y(sighting.x, sighting.y)
        track = None
        least_worth = sighting.score - 1.0
        for k in range(TRACKS):
            other = self.tracks[k]
            apart = geometry.norm(other.measured_x - x, other.measured_y - y)
            if other.alive and other.seen == sweep.time and apart < 1.5 * self.shape.reach:
                return  # a part of that body, such as a trailing leg
            worth = other.score + 10.0 * other.moved - 1e-5 * (sweep.time - other.seen) if other.alive else -1e9
            if worth < least_worth and not self._is_target(other):
                track, least_worth = other, worth
        if track is None:
            return
        track.start(x, y, sweep.time)
        if self._hinted:
            # Until something is found at the hint, the target may be moving away from it unseen.
            waited = 0.0 if self._hint_found else 1e-6 * (sweep.time - self._start_time)
            distance = geometry.norm(x - self._hint_x, y - self._hint_y)
            if distance < HINT_RADIUS + min(0.3 * waited, 1.0):
                track.hint_distance = distance
        track.update(sweep, sighting, self._memory)

    def _retire(self, sweep: Sweep) -> None:
        target_in_view = self.state == LOCKED and self.target.moved and self.target.seen == sweep.time
        for k in range(TRACKS):
            track = self.tracks[k]
            if not track.alive or self._is_target(track):
                continue
            if target_in_view and track.seen == sweep.time:
                track.bystander = True
            patience = 0.25 * min(track.sightings, 8) * track.likeness
            if 1e-6 * (sweep.time - track.seen) > patience or track.likeness < 0.3:
                track.alive = False

    def _choose(self, sweep: Sweep) -> None:
        movers = rivals = 0
        for k in range(TRACKS):
            track = self.tracks[k]
            if track.alive and track.moved:
                movers += 1
                self.target = track
            elif track.alive and track.stirring and track.score > 2.5:
                rivals += 1
        if movers > 1:
            self.state, self.candidates, self._calm_time = AMBIGUOUS, movers, sweep.time
        if self.state == AMBIGUOUS and sweep.time - self._calm_time < AMBIGUITY_US:
            return
        self.state, self.candidates = SEARCHING, movers
        if movers == 0:
            self._calm_time = sweep.time
        waiting = rivals > 0 and sweep.time - self._calm_time < RIVAL_WAIT_US
        if movers == 1 and self.target.seen == sweep.time and not waiting:
            self.state = LOCKED

    def _choose_by_hint(self, sweep: Sweep) -> None:
        """The best fit near the hint. Until it has moved, the choice stays open."""
        best = None
        best_merit = -1e9
        settled = self.state == LOCKED and self._hint_found  # then only a body that moves can take over
        for k in range(TRACKS):
            track = self.tracks[k]
            if not track.alive or track.hint_distance > 1e8:
                continue
            merit = track.score - 8.0 * track.hint_distance + self._is_target(track)
            self._hint_found = self._hint_found or (merit > 2.0 and track.sightings > 3)
            if track.moved or (track.stirring and self._wait_for_motion):
                merit += 20.0
            elif self._wait_for_motion or merit < 0.0 or (settled and not self._is_target(track)):
                continue
            if merit > best_merit:
                best, best_merit = track, merit
        if best is not None and best.seen == sweep.time and (best.moved or not self._wait_for_motion):
            self.state, self.target, self.candidates = LOCKED, best, 1

    def _recover(self, sweep: Sweep) -> None:
        """A lost target is the one newcomer that moves, if it could have got there."""
        lost = self.target
        reachable = 0.5 + 0.6 * self.shape.top_speed * 1e-6 * (sweep.time - lost.seen)
        found = None
        for k in range(TRACKS if lost.seen != sweep.time else 0):
            track = self.tracks[k]
            if track.alive and track.moved and not track.bystander and track.seen == sweep.time:
                if geometry.norm(track.measured_x - lost.measured_x, track.measured_y - lost.measured_y) > reachable:
                    continue
                if found is not None:
                    return
                found = track
        if found is not None:
            found.start_x, found.start_y = lost.start_x, lost.start_y
            self.target, lost.alive = found, False
