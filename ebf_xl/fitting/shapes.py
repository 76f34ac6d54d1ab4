"""The bend, ellipsoid and noise level that a frozen layer shares among its nodes."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import rq

from ebf_xl.arrays import Floats, round_for_storage
from ebf_xl.surface.bend import Bend
from ebf_xl.surface.layer import Layer


class Shape(NamedTuple):
    basis: str
    bend: Bend | None
    factor: Floats  # (inputs, inputs), upper triangular
    noise: float  # its variance at weight 1, over the surface's
    fine_factor: Floats | None = None  # of a second layer, for detail
    fine_size: float = 0.0  # that layer's amplitudes over the first one's

    def layers(self, z: Floats, amplitudes: Floats) -> list[Layer]:
        """Each has a frozen node on each point."""
        centres = round_for_storage(z if self.bend is None else self.bend(z))
        axes = tuple(range(z.shape[1]))
        parts = [(self.factor, 1.0), (self.fine_factor, self.fine_size)]
        return [
            Layer(self.basis, False, axes, centres, factor[None], size * amplitudes, self.bend)
            for factor, size in parts
            if factor is not None
        ]

    def sharpest(self, z: Floats) -> float:
        """The most that any node's r grows over one deviation of an input."""
        return max(
            (np.linalg.norm(layer.factors[0], axis=1) * layer.centres.std(axis=0)).max()
            for layer in self.layers(z, np.ones(1))
        )

    def standardised(self, z: Floats) -> "Shape":
        """The main layer's shape, with a bend that spreads the points by 1 along every input."""
        if self.bend is None:
            return self
        # A sharp bend squeezes its input, and a network that starts blind to that input stalls.
        spread = self.bend(z).std(axis=0)
        bend = self.bend._replace(gain=round_for_storage(self.bend.gain / spread))
        return Shape(self.basis, bend, spread[:, None] * self.factor, self.noise)

    def mild_tilt(self, u: Floats) -> Floats:
        """The same axes with the root of their ratios, scaled so that u spreads by about 1."""
        directions, sizes, _ = np.linalg.svd(self.factor)
        tilt = rq(directions * np.maximum(sizes, sizes[0] / 100) ** 0.5, mode="r")
        return tilt / np.sqrt((u @ tilt).var(axis=0).mean())

    def evened(self, z: Floats) -> Floats:
        """Coordinates in which the output changes about as quickly in every direction."""
        if self.fine_factor is not None:
            fine = self.layers(z, np.ones(1))[-1]
            return (fine.centres - fine.centres.mean(axis=0)) @ self.fine_factor
        shape = self.standardised(z)
        u = z if shape.bend is None else shape.bend(z)
        return (u - u.mean(axis=0)) @ shape.mild_tilt(u)
