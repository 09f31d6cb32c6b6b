"""Finding whole, intact packets in a noisy stream of bytes."""

# A shorter packet could turn up by chance inside another one's body.
CONVINCING_SIZE = 16


def unsigned16(buffer: bytearray, at: int) -> int:
    """Both protocols send 16-bit numbers low byte first."""
    return buffer[at] + 256 * buffer[at + 1]


def signed16(buffer: bytearray, at: int) -> int:
    return (unsigned16(buffer, at) ^ 0x8000) - 0x8000


class Framer:
    """`push` bytes, then call `next` until it is false. A packet is a head, a body and two check bytes.

    After each true `next`, the body is `buffer[body : body + length]`. A subclass knows the protocol.
    """

    def __init__(self, head: int, largest: int) -> None:
        self.buffer = bytearray(2 * largest)
        self.head = head
        self.body = 0
        self.length = 0
        self.packets = 0
        self.corrupt = 0
        self.clear()

    def clear(self) -> None:
        self._data = b""
        self._taken = 0
        self._start = 0
        self._end = 0
        self._searched = 0

    def size_at(self, at: int, available: int) -> int:
        """The size that a head here claims: 0 if there is none, more than `available` if it is cut off."""
        raise NotImplementedError

    def intact(self, at: int, size: int) -> bool:
        raise NotImplementedError

    def push(self, data: bytes) -> None:
        self._data = data
        self._taken = 0

    def next(self) -> bool:
        while self._start < self._end or self._refill():
            available = self._end - self._start
            size = self.size_at(self._start, available)
            if size > available:
                if self._refill():
                    continue
                if not self._overtaken():
                    return False
            elif size and self.intact(self._start, size):
                self.body = self._start + self.head
                self.length = size - self.head - 2
                self._start += size
                self.packets += 1
                return True
            if size:
                self.corrupt += 1
            self._start += 1  # a true head may lie anywhere inside a false packet
        return False

    def waiting(self) -> int:
        """How many bytes have come after the current packet."""
        return self._end - self._start + len(self._data) - self._taken

    def packet(self) -> bytes:
        """A copy of the current body."""
        return bytes(self.buffer[self.body : self.body + self.length])

    def _refill(self) -> bool:
        data, buffer, taken = self._data, self.buffer, self._taken
        if taken == len(data):
            return False
        start = self._start
        kept = self._end - start
        if start:
            for i in range(kept):
                buffer[i] = buffer[start + i]
        count = min(len(data) - taken, len(buffer) - kept)
        for i in range(count):
            buffer[kept + i] = data[taken + i]
        self._taken += count
        self._searched = max(0, self._searched - start)
        self._start = 0
        self._end = kept + count
        return True

    def _overtaken(self) -> bool:
        """Whether a good packet lies inside the unfinished one.

        Waiting out a corrupted length instead would hold back half a second of reports, and end the run.
        """
        settled = True
        for at in range(max(self._searched, self._start + 1), self._end - CONVINCING_SIZE + 1):
            size = self.size_at(at, self._end - at)
            if size > self._end - at:
                settled = False
            elif size >= CONVINCING_SIZE and self.intact(at, size):
                return True
            if settled:
                self._searched = at + 1
        return False
