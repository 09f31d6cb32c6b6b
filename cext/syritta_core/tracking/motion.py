"""A Kalman filter for a body that keeps its speed and turn rate, until it is seen not to."""

import math
from array import array

from syritta_core import geometry

# The state
X = 0
Y = 1
VX = 2
VY = 3
TURN = 4
SIZE = 5

TURN_SPREAD = 0.06  # rad/s, before there is evidence
TURN_MEMORY = 20.0  # s
CALMING_TIME = 1.0  # s
MAX_SPEED_JUMP = 0.3


class Motion:
    def __init__(self, agility: float) -> None:
        self.x = self.y = self.vx = self.vy = self.turn_rate = 0.0
        self._agility = agility
        self._covariance = array("d", bytes(8 * SIZE * SIZE))
        self._column = array("d", bytes(8 * SIZE))
        self.start(0.0, 0.0, 0.0)

    def start(self, x: float, y: float, speed_spread: float) -> None:
        self.x, self.y = x, y
        self.vx = self.vy = self.turn_rate = 0.0
        self._unrest = 0.0  # agility on top of the usual, after a manoeuvre
        self._jitter = 0.0  # variance of the jumps that wrong time stamps or poses cause
        self._trend_x = self._trend_y = self._last_miss_x = self._last_miss_y = 0.0
        for i in range(SIZE * SIZE):
            self._covariance[i] = 0.0
        self._add(X, X, 0.01)
        self._add(Y, Y, 0.01)
        self._add(VX, VX, speed_spread * speed_spread)
        self._add(VY, VY, speed_spread * speed_spread)
        self._add(TURN, TURN, TURN_SPREAD * TURN_SPREAD)

    def spread(self) -> float:
        """The root mean square error of the position."""
        return math.sqrt(max(self._covariance[X * SIZE + X] + self._covariance[Y * SIZE + Y], 0.0))

    def predict(self, span: float) -> None:
        turn = self.turn_rate * span
        self._couple(X, VX, span)
        self._couple(Y, VY, span)
        self._couple(X, TURN, -0.5 * span * span * self.vy)
        self._couple(Y, TURN, 0.5 * span * span * self.vx)
        self._couple(VX, TURN, -span * self.vy)
        self._couple(VY, TURN, span * self.vx)
        self._couple(TURN, TURN, -span / (TURN_MEMORY + span))
        self.x += span * (self.vx - 0.5 * turn * self.vy)
        self.y += span * (self.vy + 0.5 * turn * self.vx)
        scale = 1.0 / (1.0 + 0.25 * turn * turn)
        cos, sin = scale * (1.0 - 0.25 * turn * turn), scale * turn
        self.vx, self.vy = cos * self.vx - sin * self.vy, sin * self.vx + cos * self.vy
        self.turn_rate *= TURN_MEMORY / (TURN_MEMORY + span)
        noise = (self._agility + self._unrest) * span
        for axis in range(2):
            self._add(X + axis, X + axis, noise * span * span / 3.0 + self._jitter)
            self._add(X + axis, VX + axis, 0.5 * noise * span)
            self._add(VX + axis, VX + axis, noise)
        self._add(TURN, TURN, (2.0 * TURN_SPREAD * TURN_SPREAD / TURN_MEMORY + 500.0 * self._unrest) * span)
        self._unrest *= CALMING_TIME / (CALMING_TIME + span)

    def shake(self, x: float, y: float) -> None:
        """The frame may have slipped by about this vector, one way or the other."""
        self._add(X, X, x * x)
        self._add(X, Y, x * y)
        self._add(Y, Y, y * y)

    def update(self, x: float, y: float, var_x: float, cov_xy: float, var_y: float, span: float) -> None:
        """Takes in a measured position, `span` seconds after the last."""
        miss_x, miss_y = x - self.x, y - self.y
        total_x = var_x + self._covariance[X * SIZE + X]
        total_xy = cov_xy + self._covariance[X * SIZE + Y]
        total_y = var_y + self._covariance[Y * SIZE + Y]
        slope = total_xy / total_x
        white_x = miss_x / math.sqrt(total_x)
        white_y = (miss_y - slope * miss_x) / math.sqrt(max(total_y - slope * total_xy, 1e-9))
        self._trend_x = 0.7 * self._trend_x + white_x
        self._trend_y = 0.7 * self._trend_y + white_y
        self._jitter *= 0.9
        if white_x * white_x + white_y * white_y > 16.0:
            if miss_x * self._last_miss_x + miss_y * self._last_miss_y < -1e-4:
                self._jitter = max(self._jitter, 0.25 * (miss_x * miss_x + miss_y * miss_y))
            self._allow_manoeuvre(miss_x, miss_y, span)
        elif self._trend_x * self._trend_x + self._trend_y * self._trend_y > 24.0:
            self._allow_manoeuvre(miss_x, miss_y, 3.0 * span)
        self._last_miss_x, self._last_miss_y = miss_x, miss_y
        slope = cov_xy / var_x
        self._measure(1.0, 0.0, x, var_x)
        self._measure(-slope, 1.0, y - slope * x, max(var_y - slope * cov_xy, 1e-8))
        self.turn_rate = geometry.clamp(self.turn_rate, -1.5, 1.5)

    def _allow_manoeuvre(self, miss_x: float, miss_y: float, span: float) -> None:
        """As if the velocity had jumped about `span` seconds ago, by enough to explain the miss."""
        miss = geometry.norm(miss_x, miss_y) + 1e-9
        rate = min(1.0 / max(span, 0.05), MAX_SPEED_JUMP / miss)
        for row in range(2):
            for column in range(2):
                size = (miss_y if row else miss_x) * (miss_y if column else miss_x)
                if row == column:
                    size += 0.1 * miss * miss
                self._covariance[(X + row) * SIZE + X + column] += size
                self._covariance[(VX + row) * SIZE + VX + column] += 1.3 * rate * rate * size
                self._add(X + row, VX + column, rate * size)
        self._unrest = min(2.0 * self._unrest + 5e-4, 0.01)
        self._trend_x = self._trend_y = 0.0

    def _measure(self, by_x: float, by_y: float, value: float, variance: float) -> None:
        for i in range(SIZE):
            self._column[i] = by_x * self._covariance[i * SIZE + X] + by_y * self._covariance[i * SIZE + Y]
        weight = 1.0 / (variance + max(by_x * self._column[X] + by_y * self._column[Y], 0.0))
        gain = weight * (value - by_x * self.x - by_y * self.y)
        self.x += gain * self._column[X]
        self.y += gain * self._column[Y]
        self.vx += gain * self._column[VX]
        self.vy += gain * self._column[VY]
        self.turn_rate += gain * self._column[TURN]
        for i in range(SIZE):
            for j in range(SIZE):
                self._covariance[i * SIZE + j] -= weight * (self._column[i] * self._column[j])

    def _couple(self, changed: int, source: int, factor: float) -> None:
        """The covariance after state[changed] += factor * state[source]."""
        for i in range(SIZE):
            self._covariance[changed * SIZE + i] += factor * self._covariance[source * SIZE + i]
        for i in range(SIZE):
            self._covariance[i * SIZE + changed] += factor * self._covariance[i * SIZE + source]

    def _add(self, row: int, column: int, amount: float) -> None:
        self._covariance[row * SIZE + column] += amount
        if row != column:
            self._covariance[column * SIZE + row] += amount
