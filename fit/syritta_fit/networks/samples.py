"""The check that stands between users' arrays and the compiled loops."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from syritta_core.errors import InputError

Floats = NDArray[np.float32]


def checked_pairs(inputs: ArrayLike, targets: ArrayLike, rows: tuple[int, int]) -> tuple[Floats, Floats]:
    given, wanted = np.asarray(inputs, np.float32), np.asarray(targets, np.float32)
    if given.ndim != 2 or (given.shape, wanted.shape) != tuple((count, given.shape[1]) for count in rows):
        raise InputError(
            f"inputs need {rows[0]} rows and targets {rows[1]}, with a column for each sample; "
            f"their shapes are {given.shape} and {wanted.shape}"
        )
    if not (np.isfinite(given).all() and np.isfinite(wanted).all()):
        raise InputError("inputs and targets must be finite numbers")
    return given, wanted
