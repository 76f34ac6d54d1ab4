"""Derivatives that are written out by hand, against TensorFlow's own or against differences."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import multivariate_normal

from ebf_xl.fitting import network, replicas
from ebf_xl.fitting.frozen import Smoother, held_out_errors
from ebf_xl.fitting.points import Points
from ebf_xl.fitting.runtime import tf
from ebf_xl.fitting.shape_search import ShapeSearch
from ebf_xl.fitting.styles import DETAILED, STEADY, STRAIGHT, SUPPLE
from ebf_xl.options import BASIS_NAMES, FitOptions

RNG = np.random.default_rng(0)
Z = RNG.normal(size=(20, 3))
POINTS = Points(Z, np.sin(Z).sum(axis=1), RNG.uniform(0.5, 2, 20))
HELD = np.arange(20) < 4


@pytest.mark.parametrize(
    ("basis", "structure"), [*((name, "full") for name in BASIS_NAMES), ("cubic", "additive")]
)
def test_the_jacobian_matches_the_tape_and_the_values_match_numpy(basis, structure):
    options = FitOptions.parse({"structure": structure})
    view = replicas._view(Z, None, 4, options)
    design = replicas._problem(POINTS, HELD[None], view, options).design
    rng = np.random.default_rng(1)
    start = replicas._start(view, None, np.ones(2), 4, rng)
    flat = tf.constant(start + rng.normal(0, 0.3, start.shape), tf.float32)
    probe = rng.normal(size=(2, 20)).astype(np.float32)
    with tf.GradientTape() as tape:
        tape.watch(flat)
        weighted = probe * network.values(network.unpack(flat, design), design, basis)
    values, jacobian = network.linearised(network.unpack(flat, design), design, basis)
    expected = tape.gradient(weighted, flat)
    assert_allclose(np.sum(jacobian(probe), axis=2), expected, rtol=1e-3, atol=1e-3)
    fit = replicas.Fit(*replicas._unpacked(flat.numpy(), view, 4, basis), None, None)
    assert_allclose(values, fit.values(Z), rtol=1e-4, atol=1e-4)


def kernel(shape, nodes, points):
    layers = shape.layers(nodes, np.eye(len(nodes)))
    return 1 + sum(layer.summed(points, layer.amplitudes).T for layer in layers)


@pytest.mark.parametrize("style", [STEADY, DETAILED, SUPPLE, STRAIGHT])
def test_the_evidence_is_the_gaussian_likelihood_and_its_slope_matches_differences(style):
    search = ShapeSearch(POINTS, style)
    weights = tf.constant((POINTS.weights * ~HELD)[None, None])
    away = np.random.default_rng(2).normal(0, 0.3, len(search.start))
    settings = search.start + away * search._spread

    def cost(at):
        return search._evaluate(at[None], weights)[0][0]

    steps = 1e-5 * np.diag(search._spread)
    differences = [(cost(settings + step) - cost(settings - step)) / 2e-5 for step in steps]
    assert_allclose(search._evaluate(settings[None], weights)[1][0], differences, atol=1e-3)

    shape, (z, y, used) = search.shape(settings), POINTS.take(np.flatnonzero(~HELD))
    covariance = kernel(shape, z, z) + np.diag(shape.noise / used)
    covariance *= y @ np.linalg.solve(covariance, y) / 16
    constants = 8 * (1 + np.log(2 * np.pi)) - np.log(used).sum() / 2
    expected = -multivariate_normal(cov=covariance).logpdf(y) - constants + away @ away / 2
    assert cost(settings) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("style", [STEADY, DETAILED])
def test_one_inverse_gives_what_solving_without_the_held_points_gives(style):
    search = ShapeSearch(POINTS, style)
    shape, rest = search.shape(search.start), POINTS.take(np.flatnonzero(~HELD))
    smoother, without = Smoother(shape, POINTS), Smoother(shape, rest).amplitudes(rest.y)
    expected = POINTS.y[HELD] - kernel(shape, rest.z, Z[HELD]) @ without
    assert_allclose(smoother.errors(HELD, POINTS.y), expected, atol=1e-9)
    assert_allclose(held_out_errors(shape, POINTS, HELD, POINTS.y[None])[0], expected, atol=1e-9)
    shifted = smoother.amplitudes(POINTS.y) + smoother.shift(HELD, POINTS.y)
    assert_allclose(shifted, np.r_[np.zeros(4), without], atol=1e-8)
