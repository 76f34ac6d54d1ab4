"""The fitted function: y(z) = Σ aᵢ·φ(rᵢ²) + b₁·z + b₂, averaged over replicas."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ebf_xl.arrays import Floats
from ebf_xl.batches import chunks, in_threads
from ebf_xl.surface.growth import NO_GROWTH, Growth
from ebf_xl.surface.layer import Layer
from ebf_xl.surface.scaling import Scaling

# Rows times nodes: a few milliseconds of work, which repays handing it to a thread.
_CELLS_PER_TASK = 2_000_000


@dataclass(frozen=True, eq=False)
class Surface:
    """Takes and gives the data's units. Points are (rows, inputs); a NaN stays in its own row."""

    input_scaling: Scaling
    output_scaling: Scaling
    layers: tuple[Layer, ...]
    slopes: Floats  # (replicas, inputs)
    intercepts: Floats  # (replicas,)
    growth: Growth = NO_GROWTH  # takes the replicas' mean to the output

    @property
    def replicas(self) -> int:
        return len(self.intercepts)

    @cached_property
    def nodes(self) -> int:
        return sum(len(layer.centres) for layer in self.layers)

    @property
    def is_additive(self) -> bool:
        is_coupled = bool(self.growth.rate) and self.slopes.shape[1] > 1
        return not is_coupled and all(len(layer.axes) == 1 for layer in self.layers)

    def __call__(self, x: Floats) -> Floats:
        """The prediction, (rows,)."""
        return self.output_scaling.restore(self._in_chunks(self._mean, x))

    def members(self, x: Floats) -> Floats:
        """Each replica's prediction, (rows, replicas). Their mean is the prediction."""
        return self.output_scaling.restore(self._in_chunks(self._members, x))

    def gradient(self, x: Floats) -> Floats:
        """The prediction's slope along each input, (rows, inputs)."""
        slopes = self._in_chunks(self._gradient, x)
        return slopes * self.input_scaling.scale / self.output_scaling.scale

    @cached_property
    def _mean_trend(self) -> tuple[Floats, float]:
        return self.slopes.mean(axis=0), self.intercepts.mean()

    def _mean(self, z: Floats) -> Floats:
        return self.growth(self._sum(z))

    def _sum(self, z: Floats) -> Floats:
        slopes, intercept = self._mean_trend
        trend = z @ slopes + intercept
        return sum((layer.summed(z, layer.mean_amplitudes) for layer in self.layers), trend)

    def _members(self, z: Floats) -> Floats:
        trend = z @ self.slopes.T + self.intercepts
        sums = sum((layer.summed(z, layer.amplitudes).T for layer in self.layers), trend)
        return self.growth.members(sums)

    def _gradient(self, z: Floats) -> Floats:
        slopes = np.tile(self._mean_trend[0], (len(z), 1))
        for layer in self.layers:
            slopes[:, layer.axes] += layer.gradient(z)
        return slopes * self.growth.slope(self._sum(z))[:, None] if self.growth.rate else slopes

    def _in_chunks(self, evaluate: Callable[[Floats], Floats], x: Floats) -> Floats:
        parts = [x[p] for p in chunks(len(x), self.nodes + x.shape[1] ** 2, _CELLS_PER_TASK)]
        return np.concatenate(in_threads(partial(self._on_part, evaluate), parts))

    @np.errstate(all="ignore")
    def _on_part(self, evaluate: Callable[[Floats], Floats], x: Floats) -> Floats:
        return evaluate(self.input_scaling.standardise(x))
