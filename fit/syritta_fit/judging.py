"""Picking one model from many, on the training data alone.

A model's score is an information criterion on its free-run error. Polynomials that match a recording equally
well can part ways on other inputs, so the best are also run on rearrangements of the training input, and one
that strays from the others there, or diverges, pays for it.
"""

import copy
import math
from dataclasses import dataclass

import numpy as np

from syritta_fit.freerun import Runs
from syritta_fit.model import Estimate
from syritta_fit.recording import Floats, Recording

EXACT = 1e-18  # of the output's variance: smaller errors are rounding, and count as equal
UNPREDICTABLE = 0.6  # with this share of the variance left, a free run says little about a model
SHORTLIST = 80
COMMITTEE = 8
COMMITTEE_SPREAD = math.log(3)  # in score
WORST_STRAYING = 4  # times a model's own error
DIVERGING = 8
AMPLIFIED = 1.15
BENEFIT_OF_DOUBT = 3  # terms' worth of score, for the model that the one-step criterion prefers
TRIAL_ROWS = 4000


@dataclass(eq=False)
class Contender:
    recording: Recording
    estimates: list[Estimate]
    method: str
    family: object  # models of one family are too alike to count as second opinions
    cost: float  # of the free run
    one_step: float  # the one-step criterion; infinite for a model tuned on free runs
    score: float = math.inf

    @property
    def size(self) -> int:
        return sum(len(each.without_noise(len(self.recording.signals)).terms) for each in self.estimates)


def ranked(contenders: list[Contender], runs: dict[Recording, Runs]) -> list[Contender]:
    """Those that do not diverge, best first. `runs` holds the scored rows of each recording."""
    stable = sorted((each for each in contenders if each.cost < math.inf), key=lambda each: each.cost)
    if len(stable) < 2:
        return stable
    likeliest = min(stable, key=lambda each: each.one_step)
    if not likeliest.recording.input_count or stable[0].cost > UNPREDICTABLE:
        return sorted(stable, key=lambda each: each.one_step)

    memory = float(np.median([_memory(runs[each.recording], each) for each in stable[:20]]))
    independent = max(runs[likeliest.recording].count / memory, 3)
    per_term = math.log(independent) / independent
    for each in stable:
        each.score = math.log(max(each.cost, EXACT)) + per_term * each.size
    if likeliest.one_step < math.inf:
        likeliest.score -= BENEFIT_OF_DOUBT * per_term
    stable.sort(key=lambda each: each.score)
    if stable[0].cost <= EXACT:
        return stable
    heads = list({each.family: each for each in reversed(stable)}.values())
    shortlist = [each for place, each in enumerate(stable) if place < SHORTLIST or each in heads]
    shortlist = [each for each in shortlist if each.score < stable[0].score + math.log(1 + DIVERGING)]
    _try_on_other_inputs(shortlist, max(each.window for each in runs.values()))
    return sorted(shortlist, key=lambda each: each.score) + [each for each in stable if each not in shortlist]


def _memory(runs: Runs, contender: Contender) -> float:
    """How many samples of the free-run error count as one independent sample."""
    runs.run(runs.table(contender.estimates))
    errors = runs.errors()
    spectrum = np.abs(np.fft.rfft(errors, 2 * len(errors), axis=0)) ** 2
    covariance = np.fft.irfft(spectrum.sum(axis=1))[: min(len(errors) // 10, 500) + 1]
    return float(1 + 2 * np.sum((covariance[1:] / covariance[0]) ** 2)) if covariance[0] > 0 else 1.0


def _try_on_other_inputs(shortlist: list[Contender], window: int) -> None:
    recordings = {each.recording for each in shortlist}
    trials = {recording: Runs(_rearranged(recording, window, 1), window) for recording in recordings}
    harder = {recording: Runs(_rearranged(recording, window, AMPLIFIED), window) for recording in recordings}
    outputs: dict[Contender, Floats] = {}
    committee: dict[object, Floats] = {}
    for each in shortlist:
        runs = trials[each.recording]
        table = runs.table(each.estimates)
        if runs.run(table):
            outputs[each] = runs.errors()
            if len(committee) < COMMITTEE and each.score < shortlist[0].score + COMMITTEE_SPREAD:
                committee.setdefault(each.family, outputs[each])
        if not harder[each.recording].run(table):
            each.score += math.log(2)
    consensus = np.median(list(committee.values()), axis=0) if committee else None
    for each in shortlist:
        if each not in outputs:
            each.score += math.log(1 + DIVERGING)
        elif consensus is not None:
            straying = float(np.mean((outputs[each] - consensus) ** 2)) / math.exp(each.score)
            each.score += math.log1p(min(straying, WORST_STRAYING))


def _rearranged(recording: Recording, window: int, gain: float) -> Recording:
    """A true start, then the inputs backwards, mirrored, and shuffled in long and short blocks."""
    inputs, rng = recording.input_count, np.random.default_rng(0)
    start = int(recording.usable(window)[0, 0])
    rows = np.concatenate([np.arange(*span) for span in recording.unbroken()])[:TRIAL_ROWS]
    u = recording.values[:inputs, rows]
    middle, low, high = (each(u, axis=1, keepdims=True) for each in (np.mean, np.min, np.max))
    few_levels = np.array([[signal.levels < 4] for signal in recording.signals[:inputs]])
    pieces = [u[:, ::-1], np.where(few_levels, low + high - u, np.clip(2 * middle - u, low, high))]
    for count in (8, 32):
        blocks = np.array_split(u, count, axis=1)
        pieces += [blocks[place] for place in rng.permutation(count)]
    u = np.concatenate(pieces, axis=1)
    u = np.where(few_levels, u, middle + gain * (u - middle))
    y = np.repeat(recording.values[inputs:, start : start + 1], u.shape[1], axis=1)
    other = copy.copy(recording)
    other.values = np.hstack([recording.values[:, start - window : start], np.vstack([u, y])])
    other.experiments, other.complete = np.array([[0, other.values.shape[1]]], np.intp), True
    return other
