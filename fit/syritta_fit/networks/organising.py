"""The self-organising sensorimotor map of Rao and Fuentes (1995): a table of inputs and their outputs."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from syritta_core.errors import InputError
from syritta_fit.networks._online import organise
from syritta_fit.networks.samples import Floats, checked_pairs

Averaging = Literal["linear", "gaussian", "normalised"]


@dataclass
class SelfOrganisingMap:
    """Each array has a column for each hidden unit. Learning changes both in place."""

    sensory: Floats
    motor: Floats

    def __post_init__(self) -> None:
        checked_pairs(self.sensory, self.motor, (len(self.sensory), len(self.motor)))
        if not self.sensory.size:
            raise InputError("a map needs at least one unit")

    def learn(self, inputs: ArrayLike, targets: ArrayLike, spread: float, rate: float) -> None:
        """Draws the nearest unit towards each sample in turn."""
        given, wanted = checked_pairs(inputs, targets, (len(self.sensory), len(self.motor)))
        organise(self.sensory, self.motor, given, wanted, spread, rate)

    def predict(self, inputs: ArrayLike, units: int, averaging: Averaging, spread: float) -> NDArray[np.float64]:
        """Averages the nearest units' outputs. "gaussian" weights do not sum to one, as first published."""
        from scipy.spatial import KDTree

        distances, nearest = KDTree(self.sensory.T).query(np.transpose(inputs), list(range(1, units + 1)))
        exponents = -np.square(distances) / spread
        if averaging == "gaussian":
            shares = np.exp(exponents)
        else:
            shares = np.exp((exponents - exponents[:, :1]) * (averaging == "normalised"))
            shares /= shares.sum(axis=1, keepdims=True)
        return np.asarray((self.motor[:, nearest] * shares).sum(axis=2))
