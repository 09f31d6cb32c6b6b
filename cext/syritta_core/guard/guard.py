"""Turns what a law wants into what the wheels get, and ends the run at the first fault."""

import math

from syritta_core import geometry
from syritta_core.constants import CLEAR_PATH, DEGREE, NEAR_OBSTACLE
from syritta_core.guard.braking import Braking
from syritta_core.guard.envelope import Envelope
from syritta_core.models import RobotModel
from syritta_core.motion import Motion
from syritta_core.outcomes import (
    BLIND,
    BUMPER,
    DISTANCE_LIMIT,
    LOW_BATTERY,
    MOTORS_OFF,
    NO_TARGET,
    NOT_FINITE,
    OBSTACLE,
    OUT_OF_RANGE,
    RUNNING,
    SCAN_STALE,
    STALL,
    STATUS_STALE,
    STOP_BUTTON,
    TARGET_LOST,
    TIME_LIMIT,
    WRONG_SPEED,
)
from syritta_core.readings import Status
from syritta_core.settings import Settings

# Microseconds since the measurement, which is already 0.11 s old when a scan arrives.
STATUS_EXPIRY = 450_000
SCAN_EXPIRY = 600_000
TARGET_EXPIRY = 1_100_000
COMMAND_EXPIRY = 750_000

SPEED_TOLERANCE = 0.06
TURN_TOLERANCE = 15 * DEGREE
# How many in a row make a fault.
WRONG_REPORTS = 2
LOW_REPORTS = 20  # the voltage sags as the wheels start
BLIND_SCANS = 3
CLAMPED_TICKS = 10

BLIND_SHARE = 0.5
BISECTIONS = 6


