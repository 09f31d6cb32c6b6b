"""Finding a body's centre in one sweep, and judging how well the beams agree that it is there."""

import math
from array import array

from syritta_core import geometry
from syritta_core.constants import CLEAR, UNKNOWN
from syritta_core.models import target_box
from syritta_core.settings import Settings
from syritta_core.tracking.solver import Solver
from syritta_core.tracking.sweep import Sweep

MAX_PASSES = 8
MAX_BODIES = 12


class Sighting:
    """A body in the sweep's frame."""

    def __init__(self) -> None:
        self.x = self.y = self.angle = 0.0
        self.var_x = self.var_y = self.cov_xy = 0.0
        self.first = self.last = 0  # the beams at its edges
        self.hits = 0
        self.score = 0.0  # from below 0 for a poor fit to 13 for a whole body, finely drawn and standing free
        self.clean = False  # mostly in view, and nothing speaks against it
        self.distinct = False  # also unlike a piece of something larger


class Shape:
    def __init__(self, reach: float, least_width: float, top_speed: float, agility: float) -> None:
        self.reach = reach  # of a circle round the centre that holds the body
        self.least_width = least_width
        self.top_speed = top_speed
        self.agility = agility  # spectral density of its acceleration, m²/s³
        self.least_travel = 0.03  # before it counts as moving
        self.commonness = 1.0  # of furniture that looks like a part of it
        self.least_change = 0.25  # of free space, likewise: see Memory.change
        # Where the other known bodies should be: x and y of each
        self.others = array("d", bytes(16 * MAX_BODIES))
        self.other_count = 0

    def fit(self, sweep: Sweep, sighting: Sighting, slack: float) -> bool:
        """Improves a sighting that may be `slack` metres out. False if there is no body there."""
        raise NotImplementedError

    def fit_run(self, sweep: Sweep, sighting: Sighting, first: int, last: int) -> bool:
        """The same, given only an unbroken run of beams."""
        raise NotImplementedError

    def window(self, sweep: Sweep, sighting: Sighting, slack: float) -> None:
        """Sets `first` and `last` to take in every beam that can meet the body."""
        ratio = (self.reach + slack) / max(geometry.norm(sighting.x, sighting.y), 1e-3)
        half = min(ratio * (1.0 + 0.6 * ratio * ratio), 1.6) / sweep.step + 1.0
        middle = sweep.beam_at(sighting.x, sighting.y)
        first, last = int(middle - half + 1.0), int(middle + half)
        sighting.first, sighting.last = max(first, 0), min(last, sweep.count - 1)


