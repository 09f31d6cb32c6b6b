"""Frames on absolute deadlines, with a count of those that were missed."""

import time
from collections.abc import Callable, Iterator


def frames(
    rate: float,
    clock: Callable[[], float] = time.perf_counter,
    sleep: Callable[[float], None] = time.sleep,
) -> Iterator[tuple[float, int]]:
    """Gives each frame's time since the first, and how many frames were dropped just before it."""
    start, due = clock(), 0
    while True:
        sleep(max(start + due / rate - clock(), 0))
        now = clock() - start
        slot = max(int(now * rate), due)
        yield now, slot - due
        due = slot + 1
