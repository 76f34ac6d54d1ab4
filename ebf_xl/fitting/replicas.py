"""Start a batch of networks, train it, and turn its weights into layers."""

from typing import NamedTuple

import numpy as np

from ebf_xl.arrays import Bools, Floats, Ints
from ebf_xl.fitting.adam import Adam
from ebf_xl.fitting.descent import Optimiser, Stopping, descend
from ebf_xl.fitting.folds import Folds
from ebf_xl.fitting.losses import Loss
from ebf_xl.fitting.marquardt import Marquardt
from ebf_xl.fitting.network import Design, Tensor
from ebf_xl.fitting.objective import Form, Problem
from ebf_xl.fitting.plan import Plan
from ebf_xl.fitting.points import Points
from ebf_xl.fitting.progress import OnProgress
from ebf_xl.fitting.runtime import tf
from ebf_xl.fitting.shapes import Shape
from ebf_xl.model.training import History
from ebf_xl.options import FitOptions
from ebf_xl.surface.bend import Bend
from ebf_xl.surface.growth import NO_GROWTH, Growth
from ebf_xl.surface.layer import Layer


class Fit(NamedTuple):
    """A standardised surface, and its errors."""

    layers: tuple[Layer, ...]
    trend: Floats  # (replicas, inputs + 1): slopes, then the intercept
    history: History
    errors: Floats  # at each held-out point, fold after fold
    growth: Growth = NO_GROWTH

    def values(self, z: Floats) -> Floats:
        """(replicas, points)"""
        plane = self.trend[:, :-1] @ z.T + self.trend[:, -1:]
        return plane + sum(layer.amplitudes @ layer.activations(z).T for layer in self.layers)


class _View(NamedTuple):
    """The coordinates in which nodes are trained."""

    axes: Ints  # (1, inputs) if every node sees every input, else (nodes, 1)
    bend: Bend | None
    shift: Floats  # (inputs,): taken off the bent inputs, to keep float32 near zero
    u: Floats  # (points, inputs)


def train_networks(
    points: Points,
    folds: Folds,
    guide: Shape | None,
    plan: Plan,
    options: FitOptions,
    rng: np.random.Generator,
    on_progress: OnProgress | None,
) -> Fit:
    """One network per fold. A guide lends the nodes its bend, and its tilt for a start."""
    guide = None if guide is None else guide.standardised(points.z)
    view = _view(points.z, guide, plan.nodes, options)
    held = folds.held
    problem = _problem(points, held, view, options)
    start = _start(view, guide, _sharpness(folds, options), plan.nodes, rng)
    has_spread_term = options.var_weight > 0 and plan.nodes > 1
    form = Form(options.basis, options.loss, has_spread_term, options.ellipsoid_weight > 0)
    optimiser: Optimiser = (
        Adam(form, problem, start, options.learning_rate)
        if options.optimizer == "adam"
        else Marquardt(form, problem, start)
    )
    stopping = Stopping(plan.steps, plan.patience, options.loss_threshold)
    best, history = descend(optimiser, points, folds, Loss.of(options), stopping, on_progress)
    layers, trend = _unpacked(best.flat, view, plan.nodes, options.basis)
    return Fit(layers, trend, history, best.residuals[held])


def _view(z: Floats, guide: Shape | None, nodes: int, options: FitOptions) -> _View:
    inputs = z.shape[1]
    is_additive = options.structure == "additive"
    axes = (np.arange(nodes) % inputs)[:, None] if is_additive else np.arange(inputs)[None]
    if guide is None or guide.bend is None:
        return _View(axes, None, np.zeros(inputs), z)
    u = guide.bend(z)
    return _View(axes, guide.bend, u.mean(axis=0), u - u.mean(axis=0))


def _placing(size: int) -> Floats:
    """(entries, size²): spreads the upper triangle's entries over a flat matrix."""
    rows, columns = np.triu_indices(size)
    return np.eye(size * size)[rows * size + columns]


