"""The scanner's range noise, measured from its scans, so that every tolerance can follow it."""

import math
from array import array

from syritta_core import geometry
from syritta_core.constants import CLEAR, UNKNOWN
from syritta_core.tracking.sweep import Sweep

LEAST = 0.005
MOST = 0.03
MEMORY = 200.0  # samples
MEAN_KEPT = 0.72  # the mean size of the normal samples within two standard deviations


class Noise:
    def __init__(self, capacity: int) -> None:
        self._last = array("d", bytes(8 * capacity))
        self._before_last = array("d", bytes(8 * capacity))
        self._still_scans = 0
        self._deviation = MOST
        self._samples = 0.0
        self._total = 0.0
        self._used = 0

    def measure(self, sweep: Sweep, still: bool) -> float:
        """The standard deviation, in metres."""
        self._still_scans = min(self._still_scans + 1, 3) if still else 0
        for _ in range(1 if self._samples or self._still_scans == 3 else 4):
            self._total, self._used = 0.0, 0
            if self._still_scans == 3:
                self._compare_scans(sweep)
            else:
                self._compare_beams(sweep)
            if self._used:
                share = self._used / (self._samples + self._used)
                self._deviation += share * (self._total / (MEAN_KEPT * self._used) - self._deviation)
                self._deviation = geometry.clamp(self._deviation, LEAST, MOST)
        self._samples = min(self._samples + self._used, MEMORY, 8.0 * self._used or MEMORY)
        if still:
            for i in range(sweep.count):
                self._before_last[i] = self._last[i]
                self._last[i] = sweep.ranges[i]
        return self._deviation if self._samples else LEAST

    def _compare_scans(self, sweep: Sweep) -> None:
        """Second differences in time, which a steadily moving surface does not add to."""
        for i in range(sweep.count):
            if UNKNOWN < sweep.ranges[i] < CLEAR:
                self._add(0.408 * (sweep.ranges[i] - 2.0 * self._last[i] + self._before_last[i]))

    def _compare_beams(self, sweep: Sweep) -> None:
        """Third differences along the scan, which a smooth surface does not add to. Small things would."""
        for i in range(0, sweep.count - 3, 4):
            if UNKNOWN < sweep.ranges[i] < CLEAR:
                inner = sweep.ranges[i + 2] - sweep.ranges[i + 1]
                self._add(0.224 * (sweep.ranges[i] - sweep.ranges[i + 3] + 3.0 * inner))
        if self._used < 10:
            self._used = 0

    def _add(self, sample: float) -> None:
        if math.fabs(sample) < 2.0 * self._deviation:
            self._total += math.fabs(sample)
            self._used += 1
