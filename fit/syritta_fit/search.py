"""Choosing whatever the user left out: many structures are fitted, and `judging` picks among them.

Effort is counted in arithmetic, not in seconds, so the same data always gives the same model.
"""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from dataclasses import replace

from syritta_core.errors import InputError
from syritta_fit import growth
from syritta_fit.dense import nested_models
from syritta_fit.estimation import Problem, Structure
from syritta_fit.freerun import Runs, with_coefficients
from syritta_fit.judging import EXACT, Contender, Jury
from syritta_fit.model import Estimate, Fit, window
from syritta_fit.recording import Recording
from syritta_fit.refinement import refine
from syritta_fit.request import Request
from syritta_fit.selection import term_penalty
from syritta_fit.shapes import Shape, Shapes, Variables

AUTOMATIC_NOISE_LAGS = 4
SEARCHED_ROWS = 50_000
GROWN_ROWS = 5000
MOST_GROWN_CANDIDATES = 700
MOST_PUPILS = 6
MOST_DENSE = 300  # variables
TYPICAL_CANDIDATES = 200  # one penalty for every structure, so that equal models score alike
GROWTH_STEPS = 32
ROWS_A_TERM = 6  # with fewer, a grown model passes through the noise
REFINING_STEPS = 40
DRIFT_GAIN = 2  # the factor by which the sample's age must cut the free run's cost
# In multiply-adds of a sweep, of which a core does some 10 to 30 billion a second.
LINEAR_EFFORT = 4e10
PRODUCT_EFFORT = 1.5e11
NOISE_EFFORT = 4e10
DRIFT_EFFORT = 2e10
REFINING_EFFORT = 5e10
GROWING_EFFORT = 1.2e11
LEARNING_EFFORT = 1e11
FREE_RUN_TERM = 100  # the effort of one term and one derivative at one row

LEAST_SQUARES = "least squares"
REFINED = "least squares, refined on free-run error"
GROWN = "terms and coefficients chosen on free-run error"
LEARNED = "chosen on free-run error, and to agree with a committee of models on other inputs"


Progress = Callable[[float], None]


