"""The commands lately sent, each with the time at which it acts."""

from array import array

from syritta_core.motion import Motion

CAPACITY = 64  # more than can be sent between a report's measurement and the next command's effect


class Pending:
    def __init__(self) -> None:
        self.times = array("q", bytes(8 * CAPACITY))
        self.speeds = array("d", bytes(8 * CAPACITY))
        self.turn_rates = array("d", bytes(8 * CAPACITY))
        self.newest = 0

    def add(self, time: int, speed: float, turn_rate: float) -> None:
        self.newest = (self.newest + 1) % CAPACITY
        self.times[self.newest] = time
        self.speeds[self.newest] = speed
        self.turn_rates[self.newest] = turn_rate

    def carry(self, robot: Motion, time: int, until: int) -> None:
        """Moves a robot from where it was at `time` through the commands that act before `until`."""
        waiting = 0
        while waiting < CAPACITY - 1 and self.times[(self.newest + CAPACITY - waiting) % CAPACITY] > time:
            waiting += 1
        for back in range(waiting, -1, -1):
            slot = (self.newest + CAPACITY - back) % CAPACITY
            end = min(self.times[(slot + 1) % CAPACITY], until) if back else until
            robot.command(self.speeds[slot], self.turn_rates[slot])
            if end > time:
                robot.advance(1e-6 * (end - time))
                time = end
