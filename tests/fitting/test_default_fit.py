"""What an engineer can count on from a fit with no options."""

import random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import ebf_xl
from ebf_xl import api, limits
from ebf_xl.errors import DataError, FitError, OptionError
from ebf_xl.fitting.plan import estimated_seconds
from ebf_xl.options import BASIS_NAMES, FitOptions
from ebf_xl.tables.frames import table_from_python
from tests.surfaces import compressor_efficiency, compressor_frame, compressor_model

FRAME = compressor_frame()
X, Y = FRAME[["speed", "flow"]].to_numpy(), FRAME["efficiency"].to_numpy()
BETWEEN = (X[:-11] + X[11:]) / 2
TRUTH = compressor_efficiency(*BETWEEN.T)


def rmse(model, x=BETWEEN, truth=TRUTH):
    return np.sqrt(np.mean((model.predict(x, outside="extrapolate") - truth) ** 2))


def test_speed_lines_that_were_never_run_are_predicted_to_within_the_noise():
    model = compressor_model()
    assert rmse(model) < 0.002
    assert 0.0015 < model.cv_rmse < 0.004
    assert 0.0015 < model.cv_rmse_between < 0.006


def test_the_same_rows_in_any_order_give_the_same_model_and_leave_global_seeds_alone():
    def states():
        return random.getstate(), np.random.get_state()[1].tolist()  # noqa: NPY002

    shuffled, before = FRAME.sample(frac=1, random_state=np.random.default_rng(1)), states()
    assert ebf_xl.fit(shuffled).handle == compressor_model().handle
    assert states() == before
    assert not np.array_equal(ebf_xl.fit(FRAME, seed=1).predict(X), compressor_model().predict(X))


@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1e9, 0), (1, 1e9), (-3, 7)])
def test_units_and_offsets_do_not_change_the_quality(scale, offset):
    model = ebf_xl.fit(X * scale + offset, Y * scale + offset)
    assert rmse(model, BETWEEN * scale + offset, TRUTH * scale + offset) < 0.002 * abs(scale)


def test_a_clean_table_is_reproduced_closely():
    x = np.stack(np.meshgrid(np.linspace(1, 4, 12), np.linspace(0, 1, 12)), -1).reshape(-1, 2)
    y = np.log(x[:, 0]) * np.cos(3 * x[:, 1])
    assert rmse(ebf_xl.fit(x, y), x, y) < 1e-4 * y.std()


def fatigue_tests(rows, seed):
    """Lives that span two decades, each with a scatter of 3%."""
    rng = np.random.default_rng(seed)
    x = rng.uniform([200, -1], [450, 0.3], (rows, 2))
    life = (x[:, 0] * np.sqrt(1 - x[:, 1]) / 400) ** -4
    return x, life, life * rng.normal(1, 0.03, rows)


@pytest.mark.parametrize("sign", [1, -1])
def test_an_output_that_spans_decades_is_fitted_at_its_small_end_too(sign):
    (x, _, measured), (points, truth, _) = fatigue_tests(60, 0), fatigue_tests(400, 1)
    model = ebf_xl.fit(x, sign * measured)
    short = truth < np.median(truth)
    errors = sign * model.predict(points, outside="extrapolate") / truth - 1
    assert sign * model.surface.growth.rate > 0
    assert np.sqrt(np.mean(errors[short] ** 2)) < 0.05


def test_growth_does_not_explode_beside_a_band_of_speed_lines():
    place = np.tile(np.linspace(0, 1, 11), 7)
    y = 0.8 - 0.2 * (X[:, 0] / 1e5 - 0.8) ** 2 - 0.01 * np.exp(3.5 * place + X[:, 0] / 1e6)
    model = ebf_xl.fit(X, y * np.random.default_rng(0).normal(1, 0.01 * (0.85 - y)))
    mixed = np.stack(np.meshgrid(*X.T), axis=-1).reshape(-1, 2)
    assert model.surface.growth.rate < 0
    assert model.predict(mixed, outside="extrapolate").min() > y.min() - 6 * np.ptp(y)
    information, density = model.explainer.importance()
    assert (information > density).all()


