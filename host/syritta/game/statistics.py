"""The thesis's tests of section 8.2, and those that respect that each player met every strategy."""

import itertools
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from syritta.game import STRATEGIES
from syritta.game.strategies import Array
from syritta_core.errors import InputError

Result = dict[str, Any]

PAIRS = list(itertools.combinations(range(len(STRATEGIES)), 2))


def holm(p_values: Array) -> Array:
    order = np.argsort(p_values)
    adjusted = np.empty_like(p_values)
    adjusted[order] = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted


def _pairwise(logs: Array, standard_errors: Array, df: int) -> list[Result]:
    differences = np.array([np.mean(logs[:, first] - logs[:, second]) for first, second in PAIRS])
    t = differences / standard_errors
    p = 2 * special.stdtr(df, -np.abs(t))
    margins = special.stdtrit(df, 0.975) * standard_errors
    return [
        {
            "first": STRATEGIES[first],
            "second": STRATEGIES[second],
            "geometric_ratio": np.exp(differences[pair]),
            "interval_95": np.exp(differences[pair] + margins[pair] * np.array([-1, 1])),
            "t": t[pair],
            "df": df,
            "p": p[pair],
            "p_holm": holm(p)[pair],
        }
        for pair, (first, second) in enumerate(PAIRS)
    ]


def _f_test(effect: float, error: float, df: tuple[int, int]) -> Result:
    f = np.divide(effect / df[0], error / df[1])
    return {"f": f, "df": df, "p": special.fdtrc(*df, f), "eta_squared": np.divide(effect, effect + error)}


def _between_strategies(logs: Array) -> float:
    return float(len(logs) * np.sum((logs.mean(axis=0) - logs.mean()) ** 2))


def one_way(logs: Array) -> Result:
    """With Fisher's least significant difference (LSD) tests, which pool the error of all groups."""
    people, groups = logs.shape
    error, df = float(np.sum((logs - logs.mean(axis=0)) ** 2)), groups * (people - 1)
    pairs = _pairwise(logs, np.full(len(PAIRS), np.sqrt(2 * error / df / people)), df)
    return {**_f_test(_between_strategies(logs), error, (groups - 1, df)), "pairs": pairs}


def repeated_measures(logs: Array) -> Result:
    """With the Greenhouse-Geisser correction, and paired t tests."""
    people, groups = logs.shape
    residuals = logs - logs.mean(axis=0) - logs.mean(axis=1, keepdims=True) + logs.mean()
    scatter = residuals.T @ residuals
    df = groups - 1, (groups - 1) * (people - 1)
    test = _f_test(_between_strategies(logs), float(np.trace(scatter)), df)
    epsilon = np.trace(scatter) ** 2 / (df[0] * np.sum(scatter**2))
    spreads = np.array([np.std(logs[:, first] - logs[:, second], ddof=1) for first, second in PAIRS])
    return {
        **test,
        "epsilon": epsilon,
        "p_corrected": special.fdtrc(epsilon * df[0], epsilon * df[1], test["f"]),
        "pairs": _pairwise(logs, spreads / np.sqrt(people), people - 1),
    }


def compare(mean_distances: ArrayLike) -> Result:
    """Takes a row a participant and a column a strategy, in the order of `STRATEGIES`.

    The tests are None where they are undefined: for one participant, or for rows that are all the same.
    """
    means = np.asarray(mean_distances, dtype=float)
    if means.shape[1:] != (len(STRATEGIES),) or not means.size or not np.all(np.isfinite(means) & (means > 0)):
        raise InputError(f"give a row for each participant, with a distance above 0 for {', '.join(STRATEGIES)}")
    people, logs = len(means), np.log(means)
    overall = dict(zip(STRATEGIES, means.mean(axis=0), strict=True))
    errors = means.std(axis=0, ddof=1) / np.sqrt(people) if people > 1 else np.full(len(STRATEGIES), np.nan)
    testable = np.ptp(logs, axis=0).max() > 1e-9
    with np.errstate(divide="ignore", invalid="ignore"):
        return {
            "participants": people,
            "mean_distance": overall,
            "standard_error": dict(zip(STRATEGIES, errors, strict=True)),
            "ratios": {
                f"{hidden}_to_{plain}": overall[hidden] / overall[plain]
                for hidden, plain in itertools.product(STRATEGIES[:2], STRATEGIES[2:])
            },
            "camouflage_came_closest": int(np.sum(means[:, :2].min(axis=1) < means[:, 2:].min(axis=1))),
            "anova": one_way(logs) if testable else None,
            "repeated_measures": repeated_measures(logs) if testable else None,
        }
