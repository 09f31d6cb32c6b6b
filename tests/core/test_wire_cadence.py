import numpy as np
import pytest

from syritta_core.wire.cadence import Cadence


def errors(sent, lateness, nominal=100_000):
    cadence = Cadence(nominal)
    return np.array([cadence.stamp(int(time)) for time in sent + lateness]) - sent


@pytest.mark.parametrize("period", [100_000, 99_500, 100_500])
def test_late_reads_and_lost_packets_leave_the_stamps_on_the_beat(period):
    rng = np.random.default_rng(0)
    sent = (period * np.arange(2000))[rng.random(2000) > 0.05]
    lateness = np.where(rng.random(len(sent)) < 0.3, rng.uniform(0, 60_000, len(sent)), rng.uniform(0, 300, len(sent)))
    assert np.percentile(np.abs(errors(sent, lateness)[30:]), 98) < 1_000


@pytest.mark.parametrize("period", [80_000, 93_333, 120_000])
def test_another_period_is_learnt(period):
    assert np.abs(errors(period * np.arange(200), 0, 106_667)[80:]).max() < 100


def test_stamps_increase_and_never_lie_ahead_of_an_irregular_device():
    sent = np.cumsum(np.random.default_rng(0).integers(1, 400_000, 1000))
    error = errors(sent, 0)
    assert (error <= 0).all()
    assert (np.diff(sent + error) > 0).all()