class Search:
    def __init__(self, request: Request, pool: Executor | None) -> None:
        self.request, self.pool = request, pool
        self.outputs = range(request.recording.output_count)
        self.samples = {frame.sample(SEARCHED_ROWS): frame for frame in request.frames(thorough=True)}
        self.first = next(iter(self.samples))
        self.shapes = Shapes(request, self.first)
        self.rows = self.shapes.rows
        self.runs = {sample: Runs(sample, self.shapes.window) for sample in self.samples}
        self.contenders: list[Contender] = []
        self.fitted: dict[tuple[Recording, Shape], Contender] = {}
        self.last_error: InputError | None = None

    @property
    def solved(self) -> bool:
        return any(contender.cost <= EXACT for contender in self.contenders)

    @property
    def refusal(self) -> InputError | None:
        """Why nothing could be fitted, if so."""
        return None if self.contenders else self.last_error

    def fit_least_squares(self, progress: Progress) -> None:
        linear = self.shapes.linear()
        self._fit_all(linear, LINEAR_EFFORT, lambda done: progress(0.3 * done))
        best = min(self.contenders, key=lambda contender: contender.one_step, default=None)
        if linear and self.request.leaves_terms_open:
            self._fit_dense()
        nonlinear = self.shapes.nonlinear(best.estimates if best else [])
        self._fit_all(nonlinear, PRODUCT_EFFORT, lambda done: progress(0.3 + 0.7 * done))

    def improves_with_age(self) -> bool:
        """Whether the best structures do far better when they are also given each sample's age."""
        if self.solved or not self.fitted:
            return False
        aged = Search(self.request.on(self.request.recording.with_age()), self.pool)
        frames, left = dict(zip(self.samples, aged.samples, strict=True)), DRIFT_EFFORT

        def moved(variables: Variables) -> Variables:
            return tuple((column + 1, lag) for column, lag in variables)

        for sample, shape in sorted(self.fitted, key=lambda key: self.fitted[key].cost)[:8]:
            if (left := left - self._effort(shape, self.fitted[sample, shape].longest)) > 0:
                aged._fit(frames[sample], Shape(shape.degree, ((0, 0), *moved(shape.variables)), moved(shape.linear)))
        best = min(contender.cost for contender in self.contenders)
        return any(DRIFT_GAIN * contender.cost < best for contender in aged.contenders)

    def best_first(self, progress: Progress) -> Iterator[Fit]:
        """Adds the costlier kinds of model, then finishes each in order of merit."""
        request = self.request
        if request.noise_is_open:
            self._add_noise_terms()
        # Models tuned on free runs have no noise terms, so they compete only if none were asked for.
        tunable = request.has_feedback and self.first.input_count and not request.noise_lags
        tunable = tunable and request.refine is not False and not request.as_paper
        if tunable:
            self._refine_promising()
        if growable := tunable and request.n_terms is None:
            self._grow_all(lambda done: progress(0.6 * done))
        jury = Jury(self.contenders, self.runs)
        if growable and jury.divided:
            self._learn_from(jury, lambda done: progress(0.6 + 0.4 * done))
        yield from filter(None, map(self._finished, jury.ranked()))
        # A model that uses no past outputs cannot diverge.
        inputs = tuple(variable for variable in self.shapes.nested[-1] if variable[0] < self.first.input_count)
        if self.contenders and (last := self._fit(self.first, Shape(1, inputs))):
            yield from filter(None, [self._finished(last)])

    def _effort(self, shape: Shape, terms: int) -> float:
        """Two sweeps a term. A sweep's linear terms cost several times its products."""
        width = shape.size + 6 * (len(shape.variables) + len(shape.linear)) + 3 * terms
        return float(len(self.outputs) * self.rows * width * (1.5 * terms + 10))

    def _fit_all(self, shapes: list[Shape], effort: float, progress: Progress) -> None:
        left, terms = effort, 10
        for place, shape in enumerate(shapes, 1):
            # Centring changes little in a linear model.
            for sample in [self.first] if shape.degree == 1 and self.request.degree != 1 else self.samples:
                if place > 1 and self._effort(shape, min(terms, shape.size)) > left:
                    return
                if contender := self._fit(sample, shape):
                    self.fitted[sample, shape], terms = contender, contender.longest
                    left -= self._effort(shape, terms)
            progress(min(1, max(1 - left / effort, place / len(shapes))))

    def _problems(self, sample: Recording, shape: Shape, noise_lags: int = 0) -> list[Problem]:
        def structure(output: int) -> Structure:
            noise = tuple((len(sample.signals) + output, lag) for lag in range(1, noise_lags + 1))
            return self.request.structure(output, shape.degree, shape.variables, shape.linear + noise)

        return [Problem(sample, output, structure(output), self.pool) for output in self.outputs]

    def _fit(self, sample: Recording, shape: Shape, noise_lags: int = 0) -> Contender | None:
        try:
            estimates = [problem.estimate() for problem in self._problems(sample, shape, noise_lags)]
        except InputError as error:
            self.last_error = error
            return None
        if noise_lags and not all(estimate.converged for estimate in estimates):
            return None
        return self._enter(sample, estimates, shape)

    def _enter(self, sample: Recording, estimates: list[Estimate], shape: Shape) -> Contender:
        runs = self.runs[sample]
        table = runs.table(estimates)
        rows = max(runs.count // len(self.outputs), 1)
        one_step = sum(rows * math.log(max(variance, EXACT)) for variance in runs.one_step_costs(table))
        one_step += term_penalty(rows, TYPICAL_CANDIDATES) * len(table.coefficients)
        contender = Contender(sample, estimates, LEAST_SQUARES, shape, runs.cost(table), one_step)
        self.contenders.append(contender)
        return contender

    def _enter_tuned(self, sample: Recording, estimates: list[Estimate], method: str, shape: Shape) -> Contender:
        cost = self.runs[sample].cost(self.runs[sample].table(estimates))
        self.contenders.append(Contender(sample, estimates, method, shape, cost, math.inf))
        return self.contenders[-1]

    def _fit_dense(self) -> None:
        choices = [each for each in self.shapes.nested if 0 < len(each) <= min(MOST_DENSE, self.rows / 10)]
        variables = list(dict.fromkeys(variable for each in choices for variable in each))
        if variables and self.first.usable_rows(self.shapes.window):
            for estimates in nested_models(self.first, variables, list(map(len, choices))):
                self._enter(self.first, estimates, Shape(1, tuple(variables)))

    def _add_noise_terms(self) -> None:
        """Long lags can stand in for noise terms, so the smallest structures are tried as well as the best."""
        best = sorted(self.fitted, key=lambda key: self.fitted[key].one_step)[:3]
        small = sorted(self.fitted, key=lambda key: self.fitted[key].cost * key[1].size ** 0.1)[:3]
        left = NOISE_EFFORT
        for sample, shape in dict.fromkeys(best + small):
            effort = 10 * self._effort(shape, self.fitted[sample, shape].longest)
            if (effort <= left or len(self.fitted) == 1) and not self.solved:
                left -= effort
                self._fit(sample, shape, min(AUTOMATIC_NOISE_LAGS, self.shapes.window))

    def _refine_promising(self) -> None:
        left = REFINING_EFFORT
        for (sample, shape), start in sorted(self.fitted.items(), key=lambda item: item[1].cost):
            effort = 10 * self._free_run_effort(start.size, self.rows)
            if start.cost < math.inf and effort < left and not self.solved:
                left -= effort
                runs = Runs(sample, window(start.estimates))
                table = runs.table(start.estimates)
                runs.descend(table, 15, tolerance=1e-3)
                self._enter_tuned(sample, with_coefficients(start.estimates, table), REFINED, shape)

    def _can_grow(self, shape: Shape) -> bool:
        feeds_back = any(column >= self.first.input_count for column, _ in shape.variables)
        return feeds_back and shape.size * len(self.outputs) <= MOST_GROWN_CANDIDATES

    def _learn_from(self, jury: Jury, progress: Progress) -> None:
        """Grows models that follow both the data and, on other inputs, the committee's median."""
        left, known = LEARNING_EFFORT, len(self.contenders)
        keys = dict.fromkeys((each.recording, each.shape) for each in jury.ranked() if self._can_grow(each.shape))
        for sample, shape in list(keys)[:MOST_PUPILS]:
            if left > 0:
                left -= self._grow(sample, shape, jury.lesson(sample, sample.sample(GROWN_ROWS)), LEARNED)
                progress(min(1, 1 - left / LEARNING_EFFORT))
        for contender in self.contenders[known:]:
            jury.admit(contender)

    def _grow_all(self, progress: Progress) -> None:
        left = GROWING_EFFORT
        small = [key for key in self.fitted if self._can_grow(key[1])]
        for place, (sample, shape) in enumerate(sorted(small, key=lambda key: key[1].size), 1):
            if left < 0 or self.solved:
                return
            left -= self._grow(sample, shape, sample.sample(GROWN_ROWS), GROWN)
            progress(min(1, max(1 - left / GROWING_EFFORT, place / len(small))))

    def _free_run_effort(self, terms: int, rows: int) -> float:
        """Of one run with its derivatives."""
        return float(rows * terms * (FREE_RUN_TERM + len(self.outputs) * (20 + 2 * terms)) + 3e6)

    def _grow(self, sample: Recording, shape: Shape, part: Recording, method: str) -> float:
        """Grows models on `part` and scores them on `sample`. Gives the effort spent."""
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
        room = self.rows // ROWS_A_TERM - max(len(estimate.terms) for estimate in start)
        steps = min(GROWTH_STEPS, room) * len(self.outputs)
        for estimates in growth.grow(runs, start, offered, self.request.force, steps):
            contender = self._enter_tuned(sample, estimates, method, shape)
            effort += 20 * self._free_run_effort(contender.size, rows)
            effort += FREE_RUN_TERM * (3 * rows * shape.size * len(self.outputs) ** 2 + self.rows * contender.size)
        return effort

    def _finished(self, contender: Contender) -> Fit | None:
        """The model on all the rows that its own lags allow. None if it cannot be refined there."""
        recording, method = self.samples[contender.recording], contender.method
        problems = [
            Problem(recording, output, Structure(1, (), force=tuple(estimate.terms)), self.pool)
            for output, estimate in enumerate(contender.estimates)
        ]
        estimates = contender.estimates
        if not self.request.as_paper:
            estimates = list(map(Problem.reestimate, problems, estimates))
        if method != LEAST_SQUARES:
            estimates = list(map(_keeping, estimates, contender.estimates))
        if method != LEAST_SQUARES or self.request.refine:
            effort = self._free_run_effort(contender.size, recording.usable_rows(0))
            steps = max(2, min(REFINING_STEPS, int(REFINING_EFFORT / effort)))
            # A model that was tuned on every row, or on more than the data, stays as it was judged.
            as_judged = method == LEARNED or (method != LEAST_SQUARES and recording.sample(GROWN_ROWS) is recording)
            refined = refine(recording, estimates, 0 if as_judged else steps)
            if refined is None:
                return None
            estimates, method = refined, REFINED if method == LEAST_SQUARES else method
        return Fit(recording, estimates, {"method": method, "models_compared": len(self.contenders)})


def _keeping(estimate: Estimate, tuned: Estimate) -> Estimate:
    """The tuned coefficients, with the least-squares fit's order and error reduction ratios."""
    ratios = dict(zip(estimate.terms, estimate.ratios, strict=True))
    pairs = sorted(zip(tuned.terms, tuned.coefficients, strict=True), key=lambda pair: -ratios.get(pair[0], 0))
    terms = [term for term, _ in pairs]
    return replace(
        estimate, terms=terms, coefficients=[c for _, c in pairs], ratios=[ratios.get(t, 0.0) for t in terms]
    )
