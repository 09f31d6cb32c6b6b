"""Picking one model from many, on the training data alone.

A model's score is an information criterion on its free-run error. Polynomials that match a recording equally
well can part ways on other inputs, and the median of several is then better than most of them. So the best
form a committee, which is run on rearrangements of the training input; straying from its median counts as error.
"""

import copy
import math
from dataclasses import dataclass

import numpy as np

from syritta_fit.freerun import Runs
from syritta_fit.model import Estimate
from syritta_fit.recording import Floats, Recording
from syritta_fit.shapes import Shape

EXACT = 1e-18  # of the output's variance: smaller errors are rounding, and count as equal
UNPREDICTABLE = 0.6  # with this share of the variance left, a free run says little about a model
BENEFIT_OF_DOUBT = 3  # terms' worth of score, for the model that the one-step criterion prefers
COMMITTEE = 20
COMMITTEE_SPREAD = 25  # terms' worth of score
SHORTLIST = 150
WORST_STRAYING = 20  # times a model's own error
FAR = 30.0  # standard deviations of the output: a run this far off is lost
LOST = 4.0  # the most squared distance that a row is charged
DIVIDED = 0.5  # straying, in the best model's errors, beyond which the committee's median is worth learning
TRIALS = 24
TRIAL_ROWS = 400
BLOCKS = (2, 6, 20)  # to a trial


@dataclass(eq=False)
class Contender:
    recording: Recording
    estimates: list[Estimate]
    method: str
    shape: Shape
    cost: float  # of the free run
    one_step: float  # the one-step criterion; infinite for a model tuned on free runs
    score: float = math.inf

    @property
    def family(self) -> object:
        """Models of one family are too alike to count as second opinions."""
        return self.method, self.recording, self.shape

    @property
    def size(self) -> int:
        return sum(len(each.without_noise(len(self.recording.signals)).terms) for each in self.estimates)

    @property
    def longest(self) -> int:
        return max(len(estimate.terms) for estimate in self.estimates)


class Jury:
    """`runs` holds the scored rows of each recording."""

    def __init__(self, contenders: list[Contender], runs: dict[Recording, Runs]) -> None:
        self.runs = runs
        self.stable = sorted((each for each in contenders if each.cost < math.inf), key=lambda each: each.cost)
        self.committee: list[Contender] = []
        self.divided = False
        if len(self.stable) < 2:
            return
        likeliest = min(self.stable, key=lambda each: each.one_step)
        if not likeliest.recording.input_count or self.stable[0].cost > UNPREDICTABLE:
            for each in self.stable:
                each.score = each.one_step
            return
        memory = float(np.median([_memory(runs[each.recording], each) for each in self.stable[:20]]))
        independent = max(runs[likeliest.recording].count / memory, 3)
        self.per_term = math.log(independent) / independent
        for each in self.stable:
            each.score = self._criterion(each)
        if likeliest.one_step < math.inf:
            likeliest.score -= BENEFIT_OF_DOUBT * self.per_term
        if self.stable[0].cost > EXACT:
            self._try_on_other_inputs()

    def ranked(self) -> list[Contender]:
        return sorted(self.stable, key=lambda each: each.score)

    def admit(self, contender: Contender) -> None:
        if contender.cost < math.inf:
            contender.score = self._criterion(contender)
            contender.score += math.log1p(self._straying(contender))
            self.stable.append(contender)

    def lesson(self, sample: Recording, part: Recording) -> Recording:
        """A part of the sample, followed by the trials with the committee's median as their output."""
        trials = self.trials[sample]
        values = trials.recording.values.copy()
        values[sample.input_count :] -= (
            np.where(np.abs(self.median) < FAR, self.median, np.nan).T / trials.weights[:, None]
        )
        other = part.only(np.vstack([part.experiments, trials.recording.experiments + part.values.shape[1]]))
        other.values, other.complete = np.hstack([part.values, values]), False
        return other

    def _criterion(self, contender: Contender) -> float:
        return math.log(max(contender.cost, EXACT)) + self.per_term * contender.size

    def _try_on_other_inputs(self) -> None:
        order = self.ranked()
        heads = {each.family: each for each in reversed(order)}.values()
        near = [each for each in heads if each.score < order[0].score + COMMITTEE_SPREAD * self.per_term]
        self.committee = sorted(near, key=lambda each: each.score)[:COMMITTEE]
        self.trials = {
            recording: Runs(_rearranged(recording, runs.window), runs.window) for recording, runs in self.runs.items()
        }
        self.median = np.median([self._trial(each) for each in self.committee], axis=0)
        shortlist = {*order[:SHORTLIST], *heads}
        reach = order[0].score + math.log1p(WORST_STRAYING)
        straying = {each: self._straying(each) for each in order if each in shortlist and each.score < reach}
        for each in order:
            each.score += math.log1p(straying.get(each, WORST_STRAYING))
        self.divided = len(self.committee) > 2 and min(straying.get(each, 0) for each in self.committee[:3]) > DIVIDED

    def _trial(self, contender: Contender) -> Floats:
        runs = self.trials[contender.recording]
        runs.run(runs.table(contender.estimates), to_the_end=True)
        with np.errstate(over="ignore"):
            return np.nan_to_num(runs.errors(), nan=FAR).clip(-FAR, FAR)

    def _straying(self, contender: Contender) -> float:
        """The mean squared distance from the median, over the model's own penalised error."""
        own = self._trial(contender)
        distances = np.where(np.abs(own) < FAR, np.minimum((own - self.median) ** 2, LOST), LOST)
        return min(float(np.mean(distances)) / math.exp(contender.score), WORST_STRAYING)


