"""Linear models that keep every lag up to some reach.

Dropping a weak lag from a lightly damped system of high order can leave its model unstable, so the search
also tries these. With the variables in order of lag, one QR factorisation gives every reach and every output.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from syritta_fit.model import Estimate
from syritta_fit.recording import Floats, Recording
from syritta_fit.terms import Term, Variable

CHUNK = 4096  # rows
DEPENDENT = 1e-9


def nested_models(
    recording: Recording, variables: Sequence[Variable], sizes: Sequence[int]
) -> Iterator[list[Estimate]]:
    """A model of the constant and the first few `variables` for each size, while they are independent."""
    targets = [(column, 0) for column in range(recording.input_count, len(recording.signals))]
    columns, lags = np.array([*variables, *targets]).T
    rows = np.concatenate([np.arange(*span) for span in recording.usable(int(lags.max()))])
    triangle: Floats = np.empty((0, len(columns) + 1))
    for start in range(0, len(rows), CHUNK):
        chunk = rows[start : start + CHUNK]
        values = np.vstack([np.ones(len(chunk)), recording.values[columns[:, None], chunk - lags[:, None]]])
        triangle = np.asarray(np.linalg.qr(np.hstack([triangle.T, values]).T, mode="r"))
    independent = np.abs(np.diag(triangle)) > DEPENDENT * np.linalg.norm(triangle, axis=0)[: len(triangle)]
    for size in sizes:
        if size >= len(triangle) or not independent[: size + 1].all():
            return
        solution = np.linalg.solve(triangle[: size + 1, : size + 1], triangle[: size + 1, -len(targets) :])
        terms: list[Term] = [(), *((variable,) for variable in variables[:size])]
        yield [Estimate(terms, coefficients) for coefficients in solution.T.tolist()]
