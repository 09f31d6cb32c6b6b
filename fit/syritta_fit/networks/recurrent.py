"""A recurrent network: two tanh layers and a gated memory. It runs on numpy and on JAX arrays."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from syritta_fit.networks.storage import Weights


def initial_weights(
    inputs: int, hidden: tuple[int, int], memory: int, outputs: int, rng: np.random.Generator
) -> Weights:
    """Random weights whose outputs all start at zero."""
    layers = {
        "first": (hidden[0], inputs + memory, 1.0),
        "second": (hidden[1], hidden[0], 1.0),
        "memory": (2 * memory, hidden[1], 1.0),
        "output": (outputs, hidden[1], 0.0),
    }
    weights: Weights = {}
    for name, (rows, columns, spread) in layers.items():
        weights[name] = rng.normal(0, spread / np.sqrt(columns), (rows, columns)).astype(np.float32)
        weights[f"{name}_bias"] = np.zeros((rows, 1), np.float32)
    return weights


def respond(weights: Mapping[str, Any], inputs: Any, memory: Any) -> tuple[Any, Any]:
    """The outputs and the next memory."""
    xp = inputs.__array_namespace__()

    def layer(name: str, below: Any) -> Any:
        return weights[name] @ below + weights[f"{name}_bias"]

    hidden = xp.tanh(layer("second", xp.tanh(layer("first", xp.concat([inputs, memory])))))
    update = xp.tanh(layer("memory", hidden))
    gate, candidate = (1 + update[: len(memory)]) / 2, update[len(memory) :]
    return layer("output", hidden), memory + gate * (candidate - memory)
