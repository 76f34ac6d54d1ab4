"""The surface averaged over a reference sample for many coalitions, without forming hybrids.

With s marking a coalition and δ = point − row, a hybrid is row + s∘δ. A node's r² is therefore a
quadratic in s, and one product of matrices gives it for every coalition.
"""

from functools import partial, reduce
from operator import iadd

import numpy as np

from ebf_xl.arrays import Bools, Floats
from ebf_xl.batches import MOST_THREADS, THREADED_BASIS_CELLS, in_threads
from ebf_xl.surface.bases import BASES
from ebf_xl.surface.layer import Layer
from ebf_xl.surface.surface import Surface


def coalition_means(surface: Surface, reference: Floats, point: Floats, members: Bools) -> Floats:
    """For (coalitions, inputs) members, each replica's mean output as (coalitions, replicas)."""
    # A fixed split gives the same digits on any number of cores.
    parts = np.array_split(reference, min(MOST_THREADS, len(reference)))
    means = in_threads(partial(_means_over, surface, point, members), parts)
    return np.average(means, axis=0, weights=[len(part) for part in parts])


@np.errstate(all="ignore")
def _means_over(surface: Surface, point: Floats, members: Bools, reference: Floats) -> Floats:
    z = surface.input_scaling.standardise(np.vstack([reference, point]))
    # Without growth the output is linear in the nodes, so the rows can be averaged early.
    starts = z[:-1] if surface.growth.rate else z[:-1].mean(axis=0, keepdims=True)
    sums = np.where(members, z[-1], starts[:, None]) @ surface.slopes.T + surface.intercepts
    for layer in surface.layers:
        _add_nodes(sums, layer, layer.coordinates(z), members[:, layer.axes].astype(float))
    return surface.output_scaling.restore(surface.growth.members(sums).mean(axis=0))


def _add_nodes(sums: Floats, layer: Layer, u: Floats, s: Floats) -> None:
    """To (rows or 1 for their mean, coalitions, replicas). The last row of `u` is the point."""
    rows, steps = u[:-1], u[-1] - u[:-1]
    expansion = _shared_expansion if len(layer.factors) == 1 else _own_expansion
    terms, coefficients = expansion(layer, rows, steps, s)
    groups = np.arange(len(rows)).reshape(len(sums), -1)
    blocks = 1 + len(s) * len(layer.centres) // THREADED_BASIS_CELLS
    by_block = (np.array_split(part, blocks, -1) for part in (coefficients, layer.amplitudes))
    for block, amplitudes in zip(*by_block, strict=True):
        for total, group in zip(sums, groups, strict=True):
            activations = (_activations(layer, terms[row] @ block[row]) for row in group)
            total += reduce(iadd, activations) @ amplitudes.T / len(group)


def _activations(layer: Layer, radii: Floats) -> Floats:
    # Rounding can leave a hybrid on a node's centre just below zero.
    return BASES[layer.basis](np, np.abs(radii, out=radii))


def _own_expansion(layer: Layer, rows: Floats, steps: Floats, s: Floats) -> tuple[Floats, Floats]:
    """Terms (rows, coalitions, terms) and their coefficients (rows, terms, nodes)."""
    offsets = rows - layer.centres[:, None]
    pulled = offsets @ layer.ellipsoids
    at_rows = np.einsum("nra,nra->rn", pulled, offsets)[:, None]
    shapes = layer.ellipsoids.transpose(1, 2, 0)
    # sᵢ² = sᵢ, so the squares join the linear terms.
    moves = steps[..., None]
    linear = moves * (2 * pulled.transpose(1, 2, 0) + moves * shapes.diagonal().T)
    i, j = np.triu_indices(s.shape[1], 1)
    coefficients = np.concatenate(
        [at_rows, linear, 2 * moves[:, i] * moves[:, j] * shapes[i, j]], 1
    )
    terms = np.column_stack([np.ones(len(s)), s, s[:, i] * s[:, j]])
    return np.broadcast_to(terms, (len(rows), *terms.shape)), coefficients


def _shared_expansion(
    layer: Layer, rows: Floats, steps: Floats, s: Floats
) -> tuple[Floats, Floats]:
    """The same where all nodes share one ellipsoid, so that the pairs make a single term."""
    root = np.linalg.cholesky(layer.ellipsoids[0])
    hybrids, centres = (rows[:, None] + s * steps[:, None]) @ root, layer.centres @ root
    squares = np.einsum("rca,rca->rc", hybrids, hybrids)[..., None]
    terms = np.concatenate([hybrids, squares, np.ones_like(squares)], axis=2)
    coefficients = np.vstack([-2 * centres.T, np.ones(len(centres)), np.square(centres).sum(1)])
    return terms, np.broadcast_to(coefficients, (len(rows), *coefficients.shape))
