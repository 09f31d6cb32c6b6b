"""How the player and the four kinds of mover fly, in the thesis's units and steps.

The tunnel runs along +x, with y to the left and z up.
"""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from syritta import shadow

Array = NDArray[np.float64]

PLAYER_STEP = 4.5
MOVER_STEP = 5.0
LIFETIME = 40
RADIUS = 2.0
CONTACT = 2 * RADIUS  # the player is a sphere of the same size


def player_at(step: ArrayLike) -> Array:
    return np.asarray(np.asarray(step)[..., None] * [PLAYER_STEP, 0, 0], dtype=np.float64)


def direction(yaw: ArrayLike, pitch: ArrayLike) -> Array:
    level = np.cos(pitch)
    return np.stack([level * np.cos(yaw), level * np.sin(yaw), np.sin(pitch)], axis=-1)


def yaw_and_pitch(offset: Array) -> tuple[float, float]:
    return math.atan2(offset[1], offset[0]), math.atan2(offset[2], math.hypot(offset[0], offset[1]))


def _homing(player: Array, start: Array) -> Array:
    path = [start]
    for forthcoming in player[1:]:
        offset = forthcoming - path[-1]
        path.append(path[-1] + offset * MOVER_STEP / max(float(np.linalg.norm(offset)), MOVER_STEP))
    return np.array(path)


def _straight(player: Array, start: Array) -> Array:
    """Heads for the earliest interception or, if that is out of reach, for the player's last position."""
    offset, velocity = player[0] - start, player[1] - player[0]
    advantage = MOVER_STEP**2 - velocity @ velocity
    along = offset @ velocity
    meeting = (along + math.sqrt(along**2 + advantage * (offset @ offset))) / advantage
    course = offset + velocity * min(meeting, LIFETIME)
    return np.asarray(start + np.outer(np.arange(len(player)), course * MOVER_STEP / np.linalg.norm(course)))


def approaches(strategy: str, starts: Array, network: str = "network") -> Array:
    """A path from each start, at a player who sets out from the origin. `shadow` must know `network`."""
    player = player_at(np.arange(LIFETIME + 1))
    if strategy in ("network", "exact"):
        return shadow(player, starts, network if strategy == "network" else "predictive", step=MOVER_STEP)
    return np.array([{"homing": _homing, "straight": _straight}[strategy](player, start) for start in starts])


def first_contact(offsets: Array) -> float | None:
    """The fractional step at which a mover touches the player, from its offsets at whole steps."""
    begin, move = offsets[:-1], np.diff(offsets, axis=0)
    squared, along = np.sum(move**2, axis=1), np.sum(begin * move, axis=1)
    with np.errstate(invalid="ignore", divide="ignore"):
        share = (-along - np.sqrt(along**2 - squared * (np.sum(begin**2, axis=1) - CONTACT**2))) / squared
    touching = np.flatnonzero((share >= 0) & (share <= 1))
    return float(touching[0] + share[touching[0]]) if len(touching) else None
