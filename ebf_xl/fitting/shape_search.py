"""Search for the shape of a style under which the data is likeliest."""

import numpy as np
from scipy.linalg import rq

from ebf_xl.arrays import Floats, Ints, round_for_storage
from ebf_xl.fitting.evidence import FROZEN_BASES, bend_of, evidence_graph
from ebf_xl.fitting.points import Points
from ebf_xl.fitting.runtime import tf
from ebf_xl.fitting.shapes import Shape
from ebf_xl.fitting.styles import FINE_SHARPNESS, FINE_SIZE, Normal, Style
from ebf_xl.surface.bend import Bend

_BLOCK_POINTS = 160
_MOST_BLOCKS = 32, 8  # with few inputs and with many
# The search ends when a step promises less than this gain in log likelihood.
_TOLERANCE = 0.05
# No setting moves by more than this share of its prior's spread in one step.
_LONGEST_MOVE = 0.7
_FEW_INPUTS = 4
_MOST_SHEARED_INPUTS = 10


class ShapeSearch:
    """Damped Newton steps on the evidence, under a prior that favours a plain, round shape."""

    def __init__(self, points: Points, style: Style) -> None:
        self._style = style
        self._inputs = inputs = points.z.shape[1]
        shear = style.shear[inputs > _FEW_INPUTS] * (inputs <= _MOST_SHEARED_INPUTS)
        self._sheared = np.array(np.nonzero((1 - np.eye(inputs)) * shear), np.int32)
        sharpness = Normal(
            style.log_sharpness.mean - np.log(inputs) / 2, style.log_sharpness.spread
        )
        prior = [style.lean, style.log_softness, sharpness, Normal(0, shear), style.log_noise]
        counts = [inputs, inputs, inputs, self._sheared.shape[1], 1]
        self._ties = np.eye(sum(counts))
        if style.has_fine_layer:
            self._ties = _fine_ties(sum(counts) - 1, inputs)
            prior[-1:-1], counts[-1:-1] = [FINE_SHARPNESS, FINE_SIZE], [inputs, 1]
        self.start, self._spread = np.repeat(prior, counts, axis=0).T
        groups = compact_groups(points.z, _BLOCK_POINTS)
        size = len(groups[0])
        groups = groups[:: max(1, len(groups) // _MOST_BLOCKS[inputs > _MOST_SHEARED_INPUTS])]
        self._blocks = np.array([np.resize(group, size) for group in groups])
        self._is_real = np.array([np.arange(size) < len(group) for group in groups])
        self._data = (
            tf.constant(points.z[self._blocks].swapaxes(1, 2)),
            tf.constant(points.y[self._blocks]),
        )
        self._form = tf.constant(self._sheared), tf.constant(FROZEN_BASES.index(style.basis))

    def improve(self, settings: Floats, weights: Floats, steps: int) -> tuple[Floats, Floats]:
        """Settings (problems, P) and point weights (problems, points) -> settings and costs."""
        blocked = tf.constant(weights[:, self._blocks] * self._is_real)
        cost, slope, curvature = self._evaluate(settings, blocked)
        damping = np.zeros(len(settings))
        for _ in range(steps):
            move = self._move(slope, curvature, damping)
            if -(move * slope).sum(axis=1).min() < _TOLERANCE:
                break
            trial = settings + move * self._spread
            found = self._evaluate(trial, blocked)
            better = found[0] < cost
            for kept, new in zip((cost, slope, curvature), found, strict=True):
                kept[better] = new[better]
            settings = np.where(better[:, None], trial, settings)
            damping = np.where(better, damping / 3, np.maximum(damping * 4, 0.1))
        return settings, cost

    def shape(self, settings: Floats) -> Shape:
        by_layer, log_sizes, log_noise = self._untied(settings[None])
        lean, log_softness = by_layer[0, 0, : 2 * self._inputs].reshape(2, -1)
        bend = Bend(*round_for_storage(bend_of(np, lean, log_softness)))
        factors, noise = [*map(self._factor, by_layer[:, 0])], np.exp(log_noise).item()
        shape = Shape(self._style.basis, bend if self._style.bends else None, factors[0], noise)
        if not self._style.has_fine_layer:
            return shape
        return shape._replace(fine_factor=factors[1], fine_size=np.exp(log_sizes).item())

    def _factor(self, settings: Floats) -> Floats:
        log_sharpness, shears = np.split(settings[2 * self._inputs :], [self._inputs])
        shear = np.eye(self._inputs)
        shear[*self._sheared] = shears
        return round_for_storage(rq(shear * np.exp(log_sharpness), mode="r"))

    def _untied(self, settings: Floats) -> tuple[Floats, Floats, Floats]:
        layers = 1 + self._style.has_fine_layer
        own, log_sizes, log_noise = np.split(settings @ self._ties.T, [-layers, -1], axis=1)
        return own.reshape(len(own), layers, -1).swapaxes(0, 1), log_sizes.T, log_noise[:, 0]

    def _evaluate(self, settings: Floats, blocked: object) -> tuple[Floats, Floats, Floats]:
        """With the prior, and with slopes per spread of the prior."""
        untied = map(tf.constant, self._untied(settings))
        found = evidence_graph()(*untied, *self._data, blocked, *self._form)
        cost, slope, curvature = (part.numpy() for part in found)
        slope, curvature = slope @ self._ties, self._ties.T @ curvature @ self._ties
        away = (settings - self.start) / self._spread
        return (
            cost + (away**2).sum(axis=1) / 2,
            slope * self._spread + away,
            curvature * np.outer(self._spread, self._spread) + np.eye(len(self.start)),
        )

    def _move(self, slope: Floats, curvature: Floats, damping: Floats) -> Floats:
        damped = curvature * (1 + damping[:, None, None] * np.eye(slope.shape[1]))
        move = -np.linalg.solve(damped, slope[..., None])[..., 0]
        return move / np.maximum(1, np.abs(move).max(axis=1, keepdims=True) / _LONGEST_MOVE)


def _fine_ties(own: int, inputs: int) -> Floats:
    """The matrix that gives both layers their `own` settings, then the fine size and the noise."""
    main, sharpening, rest = np.split(np.eye(own + inputs + 2), [own, -2])
    fine = main.copy()
    fine[2 * inputs : 3 * inputs] += sharpening
    return np.vstack([main, fine, rest])


def compact_groups(z: Floats, most: int) -> list[Ints]:
    """Halve the points until no group exceeds `most`. The first group is the largest.

    Treating such groups as independent makes the cost linear in the points.
    """
    groups = [np.arange(len(z))]
    while len(groups[0]) > most:
        widest = [z[group, z[group].std(axis=0).argmax()] for group in groups]
        ordered = [g[np.argsort(w, kind="stable")] for g, w in zip(groups, widest, strict=True)]
        groups = [half for group in ordered for half in np.array_split(group, 2)]
    return groups
