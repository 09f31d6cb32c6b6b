"""Corrects odometry against flat patches of the background: walls, cupboards, boxes.

A patch never moves once the robot has, and those of the first view are kept for good and weigh most.
So the pose cannot drift from the start while they are in sight.
"""

import math

from syritta_core import geometry
from syritta_core.constants import CLEAR, UNKNOWN
from syritta_core.tracking.solver import Solver
from syritta_core.tracking.sweep import Sweep

PATCHES = 80
LEAST_BEAMS = 4
WANTED_BEAMS = 7
LEAST_MATCHES = 4
LEAST_WALLS = 2  # of the matches: patches of full length, which a crowd does not form by chance
MAX_PASSES = 10
SLOPPY = 0.1  # beyond this, odometry is so poor that any surface is better than none
USUAL_CORRECTION = 0.005  # rad in one scan, for a well-kept robot
LATER_PATCH_ERROR = 0.004  # the pose's error when a patch is made away from the start


class Patch:
    def __init__(self) -> None:
        self.sightings = 0  # none in an empty slot
        self.doubts = 0
        self.last_seen = 0
        self.founding = self.full_length = False
        self.x = self.y = self.normal_x = self.normal_y = self.half_length = 0.0
        self.variance = self.tilt_variance = 0.0
        # From the newest comparison with a sweep
        self.first = self.last = 0
        self.matched = self.seen_through = False
        self.offset = 0.0


