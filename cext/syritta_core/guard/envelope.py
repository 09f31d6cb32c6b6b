"""The band in which a measured speed can lie, given the commands so far."""

from array import array

# Reports for which an old command may still be acting, besides the command delay.
LAG_REPORTS = 3
REPORT_PERIOD = 0.1
# A laden robot may manage only this share of the acceleration that it was set to.
SLUGGISHNESS = 0.4


class Envelope:
    def __init__(self, acceleration: float, tolerance: float, command_delay: float) -> None:
        self.step = SLUGGISHNESS * acceleration * REPORT_PERIOD
        self.tolerance = tolerance
        self.size = LAG_REPORTS + int(command_delay / REPORT_PERIOD + 0.5)
        self.lows = array("d", bytes(8 * self.size))
        self.highs = array("d", bytes(8 * self.size))
        self.slot = 0
        self.low = self.high = self.commanded = 0.0

    def command(self, value: float) -> None:
        self.commanded = value
        self.lows[self.slot] = min(self.lows[self.slot], value)
        self.highs[self.slot] = max(self.highs[self.slot], value)

    def holds(self, measured: float, reports: float) -> bool:
        """Call once for each report; `reports` counts the periods since the last."""
        self.low += self.step * reports
        self.high -= self.step * reports
        for slot in range(self.size):
            self.low = min(self.low, self.lows[slot])
            self.high = max(self.high, self.highs[slot])
        self.slot = (self.slot + 1) % self.size
        self.lows[self.slot] = self.highs[self.slot] = self.commanded
        return self.low - self.tolerance <= measured <= self.high + self.tolerance
