"""Fits a NARMAX model to a noisy nonlinear system, checks it on new data, and exports it as C."""

import numpy as np

from syritta_fit import Narmax

rng = np.random.default_rng(0)


def experiment(rows: int) -> tuple[np.ndarray, np.ndarray]:
    u, noise, y = rng.uniform(-1, 1, rows), 0.05 * rng.normal(size=rows), np.zeros(rows)
    for k in range(2, rows):
        y[k] = 0.6 * y[k - 1] + u[k - 2] - 0.3 * u[k - 1] * y[k - 1] + noise[k] + 0.5 * noise[k - 1]
    return u, y


model = Narmax().fit(*experiment(500))
print(model)

u, y = experiment(500)
print(f"One-step RMSE {model.rmse(u, y, steps=1)[0]:.3f}, free-run RMSE {model.rmse(u, y)[0]:.3f}")
print(model.residual_tests(u, y))

model.save("plant.json")
model.export("plant.h")
