"""Networks, frozen layers and a plane, blended by their held-out errors."""

from dataclasses import replace
from itertools import chain

import numpy as np

from ebf_xl.arrays import Bools, Floats
from ebf_xl.fitting.blend import error_products, least_error_shares
from ebf_xl.fitting.candidates import FoundShape
from ebf_xl.fitting.folds import Folds
from ebf_xl.fitting.frozen import Smoother, held_out_errors
from ebf_xl.fitting.points import Points
from ebf_xl.fitting.replicas import Fit
from ebf_xl.surface.layer import Layer

# A smaller share does not repay a layer's cost in every prediction.
_LEAST_SHARE = 0.05
# On this many points the networks' errors count half: their mean beats a single one the most there.
_FEW_POINTS = 15
_NETWORKS, _PLANE = 0, 1


def blend(networks: Fit, shapes: list[FoundShape], points: Points, folds: Folds) -> Fit:
    """Blend the networks, a plane, and each shape: alone, and on what the networks leave over."""
    held = folds.held
    leftovers = points.y - networks.values(points.z)
    series = np.stack([np.broadcast_to(points.y, held.shape), leftovers], axis=1)
    planes = np.array([_plane(points, ~mask) for mask in held])
    plain = [leftovers[held], (points.y - planes[:, :-1] @ points.z.T - planes[:, -1:])[held]]
    smoothers = [Smoother(found.shape, points) for found in shapes]
    shared = [np.hstack([*map(smoother.errors, held, series)]) for smoother in smoothers]
    own = [_own_errors(found, points, held, series) for found in shapes if found.fold_shapes]
    errors = np.vstack([*plain, *(own or shared)])
    shares = _shares(errors, np.vstack([*plain, *shared]), points, folds)

    kept = len(folds.random)
    pairs = shares[2:].reshape(-1, 2)
    of_networks = shares[_NETWORKS] + pairs[:, 1].sum()
    trained = [replace(x, amplitudes=of_networks * x.amplitudes[:kept]) for x in networks.layers]
    frozen = [
        _frozen_layers(smoother, points, folds.random, pair @ series[:kept])
        for smoother, pair in zip(smoothers, pairs, strict=True)
        if pair.any()
    ]
    planes = _centred(planes[:kept]) + _plane(points, np.ones(len(points.y), bool))
    trend = of_networks * networks.trend[:kept] + shares[_PLANE] * planes
    trend[:, -1] += sum(layers[0].amplitudes.sum(axis=1) for layers in frozen)
    return Fit(tuple(chain(trained, *frozen)), trend, networks.history, shares @ errors)


def _own_errors(found: FoundShape, points: Points, held: Bools, series: Floats) -> Floats:
    folds = zip(found.fold_shapes, held, series, strict=True)
    return np.hstack([held_out_errors(shape, points, mask, part) for shape, mask, part in folds])


def _frozen_layers(smoother: Smoother, points: Points, held: Bools, values: Floats) -> list[Layer]:
    """The mean is the solution on all points. Around it, a replica keeps what its fold changes."""
    shifts = np.array([*map(smoother.shift, held, values)])
    return smoother.shape.layers(points.z, smoother.amplitudes(values) + _centred(shifts))


def _plane(points: Points, used: Bools) -> Floats:
    """Least-squares slopes, then the intercept. Directions with no data get no slope."""
    z, y, weights = points.take(np.flatnonzero(used))
    middle, level = np.average(z, 0, weights), np.average(y, 0, weights)
    roots = np.sqrt(weights)
    slopes = np.linalg.lstsq((z - middle) * roots[:, None], (y - level) * roots, rcond=1e-6)[0]
    return np.r_[slopes, level - middle @ slopes]


def _centred(by_replica: Floats) -> Floats:
    return by_replica - by_replica.mean(axis=0)


def _shares(own: Floats, shared: Floats, points: Points, folds: Folds) -> Floats:
    """Errors under each fold's own shape are noisy and under a shared one too kind: use both."""
    count, inputs = points.z.shape
    if count < inputs + 3:
        return np.eye(len(own))[_PLANE]
    replica, point = np.nonzero(folds.held)
    roots, is_between = np.sqrt(points.weights[point]), replica >= len(folds.random)
    products = sum(error_products(e * roots, is_between) for e in (own, shared))
    favour = np.ones(len(own))
    favour[_NETWORKS] = (1 + _FEW_POINTS / count) ** -0.5
    shares = least_error_shares(products * np.outer(favour, favour))
    pairs = shares[2:].reshape(-1, 2)
    pairs[pairs.sum(axis=1) < _LEAST_SHARE] = 0
    return shares / shares.sum()
