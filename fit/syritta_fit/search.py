"""Choosing whatever the user left out: many structures are fitted, and `judging` picks among them.

Effort is counted in arithmetic, not in seconds, so the same data always gives the same model.
"""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from dataclasses import replace
from typing import NamedTuple

from syritta_core.errors import InputError
from syritta_fit import growth
from syritta_fit.dense import nested_models
from syritta_fit.estimation import Problem, Structure
from syritta_fit.freerun import Runs, with_coefficients
from syritta_fit.judging import EXACT, Contender, ranked
from syritta_fit.model import Estimate, window
from syritta_fit.modelfile import Model
from syritta_fit.recording import Recording
from syritta_fit.refinement import refine
from syritta_fit.request import Request
from syritta_fit.selection import term_penalty
from syritta_fit.terms import Variable

REACHES = (0, 1, 2, 3, 4, 5, 6, 8, 12, 20, 30, 45, 70)
SPACED_LAGS = (0, 1, 2, 4, 8, 16, 32, 64)  # for oversampled data
SCREENED = 10  # lagged signals of the best linear model that are offered in products
AUTOMATIC_NOISE_LAGS = 4
SEARCHED_ROWS = 50_000
GROWN_ROWS = 5000
MOST_CANDIDATES = 6000
MOST_GROWN_CANDIDATES = 700
MOST_FOR_PAPER = 200
MOST_DENSE = 300
TYPICAL_CANDIDATES = 200  # one penalty for every structure, so that equal models score alike
GROWTH_STEPS = 32
REFINING_STEPS = 40
# In multiply-adds of a sweep, of which a core does some 10 to 30 billion a second.
LINEAR_EFFORT = 4e10
PRODUCT_EFFORT = 1.5e11
NOISE_EFFORT = 4e10
FREE_RUN_EFFORT = 2e11
FREE_RUN_TERM = 100  # the effort of one term and one derivative at one row

LEAST_SQUARES = "least squares"
REFINED = "least squares, refined on free-run error"
GROWN = "terms and coefficients chosen on free-run error"


class Shape(NamedTuple):
    degree: int
    variables: tuple[Variable, ...]
    linear: tuple[Variable, ...] = ()

    @property
    def count(self) -> int:
        return math.comb(len(self.variables) + self.degree, self.degree) + len(self.linear)

    @property
    def window(self) -> int:
        return max((lag for _, lag in self.variables + self.linear), default=0)


class Result(NamedTuple):
    recording: Recording
    estimates: list[Estimate]
    notes: Model


def search(request: Request, pool: Executor | None, progress: Callable[[float], None]) -> Result:
    result = _as_asked(request, pool) if request.leaves_little else None
    result = result or Search(request, pool, progress).run()
    progress(1)
    return result


def _as_asked(request: Request, pool: Executor | None) -> Result | None:
    """None if the residuals call for noise terms and the user left those open."""
    assert request.degree is not None
    variables, outputs = request.variables(0, 0), range(request.recording.output_count)
    fits = []
    for recording in request.frames(thorough=False):
        problems = [Problem(recording, o, request.structure(o, request.degree, variables), pool) for o in outputs]
        estimates = [problem.estimate() for problem in problems]
        fits.append((problems, estimates))
    problems, estimates = min(fits, key=lambda fit: _one_step_criterion(*fit)) if len(fits) > 1 else fits[0]
    if request.noise_is_open and any(map(Problem.leaves_colour, problems, estimates)):
        return None
    recording = problems[0].whole
    if not request.refine:
        return Result(recording, estimates, {"method": "the paper's procedure" if request.as_paper else LEAST_SQUARES})
    refined = refine(recording, estimates, REFINING_STEPS)
    if refined is None:
        raise InputError("the model diverges on the training data even after refinement. Leave n_terms out")
    return Result(recording, refined, {"method": REFINED})


def _one_step_criterion(problems: list[Problem], estimates: list[Estimate]) -> float:
    rows, signals = problems[0].recording.usable_rows(0), problems[0].recording.output_signals
    return sum(
        rows * math.log(max(estimate.variance, EXACT * signal.deviation**2, 1e-300))
        + math.log(rows) * len(estimate.terms)
        for estimate, signal in zip(estimates, signals, strict=True)
    )


