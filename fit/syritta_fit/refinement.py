"""Tuning a chosen model's coefficients on free-run error."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from syritta_core.errors import InputError
from syritta_core.polynomial import Polynomial
from syritta_fit.freerun import Runs, inverse_of, with_coefficients
from syritta_fit.model import Estimate, window
from syritta_fit.recording import Recording

MAX_REFINED = 3000  # coefficients of all outputs
FIRST_HORIZON = 8


def refine(recording: Recording, estimates: Sequence[Estimate], steps: int) -> list[Estimate] | None:
    """None if no stable run was found. A free run has no noise, so the noise terms stay as they are."""
    process = [estimate.without_noise(len(recording.signals)) for estimate in estimates]
    runs = Runs(recording, window(process))
    table = runs.table(process)
    if len(table.coefficients) > MAX_REFINED:
        raise InputError(f"{len(table.coefficients)} coefficients are too many to refine; the limit is {MAX_REFINED}")
    horizon = FIRST_HORIZON
    # A model that diverges is first tuned on short runs, which are then lengthened.
    while runs.cost(table) == math.inf and horizon < len(runs.tape):
        Runs(recording, runs.window, horizon).descend(table, steps // 2, tolerance=1e-2)
        horizon *= 3
    if runs.descend(table, steps) == math.inf:
        return None
    process, errors = with_coefficients(process, table), iter(_standard_errors(runs, table))
    refined = []
    for estimate, tuned in zip(estimates, process, strict=True):
        values = dict(zip(estimate.terms, estimate.coefficients, strict=True))
        values.update(zip(tuned.terms, tuned.coefficients, strict=True))
        spreads = dict(zip(estimate.terms, estimate.standard_errors, strict=False))
        spreads.update((term, next(errors)) for term in tuned.terms)
        refined.append(
            replace(estimate, coefficients=list(values.values()), standard_errors=[spreads[term] for term in values])
        )
    return refined


def _standard_errors(runs: Runs, table: Polynomial) -> list[float | None]:
    """Free-run errors are correlated in time, so this is a sandwich estimate over blocks of sqrt(N) rows.

    It is never less than the estimate for independent errors.
    """
    terms = len(table.coefficients)
    if not terms:
        return []
    cost, block = runs.cost(table), max(1, math.isqrt(runs.count))
    curvature, scatter = np.zeros((terms, terms)), np.zeros((terms, terms))
    with np.errstate(over="ignore", invalid="ignore"):
        for slopes, errors in runs.derivatives(table):
            curvature += slopes.T @ slopes
            pulls = np.add.reduceat(slopes * errors[:, None], np.arange(0, len(errors), block))
            scatter += pulls.T @ pulls
    if not np.isfinite(curvature + scatter).all():
        return [None] * terms
    inverse = inverse_of(curvature)
    variances = np.maximum(np.einsum("ij,ji->i", inverse @ scatter, inverse), cost * np.diag(inverse))
    return [float(value) for value in np.sqrt(variances * runs.count / max(runs.count - terms, 1))]
