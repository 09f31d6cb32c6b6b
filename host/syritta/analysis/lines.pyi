import numpy as np
from numpy.typing import NDArray

class Lines:
    dimensions: int
    count: int
    scale: float
    turn: float
    offset: float
    infinity_offset: float
    sweep: float
    sweep_angle: float
    shadower_spread: float
    target_spread: float
    lead: float
    overshoot: float
    pursuit_drift: float
    camouflage_drift: float
    def __init__(self, shadower: NDArray[np.float64], target: NDArray[np.float64], dimensions: int) -> None: ...
    def fit(self, first: int, end: int) -> None: ...
    def screen(self, first: int, end: int, size: int, most_offset: float, least_turn: float) -> list[int]: ...
    def reach(self, start: int, end: int, at_infinity: bool, allowed: float) -> int: ...
    @property
    def focal_point(self) -> tuple[float, float, float] | None: ...
    @property
    def direction(self) -> tuple[float, float, float]: ...
