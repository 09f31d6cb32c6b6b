"""Users' arrays, checked and laid end to end, and the rows of them that a model with lags can use."""

import copy
import math
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from syritta_core.errors import InputError
from syritta_core.polynomial import MAX_SIGNALS, MAX_TEXT
from syritta_fit import _kernels

Floats = NDArray[np.float64]
Spans = NDArray[np.intp]  # a row for each run of samples: its start and its stop
Limits = dict[tuple[int, str], float]  # by output, and "floor" or "ceiling"
Data = Any  # an array, a table, or a list of them


SAMPLED_BLOCKS = 4
AT_LIMIT = 1e-4  # of an output's range
SATURATED = 0.01  # of its samples


class Experiments:
    """One argument, `u` or `y`, as float arrays with a row a sample and a column a signal."""

    def __init__(self, data: Data, label: str) -> None:
        self.several = isinstance(data, list | tuple) and _holds_experiments(data)
        given = list(data) if self.several else [data]
        self.names = _column_names(given[0])
        arrays = [_as_floats(self._in_order(item, self.names), label) for item in given]
        self.flat = arrays[0].ndim == 1
        self.arrays = [array[:, None] if array.ndim == 1 else array for array in arrays]
        self.columns = self.arrays[0].shape[1]
        for number, array in enumerate(self.arrays, 1):
            if array.shape[1] != self.columns:
                raise InputError(
                    f"{label} has {self.columns} columns in experiment 1 but {array.shape[1]} in experiment {number}"
                )
        if self.columns > MAX_SIGNALS:
            raise InputError(
                f"{label} has shape {self.arrays[0].shape}: more than {MAX_SIGNALS} signals. It needs a row "
                "for each sample, so transpose it; give several experiments as a list of numpy arrays"
            )

    @staticmethod
    def _in_order(item: Data, names: list[str] | None) -> Data:
        own = _column_names(item)
        if names and own and own != names and sorted(own) == sorted(names):
            return item[names]
        return item

    def order_as(self, names: list[str]) -> None:
        """A table's columns are matched by name if they bear these names."""
        if self.names and self.names != names and sorted(self.names) == sorted(names):
            order = [self.names.index(name) for name in names]
            self.arrays = [array[:, order] for array in self.arrays]

    def check_lengths(self, inputs: "Experiments", at_most: bool = False) -> None:
        if len(self.arrays) != len(inputs.arrays):
            raise InputError(f"u holds {len(inputs.arrays)} experiments but y holds {len(self.arrays)}")
        for number, (u, y) in enumerate(zip(inputs.arrays, self.arrays, strict=True), 1):
            if len(y) > len(u) or (len(y) < len(u) and not at_most):
                where = f" in experiment {number}" if self.several else ""
                raise InputError(
                    f"u has {len(u)} rows but y has {len(y)}{where} (shapes {u.shape} and {y.shape}). "
                    "Both need a row for each sample"
                )


def paired(u: Data, y: Data) -> tuple[Experiments, Experiments]:
    """`u` may be None, for a time series."""
    outputs = Experiments(y, "y")
    inputs = Experiments([np.empty((len(array), 0)) for array in outputs.arrays] if u is None else u, "u")
    outputs.check_lengths(inputs)
    return inputs, outputs


def _holds_experiments(items: Sequence[Any]) -> bool:
    """Plain lists of equal length are the rows of one experiment."""
    if not items or not isinstance(items[0], list | tuple):
        return bool(items) and getattr(items[0], "ndim", 0) > 0
    nested = bool(items[0]) and np.ndim(items[0][0]) > 0
    return nested or len(items[0]) > MAX_SIGNALS or len({np.size(item) for item in items}) > 1


def _column_names(item: Data) -> list[str] | None:
    names = list(item.columns) if hasattr(item, "columns") else [getattr(item, "name", None)]
    return names if all(isinstance(name, str) for name in names) else None  # type: ignore[return-value]


def _as_floats(item: Data, label: str) -> Floats:
    try:
        if isinstance(item, np.ma.MaskedArray):
            item = np.ma.filled(item.astype(float), np.nan)
        array = np.asarray(item)
        if array.dtype.kind in "cmM":
            raise TypeError(f"its type is {array.dtype}")
        if array.dtype.kind == "O" and hasattr(item, "isna"):
            array = np.where(item.isna(), np.nan, array)
        array = array.astype(float, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"{label} must hold real numbers, with NaN for a missing one: {error}") from None
    if array.ndim not in (1, 2):
        raise InputError(
            f"{label} has shape {array.shape}. It needs a row for each sample and a column for each signal; "
            "give several experiments as a list of such arrays"
        )
    return array


def whole_rows(values: Floats) -> NDArray[np.bool_]:
    return np.asarray(~np.isnan(values).any(axis=1))


def spans_of(present: NDArray[np.bool_]) -> Spans:
    return np.flatnonzero(np.diff(present, prepend=False, append=False)).reshape(-1, 2)


class Signal(NamedTuple):
    name: str
    present: int
    low: float
    high: float
    mean: float
    deviation: float
    levels: int  # distinct values, counted only as far as the highest degree needs

    def round_middle(self) -> float:
        """A round number near the mean, so that a centred equation reads well."""
        if not self.deviation:
            return 0.0
        return round(self.mean, -math.floor(math.log10(2 * self.deviation))) + 0.0