def _single(values: Floats | float) -> Tensor:
    return tf.constant(np.asarray(values, np.float32))


def _problem(points: Points, held: Bools, view: _View, options: FitOptions) -> Problem:
    size = view.axes.shape[1]
    design = Design(
        _single(view.u.T[view.axes]),
        _single(np.vstack([points.z.T, np.ones(len(points.y))])),
        tf.constant(np.array(np.triu_indices(size), np.int32)),
        _single(_placing(size)),
    )
    shares = points.weights * ~held
    return Problem(
        design,
        _single(points.y),
        _single(shares / shares.sum(axis=1, keepdims=True)),
        _single(options.var_weight),
        _single(options.ellipsoid_weight),
    )


def _sharpness(folds: Folds, options: FitOptions) -> Floats:
    """Wide nodes bridge the gaps between lines and narrow ones find ridges, so replicas differ."""
    if options.one_network:
        return np.ones(1)
    return np.concatenate([np.geomspace(0.3, 1, len(kind)) for kind in folds])


def _start(
    view: _View, guide: Shape | None, sharpness: Floats, nodes: int, rng: np.random.Generator
) -> Floats:
    replicas, inputs, size = len(sharpness), view.u.shape[1], view.axes.shape[1]
    tilt = np.eye(inputs) if guide is None else guide.mild_tilt(view.u)
    seeds = _scattered(view.u @ tilt, replicas, nodes, rng)
    centres = view.u[seeds[..., None], view.axes] + rng.normal(0, 0.05, (replicas, nodes, size))
    factors = np.eye(size) / np.sqrt(size) * np.exp(rng.normal(0, 0.3, (replicas, nodes, 1, 1)))
    factors += np.triu(rng.normal(0, 0.05, factors.shape))
    factors = tilt[:size, :size] @ factors * sharpness[:, None, None, None]
    entries = factors[..., *np.triu_indices(size)]
    amplitudes = rng.normal(0, 0.01, (replicas, nodes))
    parts = centres, entries, amplitudes, np.zeros((replicas, inputs + 1))
    return np.hstack([part.reshape(replicas, -1) for part in parts])


def _scattered(u: Floats, replicas: int, nodes: int, rng: np.random.Generator) -> Ints:
    """(replicas, nodes): points drawn by k-means++, each likelier the further from the others."""
    seeds = np.empty((replicas, nodes), np.int64)
    lengths = (u**2).sum(axis=1)
    gaps = np.full((replicas, len(u)), 4 * lengths.max())
    for node in range(nodes):
        seeds[:, node] = latest = ((gaps + 1e-9) / rng.exponential(size=gaps.shape)).argmax(axis=1)
        gaps = np.minimum(gaps, lengths + lengths[latest, None] - 2 * u[latest] @ u.T)
    return seeds


def _unpacked(
    flat: Floats, view: _View, nodes: int, basis: str
) -> tuple[tuple[Layer, ...], Floats]:
    """A mean of networks is one network with all their nodes: a layer per set of axes."""
    replicas, inputs, size = len(flat), view.u.shape[1], view.axes.shape[1]
    cuts = [nodes * size, -inputs - 1 - nodes, -inputs - 1]
    centres, entries, amplitudes, trend = np.split(flat.astype(float), cuts, axis=1)
    centres = centres.reshape(-1, size)
    factors = (entries.reshape(len(centres), -1) @ _placing(size)).reshape(-1, size, size)
    owned = (np.eye(replicas)[..., None] * amplitudes).reshape(replicas, -1)
    node_axes = np.resize(view.axes, (nodes, size))[np.arange(replicas * nodes) % nodes]
    layers = []
    for axes in np.unique(view.axes, axis=0):
        mine = (node_axes == axes).all(axis=1)
        parts = centres[mine] + view.shift[axes], factors[mine], owned[:, mine]
        layers.append(Layer(basis, True, tuple(axes.tolist()), *parts, view.bend))
    return tuple(layers), trend
