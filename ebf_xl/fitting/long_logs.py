"""Reduce a table that is too long to fit row by row to one point for each cell of rows."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ebf_xl import limits
from ebf_xl.arrays import Ints
from ebf_xl.clustering.condense import condense
from ebf_xl.fitting.candidates import FoundShape, find_shapes
from ebf_xl.fitting.frozen import held_out_errors
from ebf_xl.fitting.losses import Loss
from ebf_xl.fitting.merging import merged
from ebf_xl.fitting.points import Points
from ebf_xl.fitting.shapes import Shape
from ebf_xl.surface.surface import Surface

_MOST_DRAWN_ROWS = 20_000
_ROWS_IN_A_FULL_CELL = 5
# Up to here cells are narrow, and their means always do well.
_FEW_INPUTS = 4
_TRIAL_ROWS = 600


class Reduced(NamedTuple):
    points: Points
    point_of_row: Ints
    shapes: list[FoundShape]  # for the frozen layer; without any, the points seek their own
    unseen_rows: Ints = np.empty(0, np.int64)  # that went into no point


def reduced(
    rows: Points, loss: Loss, rough: Callable[[Ints], Surface], rng: np.random.Generator
) -> Reduced:
    """`rough` makes a quick surface from each row's cell."""
    if len(rows.y) <= limits.MAX_POINTS:
        return Reduced(rows, np.arange(len(rows.y)), [])
    order = rng.permutation(len(rows.y))
    drawn = rows.take(order[:_MOST_DRAWN_ROWS])
    shape = find_shapes(drawn._replace(y=loss.tamed(drawn.y)))[0].shape
    cells = condense(shape.evened(rows.z), limits.MAX_POINTS)
    means = merged(rows, cells, loss, rough(cells))
    rows_per_cell = len(rows.y) / len(means.y)
    shape_of_means = shape._replace(noise=shape.noise / rows_per_cell)

    if rows.z.shape[1] > _FEW_INPUTS:
        # The means of wide cells huddle near the middle of the inputs; real rows reach the edges.
        firsts = np.unique(cells[order], return_index=True)[1]
        others = np.delete(order, firsts)
        singles, trial = rows.take(order[firsts]), rows.take(others[:_TRIAL_ROWS])
        if _miss(shape, singles, trial) < _miss(shape_of_means, means, trial):
            weights = singles.weights / singles.weights.mean()
            return Reduced(singles._replace(weights=weights), cells, [], others)

    # Sound rows show detail that cells blur, but full cells have less noise.
    rows_know_best = not loss.is_robust and rows_per_cell <= _ROWS_IN_A_FULL_CELL
    return Reduced(means, cells, [FoundShape(0, shape_of_means, [])] if rows_know_best else [])


def _miss(shape: Shape, points: Points, trial: Points) -> float:
    """The mean absolute error on the trial rows, of a frozen layer through the points."""
    both = Points(*map(np.concatenate, zip(points, trial, strict=True)))
    held = np.arange(len(both.y)) >= len(points.y)
    return float(np.abs(held_out_errors(shape, both, held, both.y[None])).mean())
