import numpy as np
from numpy.typing import NDArray

def draw_spheres(
    pixels: NDArray[np.uint8],
    centres: NDArray[np.float64],
    radii: NDArray[np.float64],
    opacities: NDArray[np.float64],
    colour: NDArray[np.float64],
    focal: float,
) -> None: ...
