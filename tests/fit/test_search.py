import numpy as np
import pytest
from scipy import signal

from planted import SYSTEM, coefficients, record
from syritta_fit import Narmax
from syritta_fit.freerun import Runs
from syritta_fit.model import Estimate
from syritta_fit.recording import Recording, paired


def measured_badly(rows=800):
    """Noise on the sensor, not in the process, biases least squares."""
    u, y = record(rows)
    return u, y + 0.3 * np.random.default_rng(1).normal(size=rows)


def test_with_nothing_given_it_finds_the_true_terms_and_the_noise():
    shares = []
    model = Narmax().fit(*record(400, noise=0.1, colour=0.7), progress=shares.append)
    assert coefficients(model) == pytest.approx(SYSTEM | {"e[k-1]": 0.7}, abs=0.08)
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_it_finds_a_long_delay():
    u = np.random.default_rng(0).uniform(-1, 1, 1000)
    y = signal.lfilter([0] * 25 + [1], [1, -0.5], u + 0.5 * u**2)
    assert coefficients(Narmax().fit(u, y)) == pytest.approx({"u[k-25]": 1, "u[k-25]^2": 0.5, "y[k-1]": 0.5})


def test_a_chaotic_series_without_inputs_is_judged_one_step_ahead():
    y = [0.3]
    for _ in range(300):
        y.append(3.9 * y[-1] * (1 - y[-1]))
    model = Narmax().fit(None, y)
    assert coefficients(model) == pytest.approx({"y[k-1]": 3.9, "y[k-1]^2": -3.9})
    assert model.simulate(10, y[:1]) == pytest.approx(y[:10])


def test_sensor_noise_does_not_mislead_the_choice():
    fresh, truth = record(seed=2)
    chosen, plain = Narmax(2, 2, 2).fit(*measured_badly()), Narmax(2, 2, 2, 0, 5).fit(*measured_badly())
    assert chosen.rmse(fresh, truth) < 0.5 * plain.rmse(fresh, truth)


def test_refinement_removes_the_bias_and_its_standard_errors_cover_the_truth():
    plain, refined = (
        Narmax(2, 2, 2, 0, 5, force=list(SYSTEM), refine=r).fit(*measured_badly(3000)) for r in (False, True)
    )
    assert coefficients(plain)["y[k-1]"] < 0.42
    for row in refined.terms:
        assert abs(row.coefficient - SYSTEM[row.term]) < 3 * row.standard_error < 0.06


def test_the_free_runs_derivatives_match_finite_differences(monkeypatch):
    monkeypatch.setattr("syritta_fit.freerun.CHUNK", 300)
    rng = np.random.default_rng(0)
    u, y = list(rng.uniform(-1, 1, (2, 60))), list(rng.uniform(-1, 1, (2, 60, 2)))
    y[0][30, 1] = u[1][20] = np.nan
    runs = Runs(Recording(*paired(u, y), ["u", "a", "b"]), 2)
    first = Estimate([((0, 0),), ((1, 1), (2, 2)), ((2, 1), (2, 1))], [0.5, 0.3, -0.2])
    table = runs.table([first, Estimate([(), ((0, 1), (1, 2))], [0.2, 0.6])])
    assert runs.run(table)
    slopes, errors = np.vstack([chunk for chunk, _ in runs.derivatives(table)]), runs.errors()
    for term in range(5):
        table.coefficients[term] += 1e-7
        runs.run(table)
        table.coefficients[term] -= 1e-7
        np.testing.assert_allclose((errors - runs.errors()).ravel() / 1e-7, slopes[:, term], atol=1e-5)


def test_it_does_not_return_a_model_that_diverges():
    """An unstable plant under feedback: the true model, run without the controller, blows up."""
    rng = np.random.default_rng(0)
    u, y = np.zeros((2, 300))
    for k in range(1, 300):
        y[k] = 1.3 * y[k - 1] + u[k - 1] + 0.05 * rng.normal()
        u[k] = -0.9 * y[k] + rng.normal()
    with pytest.warns(RuntimeWarning, match="diverges"):
        Narmax(1, 1, 1, 0, 2).fit(u, y).simulate(u, y[:1])
    assert Narmax(degree=1).fit(u, y).score(u, y) > 0.5


def test_a_long_recording_is_searched_in_part_and_fitted_in_whole(monkeypatch):
    monkeypatch.setattr("syritta_fit.search.SEARCHED_ROWS", 400)
    u, y = record(3000, noise=0.05)
    model = Narmax(2, 2, 2, 0).fit([u[:1000], u[1000:]], [y[:1000], y[1000:]])
    whole = Narmax(2, 2, 2, 0, 5).fit([u[:1000], u[1000:]], [y[:1000], y[1000:]])
    assert coefficients(model) == pytest.approx(coefficients(whole))
