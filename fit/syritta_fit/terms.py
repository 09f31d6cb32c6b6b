"""Terms, sets of candidate terms, and the terms that users write out."""

import itertools
import math
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from syritta_core.errors import InputError
from syritta_core.polynomial import MAX_DEGREE, MAX_LAG

Variable = tuple[int, int]  # a column of the tape, and a lag
Term = tuple[Variable, ...]  # sorted; a power is a repeated variable, and the constant is empty

MAX_CANDIDATES = 500_000
LEAST_DEPTH = 3  # the sweep multiplies three factors at a time


def window_of(terms: Iterable[Term]) -> int:
    return max((lag for term in terms for _, lag in term), default=0)


class Candidates(NamedTuple):
    """A row of `factors` for each candidate: places in `variables`, from 1, padded in front with 0."""

    variables: list[Variable]
    factors: np.ndarray[Any, np.dtype[np.intc]]

    @classmethod
    def products(cls, variables: Sequence[Variable], degree: int, levels: Sequence[int]) -> "Candidates":
        """Every product up to `degree`, lowest first.

        A signal with n distinct `levels` has no new powers from the nth on: a binary input has no square.
        """
        count = math.comb(len(variables) + degree, degree)
        if count > MAX_CANDIDATES:
            raise InputError(
                f"degree {degree} in {len(variables)} lagged signals gives {count:,} candidate terms; the limit "
                f"is {MAX_CANDIDATES:,}. Lower the degree, or name fewer lags"
            )
        depth = max(degree, LEAST_DEPTH)
        rows = itertools.combinations_with_replacement(range(len(variables) + 1), degree)
        factors = np.zeros((count, depth), np.intc)
        flat = np.fromiter(itertools.chain.from_iterable(rows), np.intc, count * degree)
        factors[:, depth - degree :] = flat.reshape(count, degree)
        for place, (column, _) in enumerate(variables, 1):
            if column < len(levels) and levels[column] <= degree:
                factors = factors[(factors == place).sum(axis=1) < levels[column]]
        return cls(list(variables), factors)

    @classmethod
    def of(cls, terms: Sequence[Term]) -> "Candidates":
        return cls([], np.zeros((0, LEAST_DEPTH), np.intc)).including(terms)[0]

    def including(self, terms: Sequence[Term]) -> tuple["Candidates", list[int]]:
        """These candidates followed by whichever terms they lack, and the place of each term."""
        if not terms:
            return self, []
        variables = list(dict.fromkeys([*self.variables, *sorted({v for term in terms for v in term})]))
        numbers = {variable: place for place, variable in enumerate(variables, 1)}
        depth = max(self.factors.shape[1], *map(len, terms))
        old = np.zeros((len(self.factors), depth), np.intc)
        old[:, depth - self.factors.shape[1] :] = self.factors
        places = {tuple(row): place for place, row in enumerate(old.tolist())}
        rows = [(0,) * (depth - len(term)) + tuple(sorted(map(numbers.__getitem__, term))) for term in terms]
        found = [places.setdefault(row, len(places)) for row in rows]
        return Candidates(variables, np.array(list(places), np.intc)), found

    def term(self, place: int | np.intp) -> Term:
        return tuple(sorted(self.variables[number - 1] for number in self.factors[place].tolist() if number))

    def using(self, column: int) -> np.ndarray[Any, np.dtype[np.bool_]]:
        uses = np.array([False] + [variable[0] == column for variable in self.variables])
        return np.asarray(uses[self.factors].any(axis=1))

    @property
    def window(self) -> int:
        return max([lag for _, lag in self.variables], default=0)


def parse_term(written: str | Sequence[Sequence[Any]], names: Sequence[str], input_count: int) -> Term:
    """A term as equations print it ("u[k-1] y[k-2]^2", or "1"), or as a list of (name, lag)."""
    try:
        given: Any = _factors_in(written, names) if isinstance(written, str) else written
        pairs = [(name, lag) for name, lag in given]
    except (TypeError, ValueError):
        raise InputError(
            f"cannot read the term {written!r}. Write it like '1' or 'u[k-1] y[k-2]^2', "
            f"with these signals: {', '.join(names)}"
        ) from None
    if len(pairs) > MAX_DEGREE:
        raise InputError(f"the term {written!r} has a degree above {MAX_DEGREE}")
    for name, lag in pairs:
        if name not in names:
            raise InputError(f"the term {written!r} uses {name!r}; the signals are {', '.join(names)}")
        least = 0 if names.index(name) < input_count else 1
        if not isinstance(lag, int) or not least <= lag <= MAX_LAG:
            raise InputError(f"in the term {written!r}, the lag of {name} must be from {least} to {MAX_LAG}")
    return tuple(sorted((names.index(name), lag) for name, lag in pairs))


def _factors_in(text: str, names: Sequence[str]) -> list[tuple[str, int]]:
    if text.strip() == "1":
        return []
    known = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    factor = re.compile(rf"[\s*]*({known})(?:[\[(]\s*[kt]\s*(?:-\s*(\d+))?\s*[\])])?(?:(?:\^|\*\*)(\d\d?))?\s*")
    if factor.sub("", text) or not text:
        raise ValueError(text)
    return [(name, int(lag or 0)) for name, lag, power in factor.findall(text) for _ in range(int(power or 1))]
