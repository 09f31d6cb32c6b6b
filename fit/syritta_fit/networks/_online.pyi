import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.float32]

def backpropagate(
    sizes: NDArray[np.intp],
    weights: _Floats,
    changes: _Floats,
    inputs: _Floats,
    targets: _Floats,
    order: NDArray[np.intp],
    rate: float,
    momentum: float,
    batch: int,
) -> None: ...
def organise(
    sensory: _Floats, motor: _Floats, inputs: _Floats, targets: _Floats, spread: float, rate: float
) -> None: ...