def test_held_out_errors_are_in_the_output_s_units_under_growth():
    (x, _, measured), (points, _, fresh) = fatigue_tests(200, 0), fatigue_tests(2_000, 1)
    model = ebf_xl.fit(x, measured)
    assert model.surface.growth.rate
    assert 0.6 < model.cv_rmse / rmse(model, points, fresh) < 1.6


@pytest.mark.parametrize("seed", range(3))
def test_even_noise_on_an_even_surface_gets_no_growth(seed):
    rng = np.random.default_rng(seed)
    x = rng.random((80, 2))
    y = np.sin(5 * x[:, 0]) + x[:, 1] + rng.normal(0, 0.05, 80)
    assert ebf_xl.fit(x, y).surface.growth.rate == 0


@pytest.mark.parametrize("ripple", [0.15, 0])
def test_a_small_ripple_on_a_large_trend_is_followed_and_noise_is_not(ripple):
    rng = np.random.default_rng(1)
    x = rng.random((900, 3))
    y = np.sin(3 * x[:, 0]) * np.exp(x[:, 1]) + x[:, 2] ** 2 + ripple * np.sin(35 * x[:, 2])
    model = ebf_xl.fit(x[:400], y[:400] + rng.normal(0, 0.02, 400))
    assert rmse(model, x[400:], y[400:]) < 0.025
    assert rmse(model, x[:400], y[:400]) < 0.013


def test_offsets_between_runs_at_crowded_set_points_do_not_ruin_the_slopes():
    rng = np.random.default_rng(0)
    run = rng.integers(0, 300, 1_200)
    x = np.c_[rng.random(300)[run], rng.random(1_200)]
    y = x[:, 0] + np.sin(3 * x[:, 1]) + rng.normal(0, 0.05, 300)[run] + rng.normal(0, 0.005, 1_200)
    slopes = ebf_xl.fit(x, y).gradient(rng.uniform(0.1, 0.9, (200, 2)))[:, 0]
    assert np.sqrt(np.mean((slopes - 1) ** 2)) < 0.2


def test_a_narrow_oblique_ridge_is_found_in_fifty_samples():
    x = np.random.default_rng(3).random((550, 2))
    y = x[:, 0] ** 2 + np.exp(-(((x[:, 0] + 0.7 * x[:, 1] - 0.9) / 0.1) ** 2))
    assert rmse(ebf_xl.fit(x[:50], y[:50]), x[50:], y[50:]) < 0.1 * y.std()


@pytest.mark.parametrize("rows", [5, 12, 50])
def test_a_few_noisy_rows_on_a_plane_give_a_calm_surface(rows):
    errors = []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        x = rng.random((rows, 2))
        mixtures = rng.dirichlet(np.full(rows, 0.3), 100) @ x
        model = ebf_xl.fit(x, x @ [1, 2] + rng.normal(0, 0.1, rows))
        errors.append(rmse(model, mixtures, mixtures @ [1, 2]))
    assert np.mean(errors) < 2.5 * 0.1 * np.sqrt(3 / rows)


def test_as_many_rows_as_a_plane_needs_give_that_plane(tmp_path):
    model = ebf_xl.fit([[0, 0], [2, 0.5], [0.5, 3]], [1.0, 6, 8])
    model.save(tmp_path / "plane.json")
    assert_allclose(ebf_xl.load(tmp_path / "plane.json").predict([[1, 1]]), 5)


def test_repeats_are_held_out_together_so_that_they_cannot_flatter_the_error():
    rng = np.random.default_rng(0)
    settings = np.c_[np.arange(20), np.arange(20) * 7 % 20] / 20
    x, y = np.repeat(settings, 10, 0), np.repeat(rng.normal(size=20), 10)
    model = ebf_xl.fit(x + rng.normal(0, 0.002, x.shape), y + rng.normal(0, 0.01, 200))
    assert model.cv_rmse > 0.8 * y.std()
    assert "200 rows into 20" in " ".join(model.notes)