def _memory(runs: Runs, contender: Contender) -> float:
    """How many samples of the free-run error count as one independent sample."""
    runs.run(runs.table(contender.estimates))
    errors = runs.errors()
    spectrum = np.abs(np.fft.rfft(errors, 2 * len(errors), axis=0)) ** 2
    covariance = np.fft.irfft(spectrum.sum(axis=1))[: min(len(errors) // 10, 500) + 1]
    return float(1 + 2 * np.sum((covariance[1:] / covariance[0]) ** 2)) if covariance[0] > 0 else 1.0


def _rearranged(recording: Recording, window: int) -> Recording:
    """Experiments that each begin as some stretch of the data does, and go on with blocks of its input.

    A block may be backwards, or mirrored about the middle. Signals with few levels keep to their levels.
    """
    inputs, rng = recording.input_count, np.random.default_rng(0)
    u = recording.values[:inputs, np.concatenate([np.arange(*span) for span in recording.unbroken()])]
    starts = np.concatenate([np.arange(*span) for span in recording.usable(window)])
    middle, low, high = (each(u, axis=1, keepdims=True) for each in (np.mean, np.min, np.max))
    few_levels = np.array([[signal.levels < 4] for signal in recording.signals[:inputs]])
    mirrored = np.where(few_levels, low + high - u, np.clip(2 * middle - u, low, high))
    experiments: list[Floats] = []
    for trial, start in enumerate(rng.choice(starts, TRIALS)):
        source = (u, u[:, ::-1], u, mirrored)[trial % 4]
        block = max(1, min(u.shape[1], TRIAL_ROWS) // BLOCKS[trial % len(BLOCKS)])
        firsts = rng.integers(u.shape[1] - block + 1, size=TRIAL_ROWS // block + 1)
        values = np.empty((len(recording.values), window + TRIAL_ROWS))
        values[:, :window] = recording.values[:, start - window : start]
        values[:inputs, window:] = source[:, (firsts[:, None] + np.arange(block)).ravel()[:TRIAL_ROWS]]
        values[inputs:, window:] = recording.values[inputs:, start : start + 1]
        experiments.append(values)
    other = copy.copy(recording)
    other.values, other.complete = np.concatenate(experiments, axis=1), True
    if recording.aged:
        other.values[0] = 0
    edges = np.arange(TRIALS + 1, dtype=np.intp) * (window + TRIAL_ROWS)
    other.experiments = np.column_stack([edges[:-1], edges[1:]])
    return other
