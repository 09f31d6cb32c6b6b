"""From a request to a fitted model: directly if the settings leave little open, and otherwise by a search."""

import math
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import replace

from syritta_core.errors import InputError
from syritta_fit.estimation import Problem
from syritta_fit.freerun import Runs
from syritta_fit.judging import EXACT
from syritta_fit.model import Estimate, Fit, window
from syritta_fit.refinement import refine
from syritta_fit.request import Request
from syritta_fit.search import LEAST_SQUARES, REFINED, REFINING_STEPS, Search

NEEDLESS_LIMITS = 1.05  # limits are dropped unless the free run's cost is this many times higher without them
DRIFT_NOTE = "the plant changed during the recording; this is the plant at its end"


def fit(request: Request, pool: Executor | None, progress: Callable[[float], None]) -> Fit:
    result = _as_asked(request, pool) if request.leaves_little else None
    result = result or _searched(request, pool, progress)
    progress(1)
    return result


def _as_asked(request: Request, pool: Executor | None) -> Fit | None:
    """None if the residuals call for noise terms and the user left those open."""
    assert request.degree is not None
    variables, outputs = request.variables(0, 0), range(request.recording.output_count)
    fits = []
    for recording in request.frames(thorough=False):
        problems = [Problem(recording, o, request.structure(o, request.degree, variables), pool) for o in outputs]
        fits.append((problems, [problem.estimate() for problem in problems]))
    problems, estimates = min(fits, key=lambda pair: _one_step_criterion(*pair)) if len(fits) > 1 else fits[0]
    if request.noise_is_open and any(map(Problem.leaves_colour, problems, estimates)):
        return None
    recording = problems[0].whole
    if not request.refine:
        return Fit(recording, estimates, {"method": "the paper's procedure" if request.as_paper else LEAST_SQUARES})
    refined = refine(recording, estimates, REFINING_STEPS)
    if refined is None:
        raise InputError("the model diverges on the training data even after refinement. Leave n_terms out")
    return Fit(recording, refined, {"method": REFINED})


def _one_step_criterion(problems: list[Problem], estimates: list[Estimate]) -> float:
    rows, signals = problems[0].recording.usable_rows(0), problems[0].recording.output_signals
    return sum(
        rows * math.log(max(estimate.variance, EXACT * signal.deviation**2, 1e-300))
        + math.log(rows) * len(estimate.terms)
        for estimate, signal in zip(estimates, signals, strict=True)
    )


def _searched(request: Request, pool: Executor | None, progress: Callable[[float], None]) -> Fit:
    if request.saturation:
        request = request.on(request.recording.with_limits())
    search = Search(request, pool)
    search.fit_least_squares(lambda done: progress(0.3 * done))
    if request.may_drift and search.improves_with_age():
        aged = Search(request.on(request.recording.with_age()), pool)
        aged.fit_least_squares(lambda done: progress(0.3 + 0.2 * done))
        for each in aged.best_first(lambda done: progress(0.5 + 0.48 * done)):
            if _cost(result := _at_the_end(each)) < math.inf:
                return _without_needless_limits(result)
    for result in search.best_first(lambda done: progress(0.5 + 0.48 * done)):
        if _cost(result) < math.inf:
            return _without_needless_limits(result)
    raise search.refusal or InputError(
        "every model with these settings diverges on the training data. Leave more settings out, "
        "or give degree, lags, noise lags and n_terms to get the model regardless"
    )


def _cost(result: Fit) -> float:
    process = [estimate.without_noise(len(result.recording.signals)) for estimate in result.estimates]
    runs = Runs(result.recording, window(process))
    return runs.cost(runs.table(process))


def _at_the_end(aged: Fit) -> Fit:
    """Age, in column 0, is 0 at the end of the recording, so every term that holds it goes."""
    estimates = []
    for estimate in aged.estimates:
        kept = estimate.where(lambda term: not term or term[0][0] > 0)
        estimates.append(replace(kept, terms=[tuple((c - 1, lag) for c, lag in term) for term in kept.terms]))
    drifted = any(len(a.terms) < len(b.terms) for a, b in zip(estimates, aged.estimates, strict=True))
    return Fit(aged.recording.without_age(), estimates, aged.notes | ({"drift": DRIFT_NOTE} if drifted else {}))


def _without_needless_limits(result: Fit) -> Fit:
    if not result.recording.limits:
        return result
    cost = max(_cost(result), EXACT)
    for limit in result.recording.limits:
        others = {key: value for key, value in result.recording.limits.items() if key != limit}
        freer = result._replace(recording=result.recording.with_limits(others))
        if _cost(freer) <= NEEDLESS_LIMITS * cost:
            result = freer
    return result