def test_a_group_column_that_is_no_input_gives_an_error_between_groups():
    rng = np.random.default_rng(0)
    x, run = rng.random((72, 2)), np.repeat(np.arange(6), 12)
    frame = pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "run": run, "y": np.sin(3 * x).sum(axis=1)})
    assert np.isnan(ebf_xl.fit(frame.drop(columns="run")).cv_rmse_between)
    model = ebf_xl.fit(frame, group="run")
    assert model.inputs == ("a", "b")
    assert 0 < model.cv_rmse_between < 0.05


@pytest.mark.parametrize("options", [{}, {"nodes": 6}], ids=str)
def test_a_row_of_little_weight_has_little_pull(options):
    frame = FRAME.assign(weight=1.0)
    frame.loc[38, ["efficiency", "weight"]] = 1.5, 1e-8
    model = ebf_xl.fit(frame, output="efficiency", weights="weight", **options)
    assert model.predict(X[[38]]) == pytest.approx(Y[38], abs=0.01)


@pytest.mark.parametrize("slip", [0.15, 80, 1e6])
def test_tukey_ignores_bad_readings_of_any_size(slip):
    spoiled = Y.copy()
    spoiled[[16, 38, 60]] += [slip, -slip, slip]
    model = ebf_xl.fit(X, spoiled, loss="tukey")
    assert rmse(model) < 0.002
    assert_allclose(np.sort(np.abs(model.sample.residuals))[-3:], slip, atol=0.02)


@pytest.mark.parametrize("basis", BASIS_NAMES)
def test_every_basis_trains(basis):
    model = ebf_xl.fit(X, Y, basis=basis, nodes=6, replicas=2, steps=40)
    assert [layer.basis for layer in model.surface.layers] == [basis]
    assert rmse(model) < 0.6 * Y.std()


def test_an_additive_model_has_no_interaction():
    x = np.random.default_rng(0).random((80, 2))
    model = ebf_xl.fit(x, np.sin(4 * x[:, 0]) + x[:, 1] ** 2, structure="additive")
    corners = model.predict([[0.2, 0.2], [0.2, 0.8], [0.8, 0.2], [0.8, 0.8]])
    assert corners @ [1, -1, -1, 1] == pytest.approx(0, abs=1e-12)
    assert model.cv_rmse < 0.01


def test_a_diverged_or_oversized_fit_names_the_option():
    with pytest.raises(FitError, match=r"diverged.*learning_rate"):
        ebf_xl.fit(X, Y, optimizer="adam", learning_rate=1e6, steps=300)
    x = np.random.default_rng(0).random((50, 12))
    with pytest.raises(OptionError, match="nodes can be at most 21"):
        ebf_xl.fit(x, x.sum(axis=1), nodes=100)


def test_progress_shows_the_threshold_and_can_cancel():
    options, seen = FitOptions.parse("loss=huber"), []

    def cancel(progress):
        seen.append(str(progress))
        if progress.step == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        api.fit_table(api.prepare(table_from_python(X, Y, options)), options, cancel)
    assert len(seen) == 3
    assert "threshold" in seen[-1]


@settings(max_examples=25)
@given(
    st.integers(1, 3).flatmap(
        lambda inputs: st.lists(
            st.lists(
                st.sampled_from([0, 1, 2, 2.001, -7, 1e4]), min_size=inputs + 1, max_size=inputs + 1
            ),
            min_size=2,
            max_size=30,
        )
    ),
    st.sampled_from(["rmse", "tukey"]),
)
def test_any_awkward_table_gives_finite_predictions_or_a_reason(rows, loss):
    table = np.array(rows, dtype=float)
    try:
        model = ebf_xl.fit(table[:, :-1], table[:, -1], loss=loss, steps=5)
    except DataError:
        return
    assert np.isfinite(model.predict(model.sample.x)).all()


