"""Frozen layers: a node on every point, one shared shape, and amplitudes from a smoothed solve."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve, lapack

from ebf_xl.arrays import Bools, Floats
from ebf_xl.batches import chunks
from ebf_xl.fitting.evidence import LEAST_NOISE
from ebf_xl.fitting.points import Points
from ebf_xl.fitting.shapes import Shape


def _system(shape: Shape, points: Points) -> Floats:
    """Adding 1 gives the layer a constant term, equal to the sum of its amplitudes."""
    count = len(points.y)
    system = np.ones((count, count))
    for layer in shape.layers(points.z, np.ones(1)):
        for rows in chunks(count, count):
            system[rows] += layer.amplitudes * layer.activations(points.z[rows])
    system[np.diag_indices(len(system))] += shape.noise / points.weights + LEAST_NOISE
    return system


def held_out_errors(shape: Shape, points: Points, held: Bools, values: Floats) -> Floats:
    """(series, points) -> (series, held): each value less its prediction from the others."""
    system = _system(shape, points)[~held]
    factor = cho_factor(system[:, ~held], check_finite=False)
    amplitudes = cho_solve(factor, values[:, ~held].T, check_finite=False)
    return values[:, held] - amplitudes.T @ system[:, held]


class Smoother:
    """The linear map from values to amplitudes. One inverse serves every fold."""

    def __init__(self, shape: Shape, points: Points) -> None:
        self.shape = shape
        # The system is symmetric, so its transpose spares LAPACK a copy.
        self._factor = cho_factor(_system(shape, points).T, overwrite_a=True, check_finite=False)
        upper = np.triu(lapack.dpotri(*self._factor)[0])
        self._inverse = upper + upper.T
        self._inverse[np.diag_indices(len(upper))] /= 2

    def amplitudes(self, values: Floats) -> Floats:
        # Solving keeps digits that the inverse of a nearly singular system has lost.
        return cho_solve(self._factor, values.T, check_finite=False).T

    def errors(self, held: Bools, values: Floats) -> Floats:
        """The same as `held_out_errors`."""
        rows = self._inverse[held]
        return np.linalg.solve(rows[:, held], rows @ values.T).T

    def shift(self, held: Bools, values: Floats) -> Floats:
        """How the amplitudes change when the held points are left out."""
        return -self.errors(held, values) @ self._inverse[held]

    def single_errors(self, values: Floats) -> tuple[Floats, Floats]:
        """Each point's error when it alone is left out, and that error's relative variance."""
        variances = 1 / self._inverse.diagonal()
        return self.amplitudes(values) * variances, variances
