"""Gradient descent through any differentiable loss. Only this needs JAX and optax."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from syritta_fit.networks.storage import Weights

Loss = Callable[[Any, Any], Any]  # from the weights and a batch


def gradient_limiter(limit: float) -> Callable[[Any], Any]:
    """The identity, with each column's gradient cut to the limit, so that no one sample swamps a batch."""

    def backward(_: None, gradient: Any) -> tuple[Any]:
        return (gradient * limit / jnp.maximum(jnp.linalg.norm(gradient, axis=0), limit),)

    identity = jax.custom_vjp(lambda x: x)
    identity.defvjp(lambda x: (x, None), backward)
    return identity


class Descent:
    """Muon for the hidden matrices and Adam for the rest, at a rate that warms up and then dies away."""

    def __init__(self, loss: Loss, weights: Weights, updates: int, rate: float) -> None:
        schedule = optax.warmup_cosine_decay_schedule(0, rate, updates // 50, updates + 1)
        method = optax.partition(
            {"muon": optax.contrib.muon(schedule), "adam": optax.adam(lambda n: schedule(n) / 3, b2=0.99)},
            {name: "adam" if name.endswith(("bias", "output")) else "muon" for name in weights},
        )
        optimiser = optax.chain(optax.zero_nans(), optax.clip_by_global_norm(1.0), method)

        def update(carried: tuple[Any, Any], batch: Any) -> tuple[tuple[Any, Any], None]:
            weights, state = carried
            changes, state = optimiser.update(jax.grad(loss)(weights, batch), state, weights)
            return (optax.apply_updates(weights, changes), state), None

        self._run = jax.jit(lambda carried, batches: jax.lax.scan(update, carried, batches)[0])
        leaves, self._layout = jax.tree.flatten(optimiser.init(weights))
        self._types = [leaf.dtype for leaf in leaves]
        self.weights = weights
        self.moments: Weights = {str(index): np.array(leaf, np.float32) for index, leaf in enumerate(leaves)}

    def run(self, batches: Any) -> None:
        """One update for each entry along the first axis. Changes `weights` and `moments` in place."""
        leaves = [array.astype(kind) for array, kind in zip(self.moments.values(), self._types, strict=True)]
        weights, state = self._run((self.weights, jax.tree.unflatten(self._layout, leaves)), batches)
        for name, array in self.weights.items():
            array[...] = weights[name]
        for array, leaf in zip(self.moments.values(), jax.tree.leaves(state), strict=True):
            array[...] = leaf
