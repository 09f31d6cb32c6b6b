"""What the analysis finds. Lengths are in the unit of the positions given, and None means unknown."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from syritta.analysis.verdict import CAMOUFLAGED, Verdict

Point = tuple[float, ...]


@dataclass(frozen=True)
class Region:
    """An ellipse or ellipsoid: the points p with (p - centre)' inverse(shape) (p - centre) <= 1."""

    centre: list[float]
    shape: list[list[float]]

    def contains(self, point: ArrayLike) -> bool:
        lengths, axes = self.principal_axes()
        along = axes @ np.subtract(point, self.centre)
        return bool(np.sum((along / lengths) ** 2) <= 1)

    def principal_axes(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The semi-axes' lengths, longest first, and their directions as rows."""
        squares, columns = np.linalg.eigh(self.shape)
        return np.sqrt(np.maximum(squares[::-1], 1e-300)), columns.T[::-1]

    def as_dict(self) -> dict[str, Any]:
        lengths, axes = self.principal_axes()
        return {"centre": self.centre, "semi_axes": lengths.tolist(), "axes": axes.tolist()}


@dataclass
class Stretch:
    """A part of a recording in which camouflage holds."""

    start_s: float
    end_s: float
    samples: int
    verdict: Verdict
    focal_point: Point | None
    median_error_deg: float | None


@dataclass
class Analysis:
    verdict: Verdict
    reason: str
    samples: int
    glitches: int
    start_s: float | None = None
    end_s: float | None = None
    focal_point: Point | None = None
    focal_region: Region | None = None
    infinity_direction: Point | None = None
    turn_deg: float | None = None
    median_error_deg: float | None = None
    median_infinity_error_deg: float | None = None
    median_range: float | None = None
    median_range_rate_ratio: float | None = None
    median_apparent_motion_deg_s: float | None = None
    median_relative_motion_deg_s: float | None = None
    median_looming_per_s: float | None = None
    median_size_deg: float | None = None
    median_looming_deg_s: float | None = None
    looming_hidden_share: float | None = None
    best_rival: str | None = None
    rivals: dict[str, dict[str, float | None]] = field(default_factory=dict)
    stretches: list[Stretch] = field(default_factory=list)
    # A value for each usable sample: `row` (its place in the input), `time_s`, and each measure above.
    series: dict[str, NDArray[Any]] = field(default_factory=dict, repr=False)

    @property
    def camouflaged(self) -> bool:
        return self.verdict in CAMOUFLAGED

    def as_dict(self) -> dict[str, Any]:
        """Everything but the series, ready for JSON."""
        found = dict(vars(self))
        del found["series"]
        found["focal_region"] = self.focal_region and self.focal_region.as_dict()
        found["stretches"] = [dict(vars(stretch)) for stretch in self.stretches]
        return found