class Outline(Shape):
    """A rigid body: a rectangle with rounded corners, which may be all corner."""

    def __init__(self, length: float, width: float, corner: float, tolerance: float) -> None:
        self._core_x = 0.5 * length - corner  # the body is this rectangle, grown by the corner's radius
        self._core_y = 0.5 * width - corner
        self._corner = corner
        self._tolerance = tolerance  # how far the real outline may be from this one
        self._round = self._core_x + self._core_y < 1e-6
        self._solver = Solver()
        self._turned = Sighting()
        self._flaws = 0.0  # of the newest fit
        self._cos, self._sin = 1.0, 0.0
        self._normal_x = self._normal_y = 0.0
        Shape.__init__(self, geometry.norm(self._core_x, self._core_y) + corner, min(length, width), 0.7, 2e-5)
        if not self._round:
            self.least_travel = 0.08  # a flat side lets a fit slide
            self.commonness = 2.0

    def fit_run(self, sweep: Sweep, sighting: Sighting, first: int, last: int) -> bool:
        x = y = 0.0
        for i in range(first, last + 1):
            x += sweep.ranges[i] * sweep.cos[i]
            y += sweep.ranges[i] * sweep.sin[i]
        scale = 1.0 / (last - first + 1) + 0.4 * self.least_width / geometry.norm(x, y)
        x, y = scale * x, scale * y
        best_angle, best_score = 0.0, -1e9
        if not self._round:
            for i in range(6):
                sighting.x, sighting.y, sighting.angle = x, y, 0.5236 * i
                if self._settle(sweep, sighting, 0.6 * self.reach) and sighting.score > best_score:
                    best_angle, best_score = 0.5236 * i, sighting.score
        sighting.x, sighting.y, sighting.angle = x, y, best_angle
        return self.fit(sweep, sighting, 0.6 * self.reach)

    def fit(self, sweep: Sweep, sighting: Sighting, slack: float) -> bool:
        found = self._settle(sweep, sighting, slack)
        if found and not self._round and self._flaws > 0.3:
            # Its length may have been taken for its width.
            turned = self._turned
            turned.x, turned.y, turned.angle = sighting.x, sighting.y, sighting.angle + 1.5708
            if self._settle(sweep, turned, 0.3 * self.reach) and turned.score > sighting.score + 0.3:
                sighting.x, sighting.y, sighting.angle = turned.x, turned.y, turned.angle
                return self._settle(sweep, sighting, 0.0)
        return found

    def _settle(self, sweep: Sweep, sighting: Sighting, slack: float) -> bool:
        solver = self._solver
        least_slack = 2.0 * (sweep.noise + self._tolerance)
        for _ in range(MAX_PASSES):
            self._turn_to(sighting.angle)
            self.window(sweep, sighting, slack)
            solver.clear()
            self._add_hits(sweep, sighting, slack)
            if sighting.hits == 0:
                return False
            self._add_edge(sweep, sighting, sighting.first, -1)
            self._add_edge(sweep, sighting, sighting.last, 1)
            # Damping, for what the beams leave open
            solver.add(1.0, 0.0, 0.0, 0.0, 50.0)
            solver.add(0.0, 1.0, 0.0, 0.0, 50.0)
            solver.add(0.0, 0.0, 1.0, 0.0, 10.0)
            if not solver.solve():
                return False
            step = geometry.norm(solver.step_x, solver.step_y) + self.reach * math.fabs(solver.step_a)
            share = min(1.0, 0.5 * self.reach / (step + 1e-9))
            sighting.x += share * solver.step_x
            sighting.y += share * solver.step_y
            sighting.angle += share * solver.step_a
            if step < 0.5 * least_slack and slack <= 1.5 * least_slack:
                break
            slack = min(slack, max(0.3 * slack, step))
        sighting.var_x, sighting.var_y, sighting.cov_xy = solver.var_x, solver.var_y, solver.cov_xy
        self._turn_to(sighting.angle)
        self._judge(sweep, sighting)
        return sighting.hits > 0

    def _turn_to(self, angle: float) -> None:
        if not self._round:
            self._cos, self._sin = math.cos(angle), math.sin(angle)

    def _height(self, x: float, y: float) -> float:
        """Of a point above the surface, given its place from the centre. Also sets the surface's normal."""
        if self._round:
            distance = math.sqrt(x * x + y * y) + 1e-9
            self._normal_x, self._normal_y = x / distance, y / distance
            return distance - self._corner
        along, across = self._cos * x + self._sin * y, self._cos * y - self._sin * x
        end, side = math.fabs(along) - self._core_x, math.fabs(across) - self._core_y
        if end > 0.0 and side > 0.0:
            distance = math.sqrt(end * end + side * side)
            end, side = end / distance, side / distance
        elif end > side:
            distance, end, side = end, 1.0, 0.0
        else:
            distance, end, side = side, 0.0, 1.0
        end, side = -end if along < 0.0 else end, -side if across < 0.0 else side
        self._normal_x, self._normal_y = (
            self._cos * end - self._sin * side,
            self._sin * end + self._cos * side,
        )
        return distance - self._corner

    def _half_width(self, x: float, y: float) -> float:
        """Of the body's shadow on this unit vector."""
        along, across = self._cos * x + self._sin * y, self._cos * y - self._sin * x
        return self._corner + self._core_x * math.fabs(along) + self._core_y * math.fabs(across)

    def _add_hits(self, sweep: Sweep, sighting: Sighting, slack: float) -> None:
        noise = sweep.noise * sweep.noise
        floor = 0.15 * noise + self._tolerance * self._tolerance
        loose = 0.25 * slack * slack
        gate = 3.5 * sweep.noise + 2.0 * self._tolerance + slack
        first, last = sighting.first, sighting.last
        hits = 0
        for i in range(first, last + 1):
            x, y = sweep.ranges[i] * sweep.cos[i] - sighting.x, sweep.ranges[i] * sweep.sin[i] - sighting.y
            height = self._height(x, y)
            facing = -self._normal_x * sweep.cos[i] - self._normal_y * sweep.sin[i]
            if math.fabs(height) > gate or sweep.owners[i] or sweep.ranges[i] == UNKNOWN:
                continue
            if facing < -0.3 - slack / self.reach:
                continue
            # Noise lies along the beam, so a glancing hit places the surface best.
            variance = floor + noise * facing * facing
            weight = 1.0 / (variance * (1.0 + 0.15 * height * height / (variance + loose)))
            lever = 0.0 if self._round else x * self._normal_y - y * self._normal_x
            self._solver.add(self._normal_x, self._normal_y, lever, height, weight)
            if hits == 0:
                sighting.first = i
            sighting.last = i
            hits += 1
        sighting.hits = hits

    def _add_edge(self, sweep: Sweep, sighting: Sighting, hit: int, side: int) -> None:
        """If the next beam on this side passes the body, its edge lies between the two."""
        miss = hit + side
        distance = geometry.norm(sighting.x, sighting.y)
        if miss < 0 or miss >= sweep.count or sweep.ranges[miss] < distance + self.reach - 0.8 * self._corner:
            return
        out_x = -0.5 * side * (sweep.sin[hit] + sweep.sin[miss])
        out_y = 0.5 * side * (sweep.cos[hit] + sweep.cos[miss])
        overhang = out_x * sighting.x + out_y * sighting.y + self._half_width(out_x, out_y)
        spacing = distance * sweep.step
        along, across = self._cos * out_x + self._sin * out_y, self._cos * out_y - self._sin * out_x
        lever = (self._core_x if along > 0.0 else -self._core_x) * across
        lever -= (self._core_y if across > 0.0 else -self._core_y) * along
        spread = 0.5 * spacing + 2.0 * self._tolerance + 0.002
        self._solver.add(out_x, out_y, lever, -overhang, 1.0 / (spread * spread + overhang * overhang))

    def _judge(self, sweep: Sweep, sighting: Sighting) -> None:
        self.window(sweep, sighting, 0.0)
        distance = geometry.norm(sighting.x, sighting.y)
        spacing = distance * sweep.step
        variance = sweep.noise * sweep.noise + self._tolerance * self._tolerance
        gate = 3.5 * math.sqrt(variance)
        rim = 0.4 * spacing + 0.1 * self.reach + self._tolerance  # where a beam may give a mixed pixel
        first, last = sighting.first, sighting.last
        hits = against = 0
        misfit = 0.0
        for i in range(first, last + 1):
            cos, sin = sweep.cos[i], sweep.sin[i]
            height = self._height(sweep.ranges[i] * cos - sighting.x, sweep.ranges[i] * sin - sighting.y)
            facing = -self._normal_x * cos - self._normal_y * sin
            if sweep.ranges[i] == UNKNOWN:
                continue
            if math.fabs(height) < gate and facing > -0.3 and not sweep.owners[i]:
                if hits == 0:
                    sighting.first = i
                sighting.last = i
                hits += 1
                misfit += height * height
                continue
            depth = self._half_width(-sin, cos) - math.fabs(cos * sighting.y - sin * sighting.x)
            if depth > rim and (facing < 0.0 or height < 0.1):
                against += 1  # it went through, or stopped too close in front to be something else
        sighting.hits = hits
        if hits == 0:
            return
        expected = self.least_width / max(spacing, 1e-6)
        worth = min(1.0, 10.0 / expected)  # of one beam: up close, many say the same thing
        self._flaws = flaws = worth * (2.5 * against + 0.6 * max(misfit / variance - hits - 1.0, 0.0))
        edges = self._edge_score(sweep, sighting, sighting.first, -1, rim)
        edges += self._edge_score(sweep, sighting, sighting.last, 1, rim)
        sighting.score = min(worth * (hits - 1), 10.0) + edges - flaws - 0.05 * misfit / (variance * hits)
        sighting.clean = hits >= max(2.0, 0.7 * expected - 1.0) and flaws < 0.2 * worth * hits + 0.3 and edges >= 0.0
        sighting.distinct = sighting.clean and (self._round or edges > 2.0)

    def _edge_score(self, sweep: Sweep, sighting: Sighting, hit: int, side: int, rim: float) -> float:
        """For it if the first beam clear of the outline goes well past; against it if the surface goes on."""
        for i in range(1, 6):
            beam = hit + side * i
            if beam < 0 or beam >= sweep.count:
                break
            cos, sin, reading = sweep.cos[beam], sweep.sin[beam], sweep.ranges[beam]
            if self._half_width(-sin, cos) - math.fabs(cos * sighting.y - sin * sighting.x) < -0.3 * rim:
                beyond = reading - cos * sighting.x - sin * sighting.y
                if beyond > 0.5 * self.reach:
                    return 1.5
                return -1.0 if beyond > -1.5 * self.reach and reading != UNKNOWN else 0.0
        return 0.0


