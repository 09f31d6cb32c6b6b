"""A board's `time`. Its counter wraps 8 s after a reset, and each look at it takes LOOK_US."""

import os

from machine import bench

PERIOD = 1 << 30
LOOK_US = int(os.getenv("LOOK_US") or 0)


def ticks_us():
    bench.now += LOOK_US
    return (bench.now - 8_000_000) % PERIOD


def ticks_diff(later, earlier):
    return (later - earlier + PERIOD // 2) % PERIOD - PERIOD // 2


def sleep_us(duration):
    bench.sleep(duration)


def sleep_ms(duration):
    bench.sleep(1000 * duration)
