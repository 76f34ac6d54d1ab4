"""The default fit, step by step: the output's growth, the shapes, the networks and their blend."""

from collections.abc import Callable

import numpy as np

from ebf_xl.fitting.candidates import FoundShape, find_shape, find_shapes
from ebf_xl.fitting.ensemble import blend
from ebf_xl.fitting.folds import Folds
from ebf_xl.fitting.growth import find_growth
from ebf_xl.fitting.points import Points
from ebf_xl.fitting.replicas import Fit
from ebf_xl.fitting.shapes import Shape
from ebf_xl.fitting.styles import STEADY
from ebf_xl.surface.growth import NO_GROWTH


def fit_automatically(
    points: Points,
    folds: Folds,
    train_networks: Callable[[Points, Shape], Fit],
    shapes: list[FoundShape],
) -> Fit:
    """Any shapes that are given suit the output as it is, so it then gets no growth."""
    growth, flat = NO_GROWTH, points
    if not shapes:
        steady = find_shape(points, folds, STEADY)
        growth = find_growth(points, steady.shape)
        flat = points._replace(y=growth.undo(points.y))
        shapes = find_shapes(flat, folds, None if growth.rate else steady)
    fit = blend(train_networks(flat, shapes[0].shape), shapes, flat, folds)
    held = np.nonzero(folds.held)[1]
    errors = points.y[held] - growth(flat.y[held] - fit.errors)
    return fit._replace(errors=errors, growth=growth)