class Landmarks:
    def __init__(self, capacity: int) -> None:
        self.matches = 0
        self._patches = [Patch() for _ in range(PATCHES)]
        self._covered = bytearray(capacity)
        self._belief = Solver()  # only its covariance is used
        self._solver = Solver()
        self._scans = 0
        self._tried = self._walls = 0
        self._least_length = 0.0
        self._tilt_weight = 0.0
        self._at_start = True
        self._last_turn = 0.0
        self._sloppiness = 0.02  # learnt from the corrections; 1 for the worst of robots

    def correct(self, sweep: Sweep, travel_x: float, travel_y: float, turn: float, turn_rate: float) -> None:
        """Moves the sweep's pose, which odometry has carried this far since the last one, to fit."""
        self._scans += 1
        travel = geometry.norm(travel_x, travel_y)
        moving = travel > 0.0 or turn != 0.0 or self._last_turn != 0.0
        self._at_start = self._at_start and not moving
        if self._at_start:
            self._compare(sweep, 0.0)
            self._review(sweep)
            return
        self._spread_belief(sweep, travel_x, travel_y, turn, turn_rate)
        pose, solver = sweep.pose, self._solver
        x, y, heading = pose.x, pose.y, pose.heading
        doubt = self._belief.var_a
        aligned = self._align(sweep, x, y, heading)
        if self._tried >= 2 * LEAST_MATCHES and 4 * self.matches < 3 * self._tried and moving:
            # Much of the room is not where it should be, so search more widely.
            self._sloppiness = min(4.0 * self._sloppiness, 1.0)
            self._add_doubt(sweep.position_error, 2.0 * sweep.heading_error)
            # The wheels may have spun, or, in the logs of some old robots, counted reversing as driving on.
            best, most = 0, self.matches + 2
            for back in range(1, 3 if travel > 0.02 and self._sloppiness > SLOPPY else 1):
                if self._align(sweep, x - back * travel_x, y - back * travel_y, heading) and self.matches > most:
                    best, most = back, self.matches
            aligned = self._align(sweep, x - best * travel_x, y - best * travel_y, heading)
        if aligned:
            self._belief, self._solver = solver, self._belief
            sweep.heading_error = min(math.sqrt(solver.var_a), sweep.heading_error)
            sweep.position_error = min(math.sqrt(solver.var_x + solver.var_y), sweep.position_error)
            correction = pose.heading - heading
            surprise = min(correction * correction / doubt, 9.0)
            if moving:
                self._sloppiness = geometry.clamp(self._sloppiness * (0.85 + 0.5 * surprise), 0.002, 1.0)
            sweep.quarrel = max(0.9 * sweep.quarrel, math.fabs(correction) - USUAL_CORRECTION)
        else:
            pose.place(x, y, heading)
            self._compare(sweep, 0.0)
            self.matches = 0
            sweep.quarrel *= 0.95
        self._review(sweep)

    def _spread_belief(self, sweep: Sweep, travel_x: float, travel_y: float, turn: float, turn_rate: float) -> None:
        belief = self._belief
        belief.var_x += travel_y * (travel_y * belief.var_a - 2.0 * belief.cov_xa)
        belief.var_y += travel_x * (travel_x * belief.var_a + 2.0 * belief.cov_ya)
        belief.cov_xy += travel_x * belief.cov_xa - travel_y * (belief.cov_ya + travel_x * belief.var_a)
        belief.cov_xa -= travel_y * belief.var_a
        belief.cov_ya += travel_x * belief.var_a
        travel = geometry.norm(travel_x, travel_y)
        # A sloppy robot has poorly calibrated wheels, or pairs its scans with the wrong moment's pose.
        swing = 0.5 * max(math.fabs(turn), math.fabs(self._last_turn)) + 0.2 * travel
        slip = 0.3 * travel + 0.1 * swing
        self._last_turn = turn
        heading = 0.02 * math.fabs(turn) + 0.002 * math.fabs(turn_rate) + 0.01 * travel + 0.0003
        position = 0.02 * travel + 0.0003
        sweep.heading_error = math.sqrt(heading * heading + self._sloppiness * swing * swing)
        sweep.position_error = math.sqrt(position * position + self._sloppiness * slip * slip)
        self._add_doubt(sweep.position_error, sweep.heading_error)

    def _add_doubt(self, position: float, heading: float) -> None:
        self._belief.var_x += position * position
        self._belief.var_y += position * position
        self._belief.var_a += heading * heading

    def _align(self, sweep: Sweep, x: float, y: float, heading: float) -> bool:
        """Gauss-Newton, with a tolerance that starts at the odometry's doubt and halves on each pass."""
        pose, solver, belief = sweep.pose, self._solver, self._belief
        pose.x, pose.y = x, y
        if pose.heading != heading:
            pose.place(x, y, heading)
        slack = 1.0
        for _ in range(MAX_PASSES):
            self._compare(sweep, slack)
            if self.matches < LEAST_MATCHES or (self._walls < LEAST_WALLS and self._sloppiness <= SLOPPY):
                return False
            # Along a corridor, all that the walls seem to say comes from errors in the patches' tilts.
            solver.forget_weak_direction(8.0 * self._tilt_weight)
            solver.add_prior(belief, x - pose.x, y - pose.y, heading - pose.heading)
            if not solver.solve():
                return False
            pose.place(pose.x + solver.step_x, pose.y + solver.step_y, pose.heading + solver.step_a)
            step = math.fabs(solver.step_x) + math.fabs(solver.step_y) + 3.0 * math.fabs(solver.step_a)
            if step < 0.015 and slack * belief.var_a < 2e-5:
                break
            slack *= 0.25 if step < 0.05 else 0.6
        return 2 * self.matches > self._tried

    def _compare(self, sweep: Sweep, slack: float) -> None:
        self._solver.clear()
        self._tilt_weight = 0.0
        self._tried = self._walls = self.matches = 0
        for k in range(PATCHES):
            patch = self._patches[k]
            patch.matched = patch.seen_through = False
            if patch.sightings:
                self._compare_patch(patch, sweep, slack)

    def _compare_patch(self, patch: Patch, sweep: Sweep, slack: float) -> None:
        pose = sweep.pose
        east, north = patch.x - pose.x, patch.y - pose.y
        depth = -east * patch.normal_x - north * patch.normal_y
        square = east * east + north * north
        if depth <= 0.0 or depth * depth < 0.03 * square:
            return
        x, y = pose.cos * east + pose.sin * north, pose.cos * north - pose.sin * east
        normal_x = pose.cos * patch.normal_x + pose.sin * patch.normal_y
        normal_y = pose.cos * patch.normal_y - pose.sin * patch.normal_x
        left_x, left_y = patch.half_length * normal_y, -patch.half_length * normal_x
        right = sweep.beam_at(x - left_x, y - left_y)
        if right > sweep.count - 2:
            return
        left = sweep.beam_at(x + left_x, y + left_y)
        if left < 1.0:
            return
        first, last = int(right + 1.0), int(left)
        first, last = max(first, 0), min(last, sweep.count - 1)
        lever = east * patch.normal_y - north * patch.normal_x
        doubt = slack * self._belief.variance(patch.normal_x, patch.normal_y, lever)
        gate = min(3.0 * math.sqrt(sweep.noise * sweep.noise + patch.variance + doubt), 0.6)
        hits = beyond = 0
        sum_x = sum_y = 0.0
        for i in range(first, last + 1):
            reading = sweep.ranges[i]
            hit_x, hit_y = reading * sweep.cos[i], reading * sweep.sin[i]
            offset = normal_x * hit_x + normal_y * hit_y + depth
            if offset < -gate:
                beyond += 1
            elif offset < gate and reading != UNKNOWN:
                hits += 1
                sum_x += hit_x
                sum_y += hit_y
        if hits + beyond < 2:
            return
        self._tried += 1
        if 2 * beyond > hits:
            patch.seen_through = beyond > hits
            return
        hit_x, hit_y = sum_x / hits, sum_y / hits
        offset = normal_x * hit_x + normal_y * hit_y + depth
        along = normal_y * (hit_x - x) - normal_x * (hit_y - y)
        facing = depth * depth / square
        variance = (
            sweep.noise * sweep.noise * (0.2 + 0.8 * facing) / hits
            + patch.variance
            + patch.tilt_variance * along * along
        )
        misfit = offset * offset / (variance + doubt)
        weight = 1.0 / (variance + 0.2 * doubt) / (1.0 + 0.15 * misfit)
        self._solver.add(patch.normal_x, patch.normal_y, hit_x * normal_y - hit_y * normal_x, -offset, weight)
        self._tilt_weight += weight * patch.tilt_variance
        patch.first, patch.last, patch.offset, patch.matched = first, last, offset, True
        self.matches += 1
        self._walls += patch.full_length and hits > LEAST_BEAMS

    def _review(self, sweep: Sweep) -> None:
        for k in range(PATCHES):
            patch = self._patches[k]
            if patch.matched:
                patch.sightings = min(patch.sightings + 1, 30)
                patch.doubts = 0
                patch.last_seen = self._scans
                if self._at_start:  # the pose is exact, so each scan improves the patch
                    patch.x += patch.normal_x * patch.offset / patch.sightings
                    patch.y += patch.normal_y * patch.offset / patch.sightings
                    patch.variance = max(patch.variance * (1.0 - 1.0 / patch.sightings), 1e-6)
            elif patch.seen_through:
                patch.doubts += 1
                if patch.doubts > patch.sightings // 3:
                    patch.sightings = 0

    def extend(self, sweep: Sweep) -> None:
        """Makes patches of flat surfaces that neither a patch nor a track accounts for."""
        if self.matches >= 2 * LEAST_MATCHES and self._scans % 4 and sweep.quarrel < USUAL_CORRECTION:
            return
        # Over this length, the curve of a person's side stands out from the noise.
        self._least_length = max(0.33, math.sqrt(14.0 * sweep.noise))
        for i in range(sweep.count):
            self._covered[i] = sweep.owners[i] or not UNKNOWN < sweep.ranges[i] < CLEAR
        for k in range(PATCHES):
            patch = self._patches[k]
            if patch.matched:
                for i in range(patch.first, patch.last + 1):
                    self._covered[i] = 1
        first = 0
        while first <= sweep.count - LEAST_BEAMS:
            last = first if self._covered[first] else self._end_of_run(sweep, first)
            while last - first + 1 >= LEAST_BEAMS and not self._make_patch(sweep, first, last):
                last = first + (last - first) // 2
            first = last + 1 if last - first + 1 >= LEAST_BEAMS else first + 1

    def _end_of_run(self, sweep: Sweep, first: int) -> int:
        spacing = sweep.ranges[first] * sweep.step
        jump = 3.0 * spacing + 4.0 * sweep.noise
        wanted = 1.6 * self._least_length
        last = first
        while last + 1 < sweep.count and not self._covered[last + 1]:
            if math.fabs(sweep.ranges[last + 1] - sweep.ranges[last]) > jump:
                break
            last += 1
            across, deep = (last - first) * spacing, sweep.ranges[last] - sweep.ranges[first]
            if last - first + 1 >= WANTED_BEAMS and across * across + deep * deep > wanted * wanted:
                break
        return last

    def _make_patch(self, sweep: Sweep, first: int, last: int) -> bool:
        count = last - first + 1
        start_x, start_y = sweep.ranges[first] * sweep.cos[first], sweep.ranges[first] * sweep.sin[first]
        chord_x = sweep.ranges[last] * sweep.cos[last] - start_x
        chord_y = sweep.ranges[last] * sweep.sin[last] - start_y
        length = geometry.norm(chord_x, chord_y)
        if length < (0.5 if self._sloppiness > SLOPPY else 1.0) * self._least_length:
            return False
        chord_x, chord_y = chord_x / length, chord_y / length
        # A line through the points, as a height v above a distance u along their chord
        mean_u = mean_v = uu = uv = vv = 0.0
        for i in range(first, last + 1):
            x, y = sweep.ranges[i] * sweep.cos[i] - start_x, sweep.ranges[i] * sweep.sin[i] - start_y
            u, v = x * chord_x + y * chord_y, y * chord_x - x * chord_y
            mean_u += u
            mean_v += v
            uu += u * u
            uv += u * v
            vv += v * v
        mean_u, mean_v = mean_u / count, mean_v / count
        uu, uv, vv = uu - count * mean_u * mean_u, uv - count * mean_u * mean_v, vv - count * mean_v * mean_v
        slope = uv / uu
        scatter = (vv - slope * uv) / (count - 2)
        if scatter > 2.0 * sweep.noise * sweep.noise:
            return False
        patch = self._free_patch()
        if patch is None:
            return True
        pose = sweep.pose
        x, y = start_x + mean_u * chord_x - mean_v * chord_y, start_y + mean_u * chord_y + mean_v * chord_x
        patch.x, patch.y = pose.outer_x(x, y), pose.outer_y(x, y)
        scale = 1.0 / geometry.norm(1.0, slope)
        x, y = -scale * (chord_y + slope * chord_x), scale * (chord_x - slope * chord_y)
        patch.normal_x, patch.normal_y = pose.cos * x - pose.sin * y, pose.sin * x + pose.cos * y
        patch.half_length = min(mean_u, length - mean_u) * (1.0 + 0.5 / count)
        scatter = max(scatter, sweep.noise * sweep.noise)
        patch.founding = self._at_start
        patch.full_length = count > LEAST_BEAMS + 1 and length > 1.4 * self._least_length
        patch.variance = scatter / count + (0.0 if self._at_start else LATER_PATCH_ERROR * LATER_PATCH_ERROR)
        patch.tilt_variance = scatter / uu
        patch.sightings, patch.doubts, patch.last_seen, patch.matched = 1, 0, self._scans, False
        return True

    def _free_patch(self) -> "Patch | None":
        """An empty slot, or else that of the later patch which has been out of sight longest."""
        stalest = None
        last_seen = self._scans
        founders = 0
        for k in range(PATCHES):
            patch = self._patches[k]
            if not patch.sightings:
                return patch
            founders += patch.founding
            if patch.last_seen < last_seen and (not patch.founding or 2 * founders > PATCHES):
                stalest, last_seen = patch, patch.last_seen
        return stalest
