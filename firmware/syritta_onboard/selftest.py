"""Replaying a run that was recorded on the researcher's computer, to see that this machine's core agrees.

This module also runs under MicroPython, so the recording is read a line at a time. Its first line holds the
settings, and the others are records of a run log.
"""

import binascii
import json

from syritta_core.job import Job
from syritta_core.session import Session
from syritta_core.settings import Settings
from syritta_onboard.release import SCAN_BEAMS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# How far a tick's command may lie from the recorded one, in mm/s and deg/s. Another machine's last digit can
# tip a rounding, and now and then a threshold, which moves a stop or a start to the next tick.
SPEED_TOLERANCE = 3
TURN_TOLERANCE = 1
SHARE_WITHIN_TOLERANCE = 0.9


class SelfTest:
    def __init__(self, path: str, controller: object) -> None:
        self.recorded_writes = self.writes = self.same_writes = 0
        self.ticks = self.ticks_astray = self.speed_difference = self.turn_difference = 0
        self.recorded_outcome = ""
        with open(path) as file:
            self.session = Session(Job(Settings(json.loads(file.readline())), controller), SCAN_BEAMS)
            for line in file:
                record = json.loads(line)
                self._take(record[0], record[1], record[2:])

    def call(self, kind: str, arguments: "list[Any]") -> None:
        """One call of the core. The board times it."""
        getattr(self.session, kind)(*arguments)

    def result(self) -> "dict[str, Any]":
        """`problem` is empty if it passed. `identical` means the same bytes at the same times."""
        summary = self.session.summary()
        problem = ""
        if summary["outcome"] != self.recorded_outcome:
            problem = f"the recorded run ended as {self.recorded_outcome}, but here: {summary['message']}"
        elif self.ticks_astray > (1 - SHARE_WITHIN_TOLERANCE) * self.ticks:
            problem = f"{self.ticks_astray} of {self.ticks} ticks gave other commands than the recorded ones"
        return {
            "problem": problem,
            "identical": self.recorded_writes == self.writes == self.same_writes,
            "ticks": self.ticks,
            "speed_difference_mm_s": self.speed_difference,
            "turn_difference_deg_s": self.turn_difference,
        }

    def _take(self, when: int, kind: str, fields: "list[Any]") -> None:
        if kind == "out":
            link = self.session.links[fields[0]]
            self.recorded_writes += 1
            self.same_writes += bytes(link.out[: link.out_size]) == binascii.unhexlify(fields[1])
        elif kind == "decision":
            self._compare(fields[0])
        elif kind == "end":
            self.recorded_outcome = fields[0]["outcome"]
        elif kind in ("in", "tick", "wake", "abort"):
            if kind == "in":
                kind, fields = "feed", [fields[0], binascii.unhexlify(fields[1])]
            self.call(kind, fields + [when])
            for link in self.session.links:
                self.writes += link.out_size > 0

    def _compare(self, decision: "dict[str, int]") -> None:
        pilot = self.session.pilot
        speed = abs(decision["speed_mm"] - (pilot.speed_mm if pilot else 0))
        turn = abs(decision["turn_deg"] - (pilot.turn_deg if pilot else 0))
        self.ticks += 1
        self.ticks_astray += speed > SPEED_TOLERANCE or turn > TURN_TOLERANCE
        self.speed_difference = max(self.speed_difference, speed)
        self.turn_difference = max(self.turn_difference, turn)
