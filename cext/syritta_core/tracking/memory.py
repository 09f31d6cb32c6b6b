"""A few earlier sweeps, which tell what has changed in the room."""

from syritta_core import geometry
from syritta_core.constants import CLEAR, UNKNOWN
from syritta_core.tracking.shapes import Shape, Sighting
from syritta_core.tracking.sweep import Sweep, View

VIEWS = 4
PERIOD_US = 300_000
MOST_SAMPLES = 8  # of a body's beams
BACKGROUND_SAMPLES = 32


class Memory:
    def __init__(self, shape: Shape, capacity: int) -> None:
        self._shape = shape
        self._views = [View(capacity) for _ in range(VIEWS)]
        self._turn = 0
        self._time = 0
        self._was = Sighting()

    def remember(self, sweep: Sweep) -> None:
        """Each view is renewed half as often as the one before, so that they span a few seconds."""
        if self._turn and sweep.time - self._time < PERIOD_US:
            return
        self._time = sweep.time
        slot = 0
        while slot < VIEWS - 1 and not self._turn >> slot & 1:
            slot += 1
        view = self._views[slot]
        view.copy(sweep)
        self._turn = self._turn % 1024 + 1

    def novelty(self, sweep: Sweep, sighting: Sighting) -> float:
        """Towards 1 if the body stands where there was free space, towards -1 if it was there before."""
        newest = oldest = 0.0
        for k in range(VIEWS):
            view = self._views[k]
            if view.count == sweep.count:
                newest = max(newest, self._share(sweep, sighting, sweep, view, True))
                if sweep.time - view.time > PERIOD_US:
                    oldest = max(oldest, self._share(sweep, sighting, sweep, view, False))
        return newest if newest > 0.5 else -oldest

    def change(self, sweep: Sweep, sighting: Sighting, start_x: float, start_y: float, start_time: int) -> float:
        """How many beams show the body in space that was free, plus free space where it was, as a share."""
        x, y = sweep.pose.outer_x(sighting.x, sighting.y), sweep.pose.outer_y(sighting.x, sighting.y)
        was = self._was
        far = geometry.norm(x - start_x, y - start_y) > self._shape.reach
        most = 0.0
        for k in range(VIEWS):
            view = self._views[k]
            if view.count != sweep.count:
                continue
            # A faint surface comes and goes. One that was here before the body set off is not that body.
            if far and view.time <= start_time and self._share(sweep, sighting, sweep, view, False) > 0.6:
                return 0.0
            change = self._share(sweep, sighting, sweep, view, True)
            back = min(1.0, 1e-6 * (sweep.time - view.time) / (1e-6 * (sweep.time - start_time) + 1e-6))
            was_x, was_y = x + back * (start_x - x), y + back * (start_y - y)
            was.x, was.y = view.pose.inner_x(was_x, was_y), view.pose.inner_y(was_x, was_y)
            self._shape.window(sweep, was, 0.0)
            change += self._share(sweep, was, view, sweep, True)
            if change > most:
                most = max(most, change - 4.0 * self._slip(sweep, view, sighting))
        return most

    def _share(self, sweep: Sweep, body: Sighting, source: View, witness: View, free: bool) -> float:
        """Of the body's points in `source`, those that `witness` sees past (if `free`) or sees too."""
        here = source.pose
        blur = self._blur(sweep, source, witness, geometry.norm(body.x, body.y))
        margin = 4.5 * sweep.noise
        stride = 1 + max(body.last - body.first, 0) // MOST_SAMPLES
        samples = count = 0
        i = body.first + stride // 2
        while i <= body.last:
            x, y = source.ranges[i] * sweep.cos[i], source.ranges[i] * sweep.sin[i]
            i += stride
            if geometry.norm(x - body.x, y - body.y) < self._shape.reach + 0.04:
                x, y = here.outer_x(x, y), here.outer_y(x, y)
                count += witness.sees_past(x, y, margin, blur) if free else witness.shows(x, y, margin + blur)
                samples += 1
        return 1.0 * count / max(samples, 4 if free else 1)

    def _slip(self, sweep: Sweep, view: View, body: Sighting) -> float:
        """The share of the background that seems to have moved too, which means that a pose is wrong."""
        blur = self._blur(sweep, sweep, view, geometry.norm(body.x, body.y))
        if blur == 0.0:
            return 0.0
        margin = 4.5 * sweep.noise
        moved = samples = 0
        for k in range(BACKGROUND_SAMPLES):
            i = (2 * k + 1) * sweep.count // (2 * BACKGROUND_SAMPLES)
            if body.first - 2 <= i <= body.last + 2 or not UNKNOWN < sweep.ranges[i] < CLEAR:
                continue
            samples += 1
            x, y = sweep.ranges[i] * sweep.cos[i], sweep.ranges[i] * sweep.sin[i]
            moved += view.sees_past(sweep.pose.outer_x(x, y), sweep.pose.outer_y(x, y), margin, blur)
            x, y = view.ranges[i] * sweep.cos[i], view.ranges[i] * sweep.sin[i]
            x, y = view.pose.outer_x(x, y), view.pose.outer_y(x, y)
            if view.ranges[i] != UNKNOWN and sweep.sees_past(x, y, margin, blur):
                away = geometry.norm(sweep.pose.inner_x(x, y) - body.x, sweep.pose.inner_y(x, y) - body.y)
                moved += away > 3.0 * self._shape.reach
        return 1.0 * moved / max(samples, 8)

    def _blur(self, sweep: Sweep, one: View, other: View, distance: float) -> float:
        """How far apart two views may place the same point."""
        here, there = one.pose, other.pose
        if here.x == there.x and here.y == there.y and here.heading == there.heading:
            return 0.0
        return 0.01 + 2.0 * sweep.doubt_at(distance)