class Guard:
    def __init__(self, settings: Settings, model: RobotModel, may_reverse: bool) -> None:
        self.braking = Braking(settings, model)
        self.max_speed = settings.max_speed
        self.min_speed = -settings.max_speed if may_reverse else 0.0
        self.max_turn_rate = settings.max_turn_rate_deg * DEGREE
        self.min_battery = settings.min_battery
        self.wait_limit = int(settings.wait_limit * 1e6)
        self.time_limit = int(settings.time_limit * 1e6)
        self.distance_limit = settings.distance_limit
        delay = settings.command_delay
        self.speeds = Envelope(min(settings.acceleration, settings.deceleration), SPEED_TOLERANCE, delay)
        self.turn_rates = Envelope(settings.turn_acceleration_deg * DEGREE, TURN_TOLERANCE, delay)

        self.outcome = RUNNING
        self.speed = self.turn_rate = self.wanted_speed = self.wanted_turn_rate = 0.0
        self.speed_mm = self.turn_deg = 0
        self.awake = self.reported = self.scanned = self.driving = self.restrained = False
        self.wake_time = self.status_time = self.scan_time = self.drive_time = self.command_time = 0
        self.wrong_reports = self.blind_scans = self.clamped_ticks = 0
        self.low_reports = LOW_REPORTS - 1  # but a battery that is low at rest is refused at once
        self.x = self.y = self.distance = 0.0

    def halt(self, outcome: int) -> None:
        """The first cause stands, and nothing undoes it."""
        if self.outcome == RUNNING:
            self.outcome = outcome
        self._allow(0.0, 0.0)

    def on_status(self, status: Status) -> None:
        reports = 1e-5 * (status.time - self.status_time) if self.reported else 1.0
        if self.reported:
            self.distance += geometry.norm(status.x - self.x, status.y - self.y)
        self.reported = True
        self.status_time = status.time
        self.x = status.x
        self.y = status.y
        speed_fits = self.speeds.holds(status.speed, reports)
        turn_fits = self.turn_rates.holds(status.turn_rate, reports)
        self.wrong_reports = 0 if speed_fits and turn_fits else self.wrong_reports + 1
        self.low_reports = 0 if status.battery >= self.min_battery else self.low_reports + 1
        if status.stop_button:
            self.halt(STOP_BUTTON)
        elif status.bumped:
            self.halt(BUMPER)
        elif status.stalled:
            self.halt(STALL)
        elif not status.motors_on:
            self.halt(MOTORS_OFF)
        elif self.wrong_reports >= WRONG_REPORTS:
            self.halt(WRONG_SPEED)
        elif self.low_reports >= LOW_REPORTS:
            self.halt(LOW_BATTERY)
        elif not self.distance <= self.distance_limit:
            self.halt(DISTANCE_LIMIT)

    def on_scan(self, time: int, blind_ahead: float) -> None:
        self.scanned = True
        self.scan_time = time
        self.blind_scans = self.blind_scans + 1 if blind_ahead > BLIND_SHARE else 0
        if self.driving and self.blind_scans >= BLIND_SCANS:
            self.halt(BLIND)

    def on_command(self, now: int, speed: float, turn_rate: float, clamped: bool) -> None:
        """Takes a law's wish, which stands until the next tick."""
        if not self.driving:
            self.driving = True
            self.drive_time = now
        self.command_time = now
        self.clamped_ticks = self.clamped_ticks + 1 if clamped else 0
        if not (math.isfinite(speed) and math.isfinite(turn_rate)):
            self.halt(NOT_FINITE)
        elif self.clamped_ticks > CLAMPED_TICKS:
            self.halt(OUT_OF_RANGE)
        else:
            self.wanted_speed = geometry.clamp(speed, self.min_speed, self.max_speed)
            self.wanted_turn_rate = geometry.clamp(turn_rate, -self.max_turn_rate, self.max_turn_rate)

    def check_clock(self, now: int, needs_scans: bool, target_time: int) -> None:
        if not self.awake:
            self.awake = True
            self.wake_time = now
        if now - (self.status_time if self.reported else self.wake_time) > STATUS_EXPIRY:
            self.halt(STATUS_STALE)
        elif needs_scans and now - (self.scan_time if self.scanned else self.wake_time) > SCAN_EXPIRY:
            self.halt(SCAN_STALE)
        elif not self.driving:
            if now - self.wake_time > self.wait_limit:
                self.halt(NO_TARGET)
        elif needs_scans and now - target_time > TARGET_EXPIRY:
            self.halt(TARGET_LOST)
        elif now - self.drive_time > self.time_limit:
            self.halt(TIME_LIMIT)
        elif now - self.command_time > COMMAND_EXPIRY:
            self.wanted_speed = self.wanted_turn_rate = 0.0

    def limit(self, robot: Motion) -> None:
        """Passes as much of the wish as leaves room to stop, from where `robot` will be when it acts."""
        speed = self.wanted_speed
        turn_rate = self.wanted_turn_rate
        self.restrained = False
        if self.outcome != RUNNING or (speed == 0.0 and turn_rate == 0.0):
            self._allow(0.0, 0.0)
            return
        hindrance = self.braking.hindrance(robot, speed, turn_rate)
        self.restrained = hindrance != CLEAR_PATH
        if hindrance == CLEAR_PATH:
            self._allow(speed, turn_rate)
        elif hindrance == NEAR_OBSTACLE:
            self.halt(OBSTACLE)
        elif self.braking.hindrance(robot, 0.0, turn_rate) != CLEAR_PATH:
            self._allow(0.0, 0.0)
        else:
            allowed = 0.0
            for _ in range(BISECTIONS):
                speed *= 0.5
                if self.braking.hindrance(robot, allowed + speed, turn_rate) == CLEAR_PATH:
                    allowed += speed
            self._allow(allowed, turn_rate)

    def _allow(self, speed: float, turn_rate: float) -> None:
        self.speed = speed
        self.turn_rate = turn_rate
        self.speed_mm = self._whole(1000.0 * speed, 1000.0 * self.max_speed)
        self.turn_deg = self._whole(turn_rate / DEGREE, self.max_turn_rate / DEGREE)
        self.speeds.command(speed)
        self.turn_rates.command(turn_rate)

    def _whole(self, value: float, most: float) -> int:
        """Rounds for the wire, but never past the limit."""
        size = math.floor(min(math.fabs(value) + 0.5, most + 1e-3))
        return int(math.copysign(size, value))