class Recording:
    """`values` has a row for each input and output, less its centre. Columns are numbered as on a tape."""

    def __init__(self, inputs: Experiments, outputs: Experiments, names: Sequence[str]) -> None:
        self.input_count, self.output_count = inputs.columns, outputs.columns
        self.values: Floats = np.empty((len(names), sum(map(len, outputs.arrays))))
        bounds, start = [], 0
        for u, y in zip(inputs.arrays, outputs.arrays, strict=True):
            self.values[: self.input_count, start : start + len(y)] = u.T
            self.values[self.input_count :, start : start + len(y)] = y.T
            bounds.append((start, start + len(y)))
            start += len(y)
        self.experiments: Spans = np.array(bounds, np.intp)
        self.signals = [Signal(name, *_kernels.survey(self.values[i])) for i, name in enumerate(names)]
        self.centres = [0.0] * len(names)
        self.limits: Limits = {}
        self.aged = False
        for signal in self.signals:
            if not signal.present:
                raise InputError(f"{signal.name!r} has no values")
            if math.isinf(signal.low) or math.isinf(signal.high):
                raise InputError(f"{signal.name!r} holds an infinite value. Mark a missing sample with NaN")
        self.complete = all(signal.present == start for signal in self.signals)

    @property
    def output_signals(self) -> list[Signal]:
        return self.signals[self.input_count :]

    def centred(self, beyond: float) -> Self:
        """Centres each signal whose mean is more than `beyond` standard deviations from 0."""
        centres = [s.round_middle() if abs(s.mean) > beyond * s.deviation else 0.0 for s in self.signals]
        if self.aged:
            centres[0] = 0.0
        if centres == self.centres:
            return self
        other = copy.copy(self)
        other.values, other.centres = self.values - np.subtract(centres, self.centres)[:, None], centres
        return other

    def with_limits(self, limits: Limits | None = None) -> Self:
        """By default, each extreme at which an output rests for a good share of its samples."""
        other = copy.copy(self)
        other.limits = dict(limits or {})
        for output, signal in enumerate(self.output_signals if limits is None else []):
            values = self.values[self.input_count + output] + self.centres[self.input_count + output]
            for side, extreme in (("floor", signal.low), ("ceiling", signal.high)):
                resting = np.count_nonzero(np.abs(values - extreme) < AT_LIMIT * (signal.high - signal.low))
                if resting >= max(5, SATURATED * signal.present):
                    other.limits[output, side] = extreme
        return other

    def with_age(self) -> Self:
        """With a new first input, which falls from 1 at the start to 0 at the end. Two levels bar its powers."""
        other, rows = copy.copy(self), self.values.shape[1]
        name = "age" + "_" * max(len(signal.name) for signal in self.signals)
        other.values = np.vstack([np.linspace(1, 0, rows), self.values])
        other.signals = [Signal(name[-MAX_TEXT:], rows, 0.0, 1.0, 0.5, 12**-0.5, 2), *self.signals]
        other.centres, other.input_count, other.aged = [0.0, *self.centres], self.input_count + 1, True
        return other

    def without_age(self) -> Self:
        other = copy.copy(self)
        other.values, other.signals, other.centres = self.values[1:], self.signals[1:], self.centres[1:]
        other.input_count, other.aged = self.input_count - 1, False
        return other

    def only(self, experiments: Spans) -> Self:
        """The same values, of which only these spans count, each as an experiment."""
        other = copy.copy(self)
        other.experiments = experiments
        return other

    def between(self, start: int, stop: int, inside: bool = True) -> Self:
        kept = [(start, stop)] if inside else [(0, start), (stop, self.values.shape[1])]
        spans = np.concatenate([np.clip(self.experiments, *limits) for limits in kept])
        return self.only(spans[spans[:, 1] > spans[:, 0]])

    def sample(self, rows: int) -> Self:
        """At most about this many rows, in a few evenly spaced blocks."""
        before = np.concatenate([[0], np.cumsum(np.diff(self.experiments))])
        if before[-1] <= 1.2 * rows:
            return self
        length = rows // SAMPLED_BLOCKS
        ends = np.linspace(0, before[-1] - length, SAMPLED_BLOCKS).astype(np.intp)[:, None] + [0, length - 1]
        places = np.searchsorted(before, ends, side="right") - 1
        ends += self.experiments[places, 0] - before[places]
        return self.only(np.concatenate([self.between(first, last + 1).experiments for first, last in ends]))

    def unbroken(self, columns: slice = slice(None)) -> Spans:
        """The spans within an experiment where none of these signals is missing."""
        if self.complete:
            return self.experiments
        present = whole_rows(self.values[columns].T)
        return np.concatenate([start + spans_of(present[start:stop]) for start, stop in self.experiments])

    def usable(self, window: int) -> Spans:
        """The rows that have `window` whole rows before them in the same experiment."""
        spans = self.unbroken().copy()
        spans[:, 0] += window
        return spans[spans[:, 1] > spans[:, 0]]

    def usable_rows(self, window: int) -> int:
        return int(np.diff(self.usable(window)).sum())
