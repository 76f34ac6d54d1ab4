"""Each input's centred contribution to each replica, against a reference sample.

A hybrid takes a coalition of inputs from the point and the rest from a reference row. A Shapley
value is a fixed weighted sum of the surface over hybrids, so one plan of coalitions and weights
serves every point and every replica.
"""

import math
from typing import NamedTuple

import numpy as np

from ebf_xl.analysis.explain_subsets import coalition_means
from ebf_xl.arrays import Bools, Floats
from ebf_xl.surface.surface import Surface

_CHUNK_HYBRIDS = 4_096
_MANY_COALITIONS = 60


class Plan(NamedTuple):
    """The coalitions to evaluate against each reference row, bar the empty and the full one."""

    coalitions: Bools  # (reference, coalitions, inputs)
    weights: Floats  # (reference, coalitions + 2, inputs); the empty and the full one come last
    is_shared: bool = False  # by all reference rows


def every_subset(inputs: int, reference_rows: int) -> Plan:
    """The Shapley formula in full."""
    codes = np.r_[1 : 2**inputs - 1, 0, 2**inputs - 1]
    members = (codes[:, None] >> np.arange(inputs)) & 1 == 1
    # The chance that, in a random order, an input follows exactly a given set of `size` others.
    chance = np.array([1 / (inputs * math.comb(inputs - 1, size)) for size in range(inputs)])
    others = members.sum(axis=1, keepdims=True) - members
    weights = np.where(members, 1, -1) * chance[others]
    return Plan(
        np.broadcast_to(members[:-2], (reference_rows, *members[:-2].shape)),
        np.broadcast_to(weights, (reference_rows, *weights.shape)),
        is_shared=True,
    )


def sampled_orders(inputs: int, reference_rows: int, pairs: int) -> Plan:
    """Random orders, each with its reverse, which is exact for interactions of two inputs."""
    # RandomState's stream is frozen, so a workbook's explanations survive an upgrade of NumPy.
    ranks = np.random.RandomState(0).rand(reference_rows, pairs, 1, inputs).argsort()
    ranks = np.concatenate([ranks, inputs - 1 - ranks], axis=1)
    sizes = np.arange(inputs + 1)[:, None]
    steps = ((ranks == sizes - 1) * 1.0 - (ranks == sizes)) / (2 * pairs)
    inner = steps[:, :, 1:-1].reshape(reference_rows, -1, inputs)
    ends = steps[:, :, [0, -1]].sum(axis=1)
    return Plan((ranks < sizes[1:-1]).reshape(inner.shape), np.concatenate([inner, ends], axis=1))


def shapley_values(surface: Surface, reference: Floats, points: Floats, plan: Plan) -> Floats:
    """(points, inputs) -> (points, inputs, replicas)"""
    rows, coalitions, inputs = plan.coalitions.shape
    weights = plan.weights / rows
    inner_weights = weights[:, :-2].reshape(-1, inputs).T
    # The two ends come from the surface itself, so that the values add up to its prediction.
    at_reference = surface.members(reference)
    base = at_reference.mean(axis=0)
    values = weights[:, -1].sum(axis=0)[:, None] * (surface.members(points) - base)[:, None]
    values += weights[:, -2].T @ (at_reference - base)
    if coalitions == 0:
        return values
    if plan.is_shared and coalitions >= _MANY_COALITIONS:
        for values_of_point, point in zip(values, points, strict=True):
            means = coalition_means(surface, reference, point, plan.coalitions[0])
            values_of_point += plan.weights[0, :-2].T @ (means - base)
        return values
    step = max(1, _CHUNK_HYBRIDS // (rows * coalitions))
    for start in range(0, len(points), step):
        chunk = points[start : start + step, None, None]
        hybrids = np.where(plan.coalitions, chunk, reference[:, None])
        outputs = surface.members(hybrids.reshape(-1, inputs)) - base
        values[start : start + step] += inner_weights @ outputs.reshape(len(chunk), -1, len(base))
    return values


def additive_values(surface: Surface, reference: Floats, points: Floats) -> Floats:
    """fⱼ(xⱼ) − mean fⱼ of an additive surface, as (points, inputs, replicas)."""
    z = surface.input_scaling.standardise(np.concatenate([reference, points]))
    curves = z[:, :, None] * surface.slopes.T
    for layer in surface.layers:
        curves[:, layer.axes[0]] += layer.summed(z, layer.amplitudes).T
    if surface.growth.rate:  # which an additive surface has only with one input
        curves = surface.growth.members(curves + surface.intercepts)
    centred = curves[len(reference) :] - curves[: len(reference)].mean(axis=0)
    return centred / surface.output_scaling.scale
