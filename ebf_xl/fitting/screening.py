"""Apply a robust loss to the frozen layers, which would otherwise pass through bad readings."""

import numpy as np

from ebf_xl.arrays import Floats
from ebf_xl.fitting.frozen import Smoother
from ebf_xl.fitting.losses import Loss
from ebf_xl.fitting.points import Points
from ebf_xl.fitting.shape_search import ShapeSearch, compact_groups
from ebf_xl.fitting.shapes import Shape
from ebf_xl.fitting.styles import STEADY

# Automatic thresholds, round by round. Strict rounds unmask bad readings that hide each other;
# lenient ones take back the sharp corners of a map, which also predict badly when left out.
_LENIENCY = (1, 1, 1, 2, 2, 2)
_STEPS_PER_ROUND = 5
_GROUP_POINTS = 500
_LEAST_TRUST = 1e-9


def screened(points: Points, loss: Loss) -> Points:
    """Weigh each point by the loss's influence at its leave-one-out error.

    Every point is judged anew in each round, so a rejected one can return. Until then it takes
    the value that the others predict, and so has no pull however wrong it is.
    """
    search = ShapeSearch(points._replace(y=loss.tamed(points.y)), STEADY)
    settings, trust = search.start[None], np.ones(len(points.y))
    trusted = points._replace(y=loss.tamed(points.y))
    for leniency in _LENIENCY:
        settings, _ = search.improve(settings, (points.weights * trust)[None], _STEPS_PER_ROUND)
        predicted, sizes = _left_out(search.shape(settings[0]), trusted, points.weights)
        errors = points.y - predicted
        if loss.fixed_threshold is None:
            trust = loss.influence(errors / sizes, leniency * loss.threshold(errors / sizes))
        else:
            trust = loss.influence(errors, loss.fixed_threshold)
        if not trust.any():
            return points
        weights = points.weights * np.maximum(trust, _LEAST_TRUST)
        trusted = Points(points.z, np.where(trust > 0, points.y, predicted), weights)
    return trusted


def _left_out(shape: Shape, trusted: Points, weights: Floats) -> tuple[Floats, Floats]:
    """Each point's prediction from the others, and the relative error of a sound reading there."""
    errors, variances = np.empty((2, len(weights)))
    for group in compact_groups(trusted.z, _GROUP_POINTS):
        smoother = Smoother(shape, trusted.take(group))
        errors[group], variances[group] = smoother.single_errors(trusted.y[group])
    of_surface = np.maximum(variances - shape.noise / trusted.weights, 0)
    return trusted.y - errors, np.sqrt(of_surface + shape.noise / weights)
