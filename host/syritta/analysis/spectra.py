"""The spectra that a tracker's noise may have, over the cosine terms of a recording."""

import numpy as np
from numpy.typing import NDArray

TERMS = 48
# The term at which smoothing has halved the power. Slower wander than the least cannot pass for noise.
KNEES = np.geomspace(1.6, 64.0, 14)
# The power of a slow departure from camouflage at the second term, over that of the noise.
DEPARTURES = (0.0, 10.0, 100.0, 3e3, 1e6)


def _shapes(x: NDArray[np.float64]) -> list[NDArray[np.float64]]:
    """Power against frequency over the knee. The ends of a recording leak a tail into any spectrum."""
    bell, tail = 0.5 ** (x**2), 1 / (1 + x**4)
    return [
        1 / (1 + x**2),  # exponential smoothing
        np.sinc(0.443 * x) ** 2 + 0.05 / (1 + x**2),  # moving average
        bell + 0.01 * tail,  # Gaussian filter
        1 / (1 + 0.414 * x**4) ** 2 + 0.02 * tail,  # Butterworth filter, run both ways
        bell + 0.05 * tail + 0.02,  # a filter that leaves some white noise
    ]


def table() -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Power by term and model, and each model's knee. The models without a departure come first."""
    terms = np.arange(TERMS, dtype=float)
    noises = [(shape, knee) for knee in KNEES for shape in _shapes(terms / knee)]
    noises += [(np.ones(TERMS), 1e6)] * 16
    slow = (2 / np.maximum(terms, 2)) ** 5
    power = [shape + departure * slow for departure in DEPARTURES for shape, _ in noises]
    return np.ascontiguousarray(np.transpose(power)), np.array([knee for _, knee in noises])