class Search:
    def __init__(self, request: Request, pool: Executor | None, progress: Callable[[float], None]) -> None:
        self.request, self.pool, self.progress = request, pool, progress
        self.outputs = range(request.recording.output_count)
        self.samples = {frame.sample(SEARCHED_ROWS): frame for frame in request.frames(thorough=True)}
        self.first = next(iter(self.samples))
        self.rows = self.first.usable_rows(0)
        self.reaches = [reach for reach in REACHES if self._can_reach(reach)]
        widest = request.structure(0, 1, request.variables(self.reaches[-1], self.reaches[-1]))
        lags = [lag for _, lag in widest.variables] + [lag for terms in request.force for t in terms for _, lag in t]
        self.window = max(lags, default=0)
        self.runs = {sample: Runs(sample, self.window) for sample in self.samples}
        self.contenders: list[Contender] = []
        self.fitted: dict[tuple[Recording, Shape], Contender] = {}
        self.refusal: InputError | None = None

    def _can_reach(self, reach: int) -> bool:
        """Longer lags must leave a larger share of the rows usable."""
        share = 0.3 if reach <= 2 else 0.5 if reach <= 5 else 0.75 if reach <= 12 else 0.95
        usable = self.first.usable_rows(reach + self.request.delay)
        return not reach or (usable >= share * self.rows and usable >= 8 * reach)

    def run(self) -> Result:
        request = self.request
        linear = self._shapes([1] if request.degree in (None, 1) or not request.lags_given else [])
        self._fit_all(linear, LINEAR_EFFORT, 0, 0.3)
        if linear and request.leaves_terms_open:
            self._fit_dense()
        degrees = [2, 3, 4, 5] if request.degree is None else [request.degree]
        self._fit_all([shape for shape in self._shapes(degrees) if shape not in linear], PRODUCT_EFFORT, 0.3, 0.55)
        if request.noise_is_open:
            self._add_noise_terms()
        # Models tuned on free runs have no noise terms, so they compete only if none were asked for.
        tunable = request.has_feedback and self.first.input_count and not request.noise_lags
        if tunable and request.refine is not False and not request.as_paper:
            self._tune_on_free_runs()
        for contender in ranked(self.contenders, self.runs):
            if result := self._finished(contender):
                return result
        if self.refusal and not self.contenders:
            raise self.refusal
        return self._without_feedback()

    @property
    def solved(self) -> bool:
        return any(contender.cost <= EXACT for contender in self.contenders)

    def _shapes(self, degrees: list[int]) -> list[Shape]:
        """The cheapest first."""
        request = self.request
        choices = [(request.variables(reach, reach), ()) for reach in self.reaches]
        shapes = [Shape(degree, *choice) for degree in degrees for choice in choices]
        if not request.lags_given and degrees != [1]:
            shapes += [Shape(degree, *choice) for degree in degrees if degree <= 3 for choice in self._sparse_lags()]
        shapes = sorted(dict.fromkeys(shapes), key=lambda shape: shape.count)
        most = min(MOST_FOR_PAPER, self.rows // 4) if request.as_paper or request.n_terms == "all" else MOST_CANDIDATES
        affordable = [s for s in shapes if s.count <= (most if s.degree <= 3 or request.degree else min(most, 500))]
        return affordable or (shapes[:1] if request.degree in degrees or degrees == [1] else [])

    def _sparse_lags(self) -> Iterator[tuple[tuple[Variable, ...], tuple[Variable, ...]]]:
        """Few variables with long lags: evenly spaced in the logarithm, or those of the best linear model."""
        request, inputs = self.request, self.first.input_count
        every = request.variables(self.reaches[-1], self.reaches[-1])
        for longest in (8, 64):
            spaced = [lag for lag in SPACED_LAGS if lag <= longest]
            kept = set(request.variables(0, 0))
            yield tuple(v for v in every if v in kept or v[1] - (request.delay if v[0] < inputs else 0) in spaced), ()
        if self.fitted:
            best = min(self.fitted.values(), key=lambda contender: contender.one_step)
            by_rank = sorted((rank, t[0]) for e in best.estimates for rank, t in enumerate(e.terms) if len(t) == 1)
            used = [variable for variable in dict.fromkeys(variable for _, variable in by_rank) if variable in every]
            chosen = {*used[:SCREENED], *request.variables(0, 1)}.intersection(every)
            yield tuple(sorted(chosen)), tuple(sorted(set(used) - chosen))

    def _effort(self, shape: Shape, terms: int) -> float:
        """Two sweeps a term. A sweep's linear terms cost several times its products."""
        width = shape.count + 6 * (len(shape.variables) + len(shape.linear)) + 3 * terms
        return float(len(self.outputs) * self.rows * width * (1.5 * terms + 10))

    def _fit_all(self, shapes: list[Shape], effort: float, begin: float, end: float) -> None:
        left, terms = effort, 10
        for place, shape in enumerate(shapes):
            frames = list(self.samples)[: 1 if shape.degree == 1 and self.request.degree != 1 else None]
            for sample in frames:
                if self.contenders and self._effort(shape, min(terms, shape.count)) > left:
                    return
                if contender := self._fit(sample, shape):
                    self.fitted[sample, shape] = contender
                    terms = max(len(estimate.terms) for estimate in contender.estimates)
                    left -= self._effort(shape, terms)
            self.progress(begin + (end - begin) * max(1 - left / effort, (place + 1) / len(shapes)))

    def _problems(self, sample: Recording, shape: Shape, noise_lags: int = 0) -> list[Problem]:
        def structure(output: int) -> Structure:
            noise = tuple((len(sample.signals) + output, lag) for lag in range(1, noise_lags + 1))
            return self.request.structure(output, shape.degree, shape.variables, shape.linear + noise)

        return [Problem(sample, output, structure(output), self.pool) for output in self.outputs]

    def _fit(self, sample: Recording, shape: Shape, noise_lags: int = 0) -> Contender | None:
        try:
            estimates = [problem.estimate() for problem in self._problems(sample, shape, noise_lags)]
        except InputError as error:
            self.refusal = error
            return None
        if noise_lags and not all(estimate.converged for estimate in estimates):
            return None
        return self._enter(sample, estimates, (LEAST_SQUARES, sample, shape))

    def _enter(self, sample: Recording, estimates: list[Estimate], family: object) -> Contender:
        runs = self.runs[sample]
        table = runs.table(estimates)
        rows = max(runs.count // len(self.outputs), 1)
        one_step = sum(rows * math.log(max(variance, EXACT)) for variance in runs.one_step_costs(table))
        one_step += term_penalty(rows, TYPICAL_CANDIDATES) * len(table.coefficients)
        contender = Contender(sample, estimates, LEAST_SQUARES, family, runs.cost(table), one_step)
        self.contenders.append(contender)
        return contender

    def _enter_tuned(self, sample: Recording, estimates: list[Estimate], method: str, shape: Shape) -> Contender:
        cost = self.runs[sample].cost(self.runs[sample].table(estimates))
        self.contenders.append(Contender(sample, estimates, method, (method, sample, shape), cost, math.inf))
        return self.contenders[-1]

    def _fit_dense(self) -> None:
        request = self.request
        choices = [request.variables(reach, reach) for reach in self.reaches]
        choices = [each for each in dict.fromkeys(choices) if 0 < len(each) <= min(MOST_DENSE, self.rows / 10)]
        variables = list(dict.fromkeys(variable for each in choices for variable in each))
        if variables and self.first.usable_rows(self.window):
            for estimates in nested_models(self.first, variables, list(map(len, choices))):
                self._enter(self.first, estimates, "dense")

    def _add_noise_terms(self) -> None:
        """Long lags can stand in for noise terms, so the smallest structures are tried as well as the best."""
        best = sorted(self.fitted, key=lambda key: self.fitted[key].one_step)[:3]
        small = sorted(self.fitted, key=lambda key: self.fitted[key].cost * key[1].count ** 0.1)[:3]
        left = NOISE_EFFORT
        for sample, shape in dict.fromkeys(best + small):
            estimates = self.fitted[sample, shape].estimates
            effort = 10 * self._effort(shape, max(len(estimate.terms) for estimate in estimates))
            if (effort <= left or len(self.fitted) == 1) and not self.solved:
                left -= effort
                self._fit(sample, shape, min(AUTOMATIC_NOISE_LAGS, self.window))

    def _tune_on_free_runs(self) -> None:
        """Refines the most promising fits, and grows new models in the structures that are small enough."""
        left = FREE_RUN_EFFORT
        promising = sorted(self.fitted, key=lambda key: self.fitted[key].cost)
        for sample, shape in promising:
            start = self.fitted[sample, shape]
            effort = self._free_run_effort(start.size, self.rows) * 10
            if start.cost < math.inf and left - effort > FREE_RUN_EFFORT * 0.7 and not self.solved:
                left -= effort
                process = [estimate.without_noise(len(sample.signals)) for estimate in start.estimates]
                runs = Runs(sample, window(process))
                table = runs.table(process)
                runs.descend(table, 15, tolerance=1e-3)
                self._enter_tuned(sample, with_coefficients(process, table), REFINED, shape)
        if self.request.n_terms is not None:
            return
        small = [key for key in self.fitted if key[1].count * len(self.outputs) <= MOST_GROWN_CANDIDATES]
        small = [key for key in small if any(column >= self.first.input_count for column, _ in key[1].variables)]
        for place, (sample, shape) in enumerate(sorted(small, key=lambda key: key[1].count)):
            if left < 0 or self.solved:
                return
            left -= self._grow(sample, shape)
            self.progress(0.6 + 0.38 * min(1, max(1 - left / FREE_RUN_EFFORT, (place + 1) / len(small))))

    def _free_run_effort(self, terms: int, rows: int) -> float:
        """Of one run with its derivatives."""
        return float(rows * terms * (FREE_RUN_TERM + len(self.outputs) * (20 + 2 * terms)) + 3e6)

    def _grow(self, sample: Recording, shape: Shape) -> float:
        """Gives the effort spent."""
        request, part = self.request, sample.sample(GROWN_ROWS)
        problems = self._problems(part, shape)
        offered = [problem.offered() for problem in problems]
        runs = Runs(part, max(problem.candidates.window for problem in problems))
        if not runs.count:
            return 0
        near = tuple(v for v in shape.variables if v[0] < sample.input_count or v[1] <= 2)
        start = [problem.small_model(near) for problem in problems]
        if runs.cost(runs.table(start)) == math.inf:
            start = [problem.small_model(()) for problem in problems]
        effort, rows = 0.0, len(runs.tape)
        for estimates in growth.grow(runs, start, offered, request.force, GROWTH_STEPS * len(self.outputs)):
            contender = self._enter_tuned(sample, estimates, GROWN, shape)
            effort += 20 * self._free_run_effort(contender.size, rows)
            effort += FREE_RUN_TERM * (3 * rows * shape.count * len(self.outputs) ** 2 + self.rows * contender.size)
        return effort

    def _finished(self, contender: Contender) -> Result | None:
        """The model on all the rows that its own lags allow. None if it diverges there."""
        recording, method = self.samples[contender.recording], contender.method
        problems = [
            Problem(recording, output, Structure(1, (), force=tuple(estimate.terms)), self.pool)
            for output, estimate in enumerate(contender.estimates)
        ]
        estimates = contender.estimates
        if not self.request.as_paper:
            estimates = [problem.reestimate(each) for problem, each in zip(problems, contender.estimates, strict=True)]
        if method != LEAST_SQUARES:
            estimates = list(map(_keeping, estimates, contender.estimates))
        if method != LEAST_SQUARES or self.request.refine:
            effort = self._free_run_effort(contender.size, recording.usable_rows(0))
            steps = max(2, min(REFINING_STEPS, int(FREE_RUN_EFFORT / 4 / effort)))
            # A model that was tuned on every row stays as it was judged.
            as_judged = method != LEAST_SQUARES and recording.sample(GROWN_ROWS) is recording
            refined = refine(recording, estimates, 0 if as_judged else steps)
            if refined is None:
                return None
            estimates, method = refined, REFINED if method == LEAST_SQUARES else method
        runs = Runs(recording, window([each.without_noise(len(recording.signals)) for each in estimates]))
        if runs.cost(runs.table(estimates)) == math.inf:
            return None
        return Result(recording, estimates, {"method": method, "models_compared": len(self.contenders)})

    def _without_feedback(self) -> Result:
        """A model that uses no past outputs cannot diverge."""
        recording, request = self.samples[self.first], self.request
        variables = tuple(v for v in request.variables(self.reaches[-1], 0) if v[0] < recording.input_count)
        if request.n_terms is None and not request.as_paper:
            estimates = [problem.estimate() for problem in self._problems(recording, Shape(1, variables))]
            runs = Runs(recording, window(estimates))
            if runs.cost(runs.table(estimates)) < math.inf:
                return Result(recording, estimates, {"method": LEAST_SQUARES, "models_compared": len(self.contenders)})
        raise InputError(
            "every model with these settings diverges on the training data. Leave more settings out, "
            "or give degree, lags and n_terms to get the model regardless"
        )


def _keeping(estimate: Estimate, tuned: Estimate) -> Estimate:
    """The tuned coefficients, with the least-squares fit's order and error reduction ratios."""
    ratios = dict(zip(estimate.terms, estimate.ratios, strict=True))
    pairs = sorted(zip(tuned.terms, tuned.coefficients, strict=True), key=lambda pair: -ratios.get(pair[0], 0))
    terms = [term for term, _ in pairs]
    return replace(
        estimate, terms=terms, coefficients=[c for _, c in pairs], ratios=[ratios.get(t, 0.0) for t in terms]
    )
