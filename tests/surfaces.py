"""Data, surfaces and fitted models that tests share."""

from functools import cache

import numpy as np
import pandas as pd

import ebf_xl
from ebf_xl.arrays import round_for_storage
from ebf_xl.surface.bend import Bend
from ebf_xl.surface.growth import Growth
from ebf_xl.surface.layer import Layer
from ebf_xl.surface.scaling import Scaling
from ebf_xl.surface.surface import Surface


def compressor_efficiency(speed, flow):
    relative = speed / 100_000
    position = (flow - 0.21 * relative**1.3) / (0.085 * relative**0.6)
    return 0.78 - 0.25 * (relative - 0.9) ** 2 - 0.09 * position**2 - 0.04 * position**3


def compressor_frame(noise=0.002, seed=0):
    """Seven speed lines of eleven points, on a curved band."""
    speed = np.repeat(np.linspace(50_000, 110_000, 7), 11)
    relative = speed / 100_000
    flow = 0.21 * relative**1.3 + 0.085 * relative**0.6 * np.tile(np.linspace(-1, 1, 11), 7)
    efficiency = compressor_efficiency(speed, flow) + np.random.default_rng(seed).normal(
        0, noise, 77
    )
    return pd.DataFrame({"speed": speed, "flow": flow.round(4), "efficiency": efficiency.round(4)})


@cache
def compressor_model():
    return ebf_xl.fit(compressor_frame())


def random_surface(
    inputs=2,
    *,
    basis="multiquadric",
    replicas=3,
    nodes=4,
    frozen=6,
    additive=False,
    growth=0.0,
    seed=0,
):
    """An untrained surface whose inputs lie near 10, 20, ... with spreads of about 2, 4, ..."""
    rng = np.random.default_rng(seed)

    def draw(*shape):
        return round_for_storage(rng.normal(0, 0.7, shape))

    layers = []
    for axes in [(axis,) for axis in range(inputs)] if additive else [tuple(range(inputs))]:
        count, d = replicas * nodes, len(axes)
        owners = np.arange(count) // nodes == np.arange(replicas)[:, None]
        amplitudes = np.where(owners, draw(replicas, count), 0.0)
        layers.append(
            Layer(basis, True, axes, draw(count, d), np.triu(draw(count, d, d)), amplitudes)
        )
        if frozen:
            shape = draw(frozen, d), np.triu(draw(1, d, d)), draw(replicas, frozen)
            bend = Bend(np.abs(draw(d)), np.abs(draw(d)), draw(d))
            layers.append(Layer("matern52", False, axes, *shape, bend))
    place = np.arange(1.0, inputs + 1)
    return Surface(
        Scaling(10 * place, round_for_storage(0.5 / place)),
        Scaling(np.array(0.7), np.array(8.0)),
        tuple(layers),
        draw(replicas, inputs),
        draw(replicas),
        Growth(growth, cap=0.5),
    )
