"""What every kind of laser log is read into."""

import gzip
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, cast

import numpy as np
from numpy.typing import NDArray

from syritta_core.constants import CLEAR, UNKNOWN
from syritta_core.errors import InputError
from syritta_core.settings import Settings

Floats = NDArray[np.float64]

MAX_BYTES = 2_000_000_000  # after unpacking
MAX_BEAMS = 8192
LONGEST_STEP = 3.0  # seconds; a larger step in the stamps, either way, is a break in the recording
SMOOTHED_SCANS = 10  # to each side


@dataclass
class LaserLog:
    """A row a scan, in file order. Poses are x, y and heading in the log's odometry frame."""

    stamps: Floats  # seconds, as recorded
    ranges: Floats  # metres, UNKNOWN or CLEAR
    first_angle: float
    step: float
    poses: Floats  # the robot's
    scanner_poses: Floats | None = None  # where the log has them
    settings: Settings = field(default_factory=Settings)  # what the log itself says
    remarks: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if not 4 <= self.ranges.shape[1] <= MAX_BEAMS:
            raise InputError(f"a scan must have 4 to {MAX_BEAMS} beams, not {self.ranges.shape[1]}")
        poses = self.poses if self.scanner_poses is None else np.hstack([self.scanner_poses, self.poses])
        for name, values, bound in (("time", self.stamps, 1e11), ("pose", poses, 1e7)):
            bad = np.argwhere(~(np.abs(values) < bound))
            if len(bad):
                raise InputError(f"scan {bad[0, 0] + 1} has an impossible {name}: {values[bad[0, 0]]}")
        steps = np.abs(np.diff(self.stamps))
        if len(steps) > 2 and not (steps.any() and np.median(steps) <= LONGEST_STEP):
            raise InputError(
                f"its scans are stamped {np.median(steps):g} apart. Times must be in seconds, "
                f"with a scan at least every {LONGEST_STEP:g} s"
            )

    def times(self) -> Floats:
        """Seconds from the first scan, always increasing.

        A scanner turns steadily. Stamps that come in bursts tell when the scans were logged, so they are smoothed.
        """
        steps = np.diff(self.stamps)
        breaks = np.abs(steps) > LONGEST_STEP
        usual = steps[~breaks]
        if len(usual) and np.mean(usual < 0.5 * usual.mean()) > 0.01:
            parts = np.split(self.stamps - self.stamps[0], np.flatnonzero(breaks) + 1)
            steps = np.diff(np.concatenate([_smoothed(part) for part in parts]))
        return np.concatenate([[0.0], np.cumsum(np.where(breaks, LONGEST_STEP, np.maximum(steps, 1e-3)))])


def _smoothed(stamps: Floats) -> Floats:
    if len(stamps) < 3:
        return stamps
    index = np.arange(len(stamps))
    line = np.polyval(np.polyfit(index, stamps, 1), index)
    padded = np.pad(stamps - line, SMOOTHED_SCANS, mode="reflect")
    window = np.hanning(2 * SMOOTHED_SCANS + 1)
    return np.asarray(line + np.convolve(padded, window / window.sum(), mode="valid"), dtype=float)


def coded(ranges: Floats, least: float, most: float) -> Floats:
    """Too far is free space; too near, or not a number, says nothing."""
    return np.where(ranges > most, CLEAR, np.where(ranges >= least, ranges, UNKNOWN))


def half_circle_step(beams: int) -> float:
    """181 beams end at +90 degrees; 180 stop one short of it."""
    return np.pi / max(beams - beams % 2, 1)


def compose(outer: Floats, inner: Floats) -> Floats:
    """Poses given in the frames `outer`, as seen from outside those."""
    place = (inner[..., 0] + 1j * inner[..., 1]) * np.exp(1j * outer[..., 2])
    return np.asarray(outer + np.stack(np.broadcast_arrays(place.real, place.imag, inner[..., 2]), axis=-1))


def relative(outer: Floats, poses: Floats) -> Floats:
    """The inverse of `compose`."""
    offset = poses - outer
    place = (offset[..., 0] + 1j * offset[..., 1]) * np.exp(-1j * outer[..., 2])
    return np.stack([place.real, place.imag, offset[..., 2]], axis=-1)


def is_gzipped(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"\x1f\x8b"


def opened(path: Path) -> BinaryIO:
    return cast(BinaryIO, gzip.open(path)) if is_gzipped(path) else path.open("rb")
