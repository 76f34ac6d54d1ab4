"""The shapes that the blend may give a frozen layer."""

from typing import NamedTuple

import numpy as np

from ebf_xl import limits
from ebf_xl.arrays import Floats
from ebf_xl.fitting.folds import Folds
from ebf_xl.fitting.points import Points
from ebf_xl.fitting.shape_search import ShapeSearch
from ebf_xl.fitting.shapes import Shape
from ebf_xl.fitting.styles import DETAILED, STEADY, STRAIGHT, SUPPLE, Style

_SEARCH_STEPS = 25
# Up to here a shape can overfit, so each fold searches its own and the errors stay honest.
_MOST_POINTS_FOR_FOLD_SHAPES = 300
_FOLD_STEPS = 2
_MOST_POINTS_FOR_ALL_SHAPES = 1_600
# Fewer points cannot tell fine detail from noise.
_FEWEST_POINTS_FOR_DETAIL = 150
# In log likelihood. A fine layer doubles the nodes that every prediction sums.
# A long log shows gains that are too slight to outlast condensing, so it needs the second figure.
_LEAST_GAINS_FROM_DETAIL = 2, 100
# Per deviation of an input. Sharper nodes memorise the runs in a log, and ruin the slopes.
_SHARPEST_DETAIL = 8


class FoundShape(NamedTuple):
    cost: float
    shape: Shape
    fold_shapes: list[Shape]


def find_shape(points: Points, folds: Folds | None, style: Style) -> FoundShape:
    search = ShapeSearch(points, style)
    settings, cost = search.improve(search.start[None], points.weights[None], _SEARCH_STEPS)
    by_fold: Floats = np.empty((0, 0))
    if folds and len(points.y) <= _MOST_POINTS_FOR_FOLD_SHAPES:
        starts = np.repeat(settings, len(folds.held), axis=0)
        by_fold, _ = search.improve(starts, points.weights * ~folds.held, _FOLD_STEPS)
    shape, *fold_shapes = map(search.shape, (*settings, *by_fold))
    return FoundShape(cost[0], shape, fold_shapes)


def find_shapes(
    points: Points, folds: Folds | None = None, steady: FoundShape | None = None
) -> list[FoundShape]:
    """The best supported first. `steady` spares the search in that style."""
    found = [_with_detail(steady or find_shape(points, folds, STEADY), points, folds)]
    found += [find_shape(points, folds, style) for style in (SUPPLE, STRAIGHT)]
    found.sort(key=lambda item: item.cost)
    return found if len(points.y) <= _MOST_POINTS_FOR_ALL_SHAPES else found[:1]


def _with_detail(steady: FoundShape, points: Points, folds: Folds | None) -> FoundShape:
    """The shape with a fine layer where the data calls for one, and else the steady one."""
    # Between lines, a fine layer would show as ripples.
    if len(points.y) < _FEWEST_POINTS_FOR_DETAIL or (folds and len(folds.between)):
        return steady
    detailed = find_shape(points, folds, DETAILED)
    gain = steady.cost - detailed.cost
    is_likelier = gain > _LEAST_GAINS_FROM_DETAIL[len(points.y) > limits.MAX_POINTS]
    is_calm = detailed.shape.sharpest(points.z) < _SHARPEST_DETAIL
    return detailed if is_likelier and is_calm else steady
