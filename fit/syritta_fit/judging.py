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
COMMITTEE = 16
COMMITTEE_SPREAD = math.log(3)  # in score
WORST_STRAYING = 20  # times a model's own error
MILD_STRAYING = 1.0
PENALTY = 1.0
FAR = 30.0  # standard deviations of the output
LOST = 4.0  # the squared distance that a run far astray is charged
BENEFIT_OF_DOUBT = 3  # terms' worth of score, for the model that the one-step criterion prefers
TRIALS = 24
TRIAL_ROWS = 500
BLOCKS = (2, 6, 20)  # to a trial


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

    @property
    def longest(self) -> int:
        return max(len(estimate.terms) for estimate in self.estimates)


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
    per_term = PENALTY * math.log(independent) / independent
    for each in stable:
        each.score = math.log(max(each.cost, EXACT)) + per_term * each.size
    if likeliest.one_step < math.inf:
        likeliest.score -= BENEFIT_OF_DOUBT * per_term
    stable.sort(key=lambda each: each.score)
    if stable[0].cost <= EXACT:
        return stable
    heads = list({each.family: each for each in reversed(stable)}.values())
    shortlist = [each for place, each in enumerate(stable) if place < SHORTLIST or each in heads]
    shortlist = [each for each in shortlist if each.score < stable[0].score + math.log(1 + WORST_STRAYING)]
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
    """Adds to each model's error its mean squared distance from the committee's median."""
    recordings = {each.recording for each in shortlist}
    trials = {recording: Runs(_rearranged(recording, window), window) for recording in recordings}

    def outputs(contender: Contender) -> Floats:
        runs = trials[contender.recording]
        runs.run(runs.table(contender.estimates), to_the_end=True)
        return np.nan_to_num(runs.errors(), nan=FAR).clip(-FAR, FAR)

    best = shortlist[0].score
    heads = {each.family: each for each in reversed(shortlist) if each.score < best + COMMITTEE_SPREAD}
    committee = sorted(heads.values(), key=lambda each: each.score)[:COMMITTEE]
    consensus = np.median([outputs(each) for each in committee], axis=0)
    for each in shortlist:
        own = outputs(each)
        lost, error = np.abs(own) >= FAR, math.exp(each.score)
        straying = float(np.mean(np.where(lost, 0, np.minimum((own - consensus) ** 2, LOST)))) / error
        each.score += math.log1p(min(straying, MILD_STRAYING) + min(LOST * lost.mean() / error, WORST_STRAYING))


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
    experiments = []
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
    other.values, other.complete = np.hstack(experiments), True
    if recording.aged:
        other.values[0] = 0
    other.experiments = (window + TRIAL_ROWS) * (np.arange(TRIALS, dtype=np.intp)[:, None] + [0, 1])
    return other