class Legs(Shape):
    """A person: one or two narrow runs of beams, with the centre between them."""

    def __init__(self, radius: float) -> None:
        Shape.__init__(self, radius + 0.2, 0.05, 2.5, 0.5)
        self.least_travel = 1.1 * self.reach
        self.least_change = 0.9

    def fit_run(self, sweep: Sweep, sighting: Sighting, first: int, last: int) -> bool:
        middle = (first + last) // 2
        sighting.x = sweep.ranges[middle] * sweep.cos[middle]
        sighting.y = sweep.ranges[middle] * sweep.sin[middle]
        return self.fit(sweep, sighting, 0.2)

    def fit(self, sweep: Sweep, sighting: Sighting, slack: float) -> bool:
        if not self._gather(sweep, sighting, slack) or not self._gather(sweep, sighting, 0.0):
            return False
        sighting.var_x = sighting.var_y = 0.005
        sighting.cov_xy = 0.0
        # A piece of wall between two shadows is as narrow as a leg, but does not stand in front of its neighbours.
        first, last = sighting.first, sighting.last
        edges = 0
        if first > 0 and not UNKNOWN < sweep.ranges[first - 1] < sweep.ranges[first]:
            edges += 1
        if last + 1 < sweep.count and not UNKNOWN < sweep.ranges[last + 1] < sweep.ranges[last]:
            edges += 1
        sighting.score = 2.0 + 1.5 * edges + min(sighting.hits, 6)
        sighting.clean = sighting.distinct = sighting.hits >= 3 and edges == 2
        return True

    def _gather(self, sweep: Sweep, sighting: Sighting, slack: float) -> bool:
        self.window(sweep, sighting, slack + self.reach)
        first, end = sighting.first, sighting.last
        sum_x = sum_y = total = 0.0
        sighting.hits = 0
        while first <= end:
            last = sweep.end_of_run(first, 0.1)
            middle = (first + last) // 2
            if UNKNOWN < sweep.ranges[middle] < CLEAR and last > first and not sweep.owners[middle]:
                width = sweep.width(first, last)
                distance = sweep.ranges[middle] + 0.3 * width
                x, y = distance * sweep.cos[middle], distance * sweep.sin[middle]
                away = geometry.norm(x - sighting.x, y - sighting.y)
                if away < self.reach + slack and width < 1.5 * self.reach and self._nearest_other(x, y) > away:
                    weight = min(width, 0.1) + 0.01
                    sum_x += weight * x
                    sum_y += weight * y
                    total += weight
                    if sighting.hits == 0:
                        sighting.first = first
                    sighting.last = last
                    sighting.hits += last - first + 1
            first = last + 1
        if sighting.hits:
            sighting.x, sighting.y = sum_x / total, sum_y / total
        return sighting.hits > 0

    def _nearest_other(self, x: float, y: float) -> float:
        nearest = 1e9
        for k in range(self.other_count):
            nearest = min(nearest, geometry.norm(x - self.others[2 * k], y - self.others[2 * k + 1]))
        return nearest


def shape_of(settings: Settings) -> Shape:
    box, radius = target_box(settings), settings.target_radius
    if settings.target_shape == "person":
        return Legs(radius)
    if box is None:
        return Outline(2.0 * radius, 2.0 * radius, radius, 0.002)
    if settings.target_shape == "pioneer":  # only roughly a box
        return Outline(box[0], box[1], 0.02, 0.01)
    return Outline(box[0], box[1], 0.005, 0.004)
