"""The part of `machine` that the shell uses, for the unix port and the pseudo-terminals of `syritta emulate`."""

import select
import sys
import termios

SPEEDS = {9600: 13, 19200: 14, 38400: 15, 57600: 4097, 115200: 4098}  # Linux's codes
INPUT_SPEED, OUTPUT_SPEED, CHARACTERS = 4, 5, 6
VTIME, VMIN = 5, 6


class UART:
    def __init__(self, path: str, baudrate: int, rxbuf: int, timeout: int) -> None:
        self._file = open(path, "r+b")  # noqa: SIM115
        self._poll = select.poll()
        self._poll.register(self._file, select.POLLIN)
        self._capacity = rxbuf
        self.read, self.write = self._file.read, self._file.write
        termios.setraw(self._file.fileno())
        self.init(baudrate, rxbuf, timeout)

    def init(self, baudrate: int, rxbuf: int, timeout: int) -> None:
        modes = termios.tcgetattr(self._file.fileno())
        modes[INPUT_SPEED] = modes[OUTPUT_SPEED] = SPEEDS[baudrate]
        modes[CHARACTERS][VMIN] = modes[CHARACTERS][VTIME] = 0
        termios.tcsetattr(self._file.fileno(), termios.TCSANOW, modes)

    def any(self) -> int:
        return self._capacity if self._poll.poll(0) else 0


class WDT:
    """The unix port has none, which is why it is given only pseudo-terminals."""

    def __init__(self, timeout: int) -> None:
        pass

    def feed(self) -> None:
        pass


def reset() -> None:
    sys.exit()
