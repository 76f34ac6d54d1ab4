from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from ebf_xl.arrays import round_for_storage
from ebf_xl.options import BASIS_NAMES
from ebf_xl.surface.bases import BASES, basis_slope
from ebf_xl.surface.bend import Bend
from tests import references
from tests.surfaces import random_surface

FORMS = [{}, {"additive": True}, {"growth": -0.05}, {"growth": 0.4}]
POINTS = np.random.default_rng(0).normal([10, 20, 30], [2, 4, 6], (7, 3))


def test_the_options_offer_exactly_the_twelve_bases():
    assert set(BASIS_NAMES) == set(BASES) == set(references.SHAPES)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("basis", BASIS_NAMES)
def test_the_surface_follows_the_equation(basis, form):
    surface = random_surface(3, basis=basis, **form)
    expected = np.array([references.members(surface, point) for point in POINTS])
    assert_allclose(surface.members(POINTS), expected, rtol=1e-10)
    assert_allclose(surface(POINTS), expected.mean(axis=1), rtol=1e-10)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("basis", BASIS_NAMES)
def test_the_gradient_matches_differences(basis, form):
    surface = random_surface(3, basis=basis, **form)
    steps = [(surface(POINTS + h) - surface(POINTS - h)) / 2e-5 for h in 1e-5 * np.eye(3)]
    assert_allclose(surface.gradient(POINTS), np.transpose(steps), rtol=1e-5, atol=1e-7)


@pytest.mark.parametrize("basis", BASIS_NAMES)
def test_a_basis_is_finite_at_its_centre(basis):
    assert BASES[basis](np, 0.0) == pytest.approx(references.SHAPES[basis](0.0), abs=1e-12)
    assert np.isfinite(basis_slope(basis, np.zeros(1))).all()


def test_001_any_factor_gives_a_positive_definite_ellipsoid():
    layer = random_surface(3).layers[0]
    flattened = replace(layer, factors=layer.factors * [1, 0, 0])
    assert np.linalg.eigvalsh(flattened.ellipsoids).min() == pytest.approx(1e-6)


@pytest.mark.parametrize("copies", [1_000, 50_000])
@pytest.mark.parametrize("method", ["__call__", "members", "gradient"])
def test_many_points_give_what_each_gives_alone_and_a_nan_stays_in_its_row(method, copies):
    evaluate = getattr(random_surface(3), method)
    x = np.concatenate([POINTS] * copies)
    x[4321, 1] = np.nan
    expected = np.concatenate([evaluate(POINTS)] * copies)
    expected[4321] = np.nan
    assert_allclose(evaluate(x), expected, rtol=1e-12)


def test_a_bend_can_be_undone():
    bend = Bend(np.array([2.0, 0.5]), np.array([0.3, 4.0]), np.array([-1.0, 2.0]))
    assert_allclose(bend.undo(bend(POINTS[:, :2])), POINTS[:, :2])


@given(st.lists(st.floats(allow_nan=False, min_value=-1e300, max_value=1e300), max_size=50))
def test_rounding_keeps_fifteen_digits(values):
    assert round_for_storage(values).tolist() == [float(f"{value:.15g}") for value in values]
