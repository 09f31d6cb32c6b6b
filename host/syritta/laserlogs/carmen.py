"""CARMEN logs. A laser line carries its own odometry, so ODOM lines are not needed."""

import re
from pathlib import Path

import numpy as np

from syritta.laserlogs.log import LaserLog, coded, half_circle_step
from syritta_core.errors import InputError

NO_RETURN = 80.0
MESSAGE = re.compile(rb"^\s*(FLASER|ROBOTLASER1|ODOM|PARAM)\s", re.MULTILINE | re.IGNORECASE)


def read_carmen(path: Path) -> LaserLog:
    lines: dict[str, list[tuple[int, str]]] = {"FLASER": [], "ROBOTLASER1": []}
    number = 0
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(file, 1):
            kind, *rest = line.split(None, 1) or [""]
            if kind.upper() in lines:
                lines[kind.upper()].append((number, "".join(rest)))
    kind = "FLASER" if lines["FLASER"] else "ROBOTLASER1"
    scans, remarks = [], []
    for at, text in lines[kind]:
        try:
            scans.append(_numbers(text.split(), kind))
        except (ValueError, IndexError):
            if at != number:
                raise InputError(
                    f"line {at} is not a whole {kind} message: the beam count, that many ranges, "
                    "two poses and a time. Mend or delete the line"
                ) from None
            remarks.append(f"The last line, {at}, is cut short and was left out.")
            continue
        if len(scans[-1]) != len(scans[0]):
            raise InputError(f"the number of beams changes at line {at}. Split the log there")
    if not scans:
        raise InputError("there are no scans in it (FLASER or ROBOTLASER1 lines)")
    table = np.array(scans)
    ranges = table[:, :-7]
    first_angle, step, most = -np.pi / 2, half_circle_step(ranges.shape[1]), NO_RETURN
    if kind == "ROBOTLASER1":
        first_angle, _, step, most = map(float, lines[kind][0][1].split()[1:5])
    ranges = coded(ranges, 1e-3, min(most - 1e-3, NO_RETURN))
    return LaserLog(table[:, -1], ranges, first_angle, step, table[:, -4:-1], table[:, -7:-4], remarks=remarks)


def _numbers(cells: list[str], kind: str) -> np.ndarray:
    """The ranges, the scanner's pose, the robot's, and the time."""
    if kind == "ROBOTLASER1":
        np.array(cells[:7], dtype=float)  # the beam layout must be numbers too
        count = int(cells[7])
        poses = 9 + count + int(cells[8 + count])  # after the remissions
        cells = [*cells[7 : 8 + count], *cells[poses : poses + 6], cells[poses + 11]]
    count = int(cells[0])
    if count < 0 or not count + 8 <= len(cells) <= count + 10:
        raise ValueError
    return np.array(cells[1 : count + 8], dtype=float)
