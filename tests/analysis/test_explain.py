"""The laws of the three channels, on untrained surfaces, and their agreement with shap."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from ebf_xl.analysis.explain import Explainer, support_weight
from ebf_xl.errors import DataError, OptionError
from ebf_xl.surface.bases import BASES
from tests.surfaces import random_surface


def rows_near(surface, rows, rng, reach=1.0):
    return surface.input_scaling.restore(rng.uniform(-reach, reach, (rows, len(surface.slopes.T))))


def explainer_of(surface, rows=25):
    return Explainer(surface, rows_near(surface, rows, np.random.default_rng(0)))


def with_spread(surface, share):
    """The same mean, from replicas that differ by only this share as much."""

    def shrunk(by_replica):
        return by_replica.mean(axis=0) + share * (by_replica - by_replica.mean(axis=0))

    layers = tuple(replace(layer, amplitudes=shrunk(layer.amplitudes)) for layer in surface.layers)
    return replace(surface, layers=layers, slopes=shrunk(surface.slopes))


@st.composite
def cases(draw, additive=None):
    """An explainer, and points of which some lie out of range and some have blanks."""
    seed = draw(st.integers(0, 2**32))
    surface = random_surface(
        draw(st.sampled_from([1, 2, 3, 6, 10])),
        basis=draw(st.sampled_from(["multiquadric", "gaussian", "thin_plate", "linear"])),
        additive=draw(st.booleans()) if additive is None else additive,
        seed=seed,
    )
    rng = np.random.default_rng(seed)
    points = rows_near(surface, 6, rng, reach=1.4)
    points[rng.random(points.shape) < 0.25] = np.nan
    return explainer_of(with_spread(surface, 0.2), draw(st.integers(4, 30))), points


@given(cases())
def test_the_channels_add_up_to_the_contribution(case):
    parts = case[0].explain(case[1])
    total = parts.information + parts.density + parts.missingness
    assert_allclose(total, parts.contribution, rtol=0, atol=1e-12)


@given(cases())
def test_base_and_contributions_add_up_to_the_prediction(case):
    explainer, points = case
    parts = explainer.explain(points)
    assert_array_equal(parts.prediction, explainer.surface(parts.values))
    assert_allclose(parts.base + parts.contribution.sum(axis=1), parts.prediction, atol=1e-11)


@given(cases())
def test_density_vanishes_with_the_spread_inside_the_range(case):
    explainer, points = case
    points = np.clip(points, explainer.measured.min(axis=0), explainer.measured.max(axis=0))
    sizes = [
        np.abs(replace(explainer, surface=surface).explain(points).density).max()
        for surface in (with_spread(explainer.surface, share) for share in (1e-3, 1e-5, 1e-9))
    ]
    assert sizes[0] > 100 * sizes[1]
    assert sizes[2] < 1e-10


@given(cases())
def test_given_inputs_have_no_missingness_and_blank_ones_nothing_else(case):
    explainer, points = case
    parts, is_blank = explainer.explain(points), np.isnan(points)
    assert_array_equal(parts.assumed, is_blank)
    assert not parts.missingness[~is_blank].any()
    assert not parts.information[is_blank].any()
    assert not parts.density[is_blank].any()
    assert_array_equal(parts.missingness[is_blank], parts.contribution[is_blank])
    assert_allclose(explainer.explain(parts.values).contribution, parts.contribution)


@given(cases())
def test_information_and_density_share_the_contributions_sign(case):
    parts = case[0].explain(case[1])
    assert (parts.information * parts.contribution >= 0).all()
    assert (parts.density * parts.contribution >= 0).all()


@given(cases())
def test_the_weight_never_rises_with_the_spread(case):
    explainer, _ = case
    # The metric of the gaps follows τ², so compare at measured rows, where there is no gap.
    wider = replace(explainer, surface=with_spread(explainer.surface, 2))
    calm, wide = (each.explain(explainer.measured[:4]) for each in (explainer, wider))
    assert (wide.spread >= calm.spread).all()
    assert (wide.weight <= calm.weight).all()


@given(st.lists(st.floats(0, 1e6), min_size=4, max_size=4))
def test_the_weight_is_a_share_that_falls_with_variance_and_distance(numbers):
    signal, variance, beyond, more = np.array(numbers)
    weight = support_weight(signal, variance, beyond)
    assert 0 <= support_weight(signal, variance + more, beyond) <= weight <= (signal > 0)
    assert support_weight(signal, variance, beyond + more) <= weight


@given(cases(additive=True), st.sampled_from(["exact", "approximate"]))
def test_an_unused_input_gets_zeros(case, mode):
    explainer, points = case
    surface = explainer.surface
    layers = tuple(layer for layer in surface.layers if layer.axes != (0,))
    slopes = surface.slopes * (np.arange(points.shape[1]) > 0)
    surface = replace(surface, layers=layers, slopes=slopes)
    parts = replace(explainer, surface=surface).explain(points, mode)
    for channel in (parts.information, parts.density, parts.missingness):
        assert_allclose(channel[:, 0], 0, atol=1e-12)


@settings(max_examples=20)
@given(cases(additive=True))
def test_both_modes_agree_on_an_additive_surface(case):
    explainer, points = case
    exact, approximate = explainer.explain(points), explainer.explain(points, "approximate")
    assert (exact.mode, approximate.mode) == ("exact", "approximate")
    assert_allclose(approximate.contribution, exact.contribution, atol=1e-11)
    assert_allclose(approximate.information, exact.information, atol=1e-10)


@pytest.mark.parametrize(
    ("inputs", "basis", "growth"),
    [(2, "cubic", 0), (8, "linear", 0), *((3, b, 0) for b in BASES)]
    + [(inputs, "gaussian", 0.3) for inputs in (1, 3, 8)],
)
def test_contributions_match_shaps_exact_explainer(inputs, basis, growth):
    import shap

    explainer = explainer_of(random_surface(inputs, basis=basis, growth=growth))
    points = rows_near(explainer.surface, 3, np.random.default_rng(1))
    expected = shap.ExactExplainer(explainer.surface, explainer.reference)(points, silent=True)
    parts = explainer.explain(points)
    assert_allclose(parts.contribution, expected.values, rtol=0, atol=1e-9)
    assert_allclose(parts.base, expected.base_values, rtol=0, atol=1e-9)


def test_growth_makes_inputs_interact_even_where_the_sum_is_additive():
    surface = random_surface(2, additive=True, growth=0.2)
    explainer = explainer_of(surface)
    parts = explainer.explain(rows_near(surface, 5, np.random.default_rng(1)))
    assert_allclose(parts.base + parts.contribution.sum(axis=1), parts.prediction)


def test_sampled_orders_come_close_to_the_full_formula():
    import shap

    explainer = explainer_of(random_surface(10), rows=100)
    points = rows_near(explainer.surface, 1, np.random.default_rng(1))
    expected = shap.ExactExplainer(explainer.surface, explainer.reference)(points).values
    error = explainer.explain(points).contribution - expected
    assert np.abs(error).max() < 0.03 * np.abs(expected).max()


def test_the_weight_follows_its_formula_on_a_plane():
    plane = replace(random_surface(2, replicas=5), layers=())
    explainer = explainer_of(with_spread(plane, 0.1), rows=60)
    x = explainer.measured
    at_rows = explainer.explain(x)
    signal = np.mean(at_rows.contribution**2 - at_rows.spread**2, axis=0)
    point = np.array([[x[0, 0], x[:, 1].max() + 1.5]])
    parts = explainer.explain(point)

    decay = np.exp(-np.array([0, 1.5]) / np.subtract(*np.quantile(x, [0.75, 0.25], axis=0)))
    assert_allclose(parts.weight, signal / (signal + parts.spread**2) * decay)
    assert parts.out_of_range.tolist() == [[False, True]]


def test_an_input_that_is_mostly_constant_still_decays_beyond_its_range():
    explainer = explainer_of(with_spread(random_surface(2), 0), rows=40)
    explainer.measured[3:, 0] = 10
    top = explainer.measured[:, 0].max()
    weights = explainer.explain(np.array([[top, 20], [top + 1, 20], [top + 5, 20]])).weight[:, 0]
    assert weights[0] == pytest.approx(1)
    assert 0 < weights[2] < weights[1] < 0.9


@pytest.mark.parametrize("additive", [False, True])
def test_a_hole_widens_the_spread_of_replicas_that_agree_across_it(additive):
    surface = with_spread(random_surface(2, additive=additive), 0.02)
    z = np.random.default_rng(0).uniform(-1.7, 1.7, (400, 2))
    x, middle = surface.input_scaling.restore(z), surface.input_scaling.offset[None]
    whole, holed = Explainer(surface, x), Explainer(surface, x[np.abs(z[:, 0]) > 0.8])
    assert holed.explain(middle).spread[0, 0] > 3 * whole.explain(middle).spread[0, 0]


def test_a_blank_is_filled_from_the_nearest_rows():
    speeds = np.repeat([8.0, 10, 12], 20)
    flows = 2 * speeds + np.tile(np.linspace(-1, 1, 20), 3)
    explainer = Explainer(random_surface(2), np.c_[speeds, flows])
    parts = explainer.explain(np.array([[11.7, np.nan], [np.nan, 16.2], [np.nan, np.nan]]))
    assert_allclose(parts.values, [[11.7, 24], [8, 16.2], [10, 20]])
    assert not parts.out_of_range.any()


@pytest.mark.parametrize("additive", [False, True])
def test_a_bad_point_spoils_only_its_own_row(additive):
    explainer = explainer_of(random_surface(2, additive=additive))
    parts = explainer.explain(np.array([[np.inf, np.nan], [10, 20]]))
    assert np.isnan([parts.information[0], parts.density[0], parts.missingness[0]]).all()
    assert_allclose(parts.density[1:], explainer.explain(np.array([[10.0, 20]])).density)
    assert explainer.explain(np.empty((0, 2))).density.shape == (0, 2)


def test_the_reference_represents_a_sorted_grid():
    x = np.stack(np.meshgrid(np.arange(100.0), np.arange(20.0), indexing="ij"), -1).reshape(-1, 2)
    reference = Explainer(random_surface(2), x).reference
    assert len(reference) == 100
    assert_allclose(reference.mean(axis=0), x.mean(axis=0), rtol=0.02)


def test_importance_is_the_mean_size_of_each_channel():
    explainer = explainer_of(with_spread(random_surface(3), 0.2))
    parts, importance = explainer.explain(explainer.measured), explainer.importance()
    assert_allclose(importance.information, np.abs(parts.information).mean(axis=0))
    assert_allclose(importance.density, np.abs(parts.density).mean(axis=0))


def test_one_replica_is_refused_with_the_cure():
    explainer = explainer_of(random_surface(replicas=1))
    for question in (explainer.importance, lambda: explainer.explain(explainer.measured)):
        with pytest.raises(OptionError, match=r"one replica.*without replicas=1"):
            question()


@pytest.mark.parametrize(
    ("mode", "cure"), [("exact", "structure=additive"), ("fast", "approximate")]
)
def test_an_impossible_mode_is_refused(mode, cure):
    explainer = explainer_of(random_surface())
    with pytest.raises(OptionError, match=cure):
        explainer.explain(explainer.measured, mode)


def test_a_cell_refuses_more_points_than_it_can_explain_in_time():
    explainer = explainer_of(random_surface(8, nodes=100), rows=100)
    explainer.require_cell_sized(50)
    with pytest.raises(DataError, match="not 5,000"):
        explainer.require_cell_sized(5000)
