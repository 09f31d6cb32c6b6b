from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

SERIES: tuple[str, ...]

def medians(values: NDArray[np.float64]) -> list[float | None]: ...

class Motion:
    rows: NDArray[np.intp]
    times: NDArray[np.float64]
    shadower: NDArray[np.float64]
    target: NDArray[np.float64]
    count: int
    glitches: int
    span: int
    period: float
    jitter: float
    def __init__(
        self,
        clock: NDArray[np.float64],
        shadower: NDArray[np.float64],
        target: NDArray[np.float64],
        dimensions: int,
    ) -> None: ...
    def pieces(self, longest_step: float) -> list[tuple[int, int]]: ...
    def series(
        self, focal_point: Sequence[float] | None, direction: Sequence[float], first: int, end: int
    ) -> NDArray[np.float64]: ...
