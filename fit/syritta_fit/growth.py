"""Forward selection on free-run error, for data whose noise misleads the one-step error."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from syritta_fit.freerun import Runs, inverse_of, spectrum, with_coefficients
from syritta_fit.model import Estimate
from syritta_fit.terms import Term

TRIED = 3  # candidates that get a real run at each step
TRIAL_STEPS = 2
SETTLING_STEPS = 8
LEAST_GAIN = 0.002  # of the cost
DEPENDENT = 1e-11


def grow(
    runs: Runs, start: list[Estimate], offered: Sequence[Sequence[Term]], forced: Sequence[Sequence[Term]], steps: int
) -> Iterator[list[Estimate]]:
    """Each step adds one term, and then drops any that has come to be worth much less than that one."""
    cost, model = _settled(runs, start, SETTLING_STEPS)
    for _ in range(steps if cost < math.inf else 0):
        trials = [_settled(runs, trial, TRIAL_STEPS) for trial in _best_additions(runs, model, offered)]
        if not trials:
            return
        before = cost
        cost, model = _settled(runs, min(trials, key=lambda trial: trial[0])[1], SETTLING_STEPS)
        if cost > before * (1 - LEAST_GAIN):
            return
        bearable = cost * (before / cost) ** 0.5 if cost else 0.0
        while smaller := _without_weakest(runs, model, forced, bearable - cost):
            smaller_cost, smaller = _settled(runs, smaller, SETTLING_STEPS)
            if smaller_cost > bearable:
                break
            cost, model = smaller_cost, smaller
        yield model


def _settled(runs: Runs, model: list[Estimate], steps: int) -> tuple[float, list[Estimate]]:
    table = runs.table(model)
    return runs.descend(table, steps, tolerance=2e-3), with_coefficients(model, table)


def _best_additions(runs: Runs, model: list[Estimate], offered: Sequence[Sequence[Term]]) -> list[list[Estimate]]:
    """With every candidate in the model at coefficient 0, the run's derivatives are a linear regression."""
    wide: list[Estimate] = []
    chosen: list[int] = []
    entries: list[tuple[int, Term]] = []
    for output, (estimate, terms) in enumerate(zip(model, offered, strict=True)):
        present = set(estimate.terms)
        others = [term for term in terms if term not in present]
        wide.append(Estimate(estimate.terms + others, estimate.coefficients + [0.0] * len(others)))
        chosen += range(len(entries), len(entries) + len(estimate.terms))
        entries += [(output, term) for term in wide[-1].terms]
    table = runs.table(wide)
    runs.run(table)
    cross, norms, pulls = np.zeros((len(chosen), len(entries))), np.zeros(len(entries)), np.zeros(len(entries))
    for slopes, errors in runs.derivatives(table):
        cross += slopes[:, chosen].T @ slopes
        norms += np.einsum("ij,ij->j", slopes, slopes)
        pulls += errors @ slopes
    if not np.isfinite(norms).all():
        return []
    scales, values, vectors = spectrum(cross[:, chosen])
    whiten = (vectors / np.sqrt(values + 1e-14)).T * scales
    coordinates = whiten @ cross
    free = norms - np.einsum("ij,ij->j", coordinates, coordinates)
    free[chosen] = 0
    usable = np.flatnonzero(free > DEPENDENT * norms)
    gains = (pulls - whiten @ pulls[chosen] @ coordinates)[usable] ** 2 / free[usable]
    trials = []
    for place in usable[np.argsort(-gains, kind="stable")[:TRIED]]:
        output, term = entries[place]
        trials.append(model.copy())
        trials[-1][output] = Estimate([*model[output].terms, term], [*model[output].coefficients, 0.0])
    return trials


def _without_weakest(
    runs: Runs, model: list[Estimate], forced: Sequence[Sequence[Term]], bearable: float
) -> list[Estimate] | None:
    """The other coefficients move to make up for the loss, to first order."""
    table = runs.table(model)
    runs.run(table)
    curvature, _ = runs.normal_equations(table)
    if not np.isfinite(curvature).all():
        return None
    inverse = inverse_of(curvature)
    coefficients = np.asarray(table.coefficients)
    entries = [(output, term) for output, estimate in enumerate(model) for term in estimate.terms]
    losses = coefficients**2 / np.diag(inverse) / runs.count
    losses[[term in forced[output] for output, term in entries]] = math.inf
    if len(losses) < 2 or losses.min() > bearable:
        return None
    place = int(losses.argmin())
    coefficients -= inverse[place] * (coefficients[place] / inverse[place, place])
    output, term = entries[place]
    smaller = with_coefficients(model, table)
    kept = [pair for pair in zip(smaller[output].terms, smaller[output].coefficients, strict=True) if pair[0] != term]
    smaller[output] = Estimate([pair[0] for pair in kept], [pair[1] for pair in kept])
    return smaller
