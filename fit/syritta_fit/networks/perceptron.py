"""Multilayer perceptrons of logistic nodes, trained by backpropagation with momentum."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from syritta_core.errors import InputError
from syritta_fit.networks._online import backpropagate
from syritta_fit.networks.samples import Floats, checked_pairs


def weight_count(sizes: Sequence[int]) -> int:
    return sum((below + 1) * above for below, above in pairwise(sizes))


def random_weights(sizes: Sequence[int], rng: np.random.Generator) -> Floats:
    return rng.uniform(-1, 1, weight_count(sizes)).astype(np.float32)


class Perceptron:
    """`sizes` counts the inputs and then each layer's nodes. Outputs lie between 0 and 1.

    `weights` is flat: layer by layer, a row for each node below and then a row of biases. Learning changes
    it in place, and likewise `changes`, the latest changes, which carry the momentum.
    """

    def __init__(self, sizes: Sequence[int], weights: Floats, changes: Floats | None = None) -> None:
        self.sizes = np.array(sizes, np.intp)
        self.weights = weights
        self.changes = np.zeros_like(weights) if changes is None else changes
        if len(sizes) < 2 or min(sizes) < 1 or {weights.shape, self.changes.shape} != {(weight_count(sizes),)}:
            raise InputError(f"layers of {list(sizes)} nodes do not go with {weights.size} weights")
        self._layers, start = [], 0
        for below, above in pairwise(sizes):
            self._layers.append(weights[start : start + (below + 1) * above].reshape(below + 1, above).T)
            start += (below + 1) * above

    def predict(self, inputs: ArrayLike) -> Floats:
        signals = np.asarray(inputs, np.float32)
        for layer in self._layers:
            signals = layer[:, :-1] @ signals
            signals += layer[:, -1:]
            # The logistic function, in place and without overflow.
            signals *= 0.5
            np.tanh(signals, out=signals)
            signals += 1
            signals *= 0.5
        return signals

    def learn(
        self,
        inputs: ArrayLike,
        targets: ArrayLike,
        rate: float,
        momentum: float,
        order: ArrayLike | None = None,
        batch: int = 1,
    ) -> None:
        """Presents the samples that `order` lists, by default each in turn.

        The weights change after every `batch` of them, by the sum of their changes; 1 is on-line training.
        """
        given, wanted = checked_pairs(inputs, targets, (int(self.sizes[0]), int(self.sizes[-1])))
        samples = np.arange(given.shape[1])
        backpropagate(
            self.sizes,
            self.weights,
            self.changes,
            np.ascontiguousarray(given.T),
            np.ascontiguousarray(wanted.T),
            samples if order is None else samples[np.asarray(order)],
            rate,
            momentum,
            batch,
        )
