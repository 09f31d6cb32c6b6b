import numpy as np
import pytest
from scipy import signal

from planted import SYSTEM, coefficients, record
from syritta_fit import Narmax
from syritta_fit.freerun import Runs
from syritta_fit.judging import Jury
from syritta_fit.model import Estimate
from syritta_fit.recording import Recording, paired
from syritta_fit.search import LEARNED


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


def first_order(u, gains, ceiling=np.inf):
    y = np.zeros(len(u))
    for k in range(1, len(u)):
        y[k] = min(0.8 * y[k - 1] + gains[k] * u[k - 1], ceiling)
    return y


def test_an_output_that_saturates_gets_a_ceiling_and_one_that_only_settles_does_not():
    u = np.repeat(np.random.default_rng(0).uniform(0, 1, 60), 5)
    model = Narmax(1, 1, 1).fit(u, first_order(u, np.ones(300), ceiling=3))
    np.testing.assert_allclose(model.simulate(u[::-1], [0]), first_order(u[::-1], np.ones(300), 3), atol=1e-6)
    assert str(model).endswith("y[k] is held at or below 3")

    steps = np.repeat([0, 1, 0.5, 1], 100)
    model = Narmax(1, 1, 1).fit(steps, first_order(steps, np.ones(400)))
    assert model.simulate(2 * steps)[-1] == pytest.approx(10)


def test_a_plant_that_drifts_is_given_as_it_ended():
    rng = np.random.default_rng(0)
    u = rng.uniform(-1, 1, 400)
    y = first_order(u, np.linspace(1.5, 1, 400)) + 0.01 * rng.normal(size=400)
    model = Narmax(2, 1, 1).fit(u, y)
    assert model.rmse(u, first_order(u, np.ones(400))) < 0.01
    assert "drift" in model.model_["notes"]
    assert coefficients(Narmax(2, 1, 1, drift=False).fit(u, y))["u[k-1]"] == pytest.approx(1.25, abs=0.05)


def test_a_model_learned_from_the_committee_holds_on_new_inputs(monkeypatch):
    monkeypatch.setattr("syritta_fit.shapes.REACHES", (2, 3))
    monkeypatch.setattr("syritta_fit.search.MOST_PUPILS", 2)

    def tanks(seed):
        rng = np.random.default_rng(seed)
        u = 2.8 + 6 * signal.sosfilt(signal.butter(2, 0.04, output="sos"), rng.normal(size=500))
        upper, y = 5.0, np.full(500, 5.0)
        for k in range(1, 500):
            upper = np.clip(upper - 0.2 * upper**0.5 + 0.16 * u[k - 1], 0, 9)
            y[k] = y[k - 1] + 0.22 * upper**0.5 - 0.22 * y[k - 1] ** 0.5
        return u, y + 0.02 * rng.normal(size=500)

    monkeypatch.setattr("syritta_fit.judging.DIVIDED", -1)
    monkeypatch.setattr("syritta_fit.judging.COMMITTEE_SPREAD", 1000)
    monkeypatch.setattr(Jury, "ranked", lambda jury: sorted(jury.stable, key=lambda c: (c.method != LEARNED, c.score)))
    model = Narmax(2).fit(*tanks(0))
    assert model.model_["notes"]["method"] == LEARNED
    assert model.score(*tanks(1)) > 0.95
