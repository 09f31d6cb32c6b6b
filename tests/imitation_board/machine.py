"""A board's `machine` for the unix port, wired to tests/boards.py. Time passes only while the board sleeps."""

import binascii
import json
import os
import sys

LINE_OF_UART = {1: 0, 2: 1}


class Bench:
    def __init__(self):
        descriptor = os.getenv("BENCH")
        self.channel = descriptor and open(int(descriptor), "r+b")  # noqa: SIM115
        self.now = self.news_at = 0
        self.received = [b"", b""]
        self.pressed = False
        self.bites_at = None

    def tell(self, *action):
        if self.channel:
            self.channel.write(json.dumps((self.now,) + action) + "\n")  # noqa: RUF005
            self.news_at, self.pressed, fate, *arrivals = json.loads(self.channel.readline())
            for line, text in enumerate(arrivals):
                self.received[line] += binascii.unhexlify(text)
            if fate == "ctrl-c":
                raise KeyboardInterrupt
            if fate == "hang":
                self.now = self.bites_at
                reset()

    def sleep(self, duration):
        self.now += duration
        if self.bites_at and self.now >= self.bites_at:
            reset()
        if self.now >= self.news_at:
            self.tell("look")


bench = Bench()


class UART:
    def __init__(self, number, baudrate, rxbuf, timeout, tx=None, rx=None):
        if number not in LINE_OF_UART:
            raise ValueError(f"UART({number}) doesn't exist")
        self._line = LINE_OF_UART[number]
        self.init(baudrate)

    def init(self, baudrate, **_):
        bench.tell("set_baud", self._line, baudrate)

    def any(self):
        return len(bench.received[self._line])

    def read(self, count):
        waiting = bench.received[self._line]
        bench.received[self._line] = waiting[count:]
        return waiting[:count]

    def write(self, data):
        bench.tell("write", self._line, binascii.hexlify(data).decode())


class Pin:
    IN = PULL_UP = 1

    def __init__(self, name, mode=None, pull=None):
        pass

    def value(self):
        return not bench.pressed


class WDT:
    def __init__(self, timeout):
        self._timeout = 1000 * timeout
        self.feed()

    def feed(self):
        bench.bites_at = bench.now + self._timeout


def reset():
    """The bench ends this process instead of answering."""
    if bench.channel:
        bench.tell("reset")
    sys.exit()