class TestLongLogs:
    @pytest.fixture(autouse=True)
    def condense_early(self, monkeypatch):
        monkeypatch.setattr(limits, "MAX_POINTS", 200)

    @staticmethod
    def log(rows, noise):
        rng = np.random.default_rng(rows)
        x = rng.random((rows, 2))
        truth = np.sin(5 * x[:, 0]) * np.exp(x[:, 1])
        return x, truth + rng.normal(0, noise, rows), truth

    def test_the_error_is_that_of_real_rows_and_the_model_does_not_grow(self):
        x, y, truth = self.log(30_000, 0.1)
        model = ebf_xl.fit(x, y)
        assert "Condensed 30,000 rows" in " ".join(model.notes)
        assert model.cv_rmse == pytest.approx(0.1, rel=0.03)
        assert rmse(model, x, truth) < 0.008
        assert max(len(layer.centres) for layer in model.surface.layers) <= 200
        assert_array_equal(model.inside(x), True)

    def test_averaging_cells_does_not_flatten_a_curved_surface(self):
        x, y, truth = self.log(5_000, 0)
        assert rmse(ebf_xl.fit(x, y), x, truth) < 0.001

    def test_cells_are_not_wasted_on_inputs_that_do_not_matter(self):
        x, y, truth = self.log(5_000, 0.02)
        x = np.c_[x, np.random.default_rng(1).random((len(x), 6))]
        assert rmse(ebf_xl.fit(x, y), x, truth) < 0.03

    def test_wide_cells_do_not_hide_the_surface_of_a_log_with_many_inputs(self):
        rng = np.random.default_rng(0)
        x = rng.random((20_000, 9))
        truth = np.sin(3 * x[:, 0]) * x[:, 1] + np.square(x[:, 2:] - 0.5).sum(axis=1)
        y = truth + rng.normal(0, 0.01, len(x))
        whole, few = (ebf_xl.fit(x[:rows], y[:rows]) for rows in (None, 200))
        assert rmse(whole, x, truth) < 2.5 * rmse(few, x, truth)
        assert whole.cv_rmse == pytest.approx(rmse(whole, x, y), rel=0.1)

    def test_tukey_keeps_bad_readings_out_of_the_cells(self):
        x, y, truth = self.log(10_000, 0.02)
        y[::20] += 5
        assert rmse(ebf_xl.fit(x, y), x, truth) > 0.2
        assert rmse(ebf_xl.fit(x, y, loss="tukey"), x, truth) < 0.005


@pytest.mark.parametrize(
    ("rows", "inputs", "options", "fits_a_cell"),
    [
        (2_000, 20, {}, True),
        (100_000, 4, {}, True),
        (300, 2, {"optimizer": "adam"}, True),
        (1_000_000, 10, {}, False),
        (300, 2, {"optimizer": "adam", "steps": 1_000_000}, False),
        (4_000, 4, {"nodes": 100}, False),
    ],
)
def test_a_cell_takes_ordinary_fits_and_refuses_long_ones(rows, inputs, options, fits_a_cell):
    seconds = estimated_seconds(rows, inputs, FitOptions.parse(options))
    assert (seconds <= limits.MAX_CELL_SECONDS) == fits_a_cell


def test_networks_learn_an_input_that_a_sharp_bend_squeezes():
    rng = np.random.default_rng(0)
    x = np.c_[np.sinh(rng.uniform(-6, 6, 200)), rng.random(200)]
    model = ebf_xl.fit(x, np.cos(np.arcsinh(x[:, 0]) / 2) * (1 + x[:, 1]))
    (networks,) = (layer for layer in model.surface.layers if layer.trained)
    z = model.surface.input_scaling.standardise(x)
    assert_allclose(networks.coordinates(z).std(axis=0), 1, rtol=0.01)
    assert model.history.validation.min() < 0.2
