"""Choose the growth of the output: none, or the one under which the data is likeliest."""

import numpy as np

from ebf_xl.arrays import round_for_storage
from ebf_xl.fitting.frozen import Smoother
from ebf_xl.fitting.points import Points
from ebf_xl.fitting.shape_search import compact_groups
from ebf_xl.fitting.shapes import Shape
from ebf_xl.surface.growth import NO_GROWTH, Growth

# How far beyond the lowest or highest reading the output would level off, in its deviations.
_CLEARANCES = np.geomspace(0.1, 12, 15)
_GROUP_POINTS = 160
# A point far below the usual weight, as one that a robust loss has rejected, counts in part.
_WHOLE_WEIGHT = 0.1
# In log likelihood. Less than this comes by chance.
_LEAST_GAIN = 3
# The likeliest growth also evens out the noise, which overshoots what serves the squared error.
_RESTRAINT = 0.7
# The output gets at most this many times as far from its limit as the furthest reading.
_MOST_FACTOR = 3


def find_growth(points: Points, shape: Shape) -> Growth:
    """The shape was sought without growth, and so leans towards none."""
    low, high = min(points.y.min(), 0), max(points.y.max(), 0)
    rates = np.r_[0, 1 / (_CLEARANCES - low), -1 / (_CLEARANCES + high)]
    series = np.array([Growth(rate).undo(points.y) for rate in rates])
    counts = np.minimum(1, points.weights / np.median(points.weights) / _WHOLE_WEIGHT)
    # The sum of log(dy/ds), without which any squeeze of the output would look like a better fit.
    stretches = rates * (series @ counts)
    series -= np.average(series, 1, points.weights, keepdims=True)
    misfits = sum(
        (series[:, group] * Smoother(shape, points.take(group)).amplitudes(series[:, group])).sum(1)
        for group in compact_groups(points.z, _GROUP_POINTS)
    )
    costs = counts.sum() / 2 * np.log(misfits + 1e-30) + stretches
    if costs[0] - costs.min() < _LEAST_GAIN:
        return NO_GROWTH
    rate = _RESTRAINT * rates[costs.argmin()]
    cap = np.log(_MOST_FACTOR * (1 + rate * points.y).max())
    return Growth(*round_for_storage(np.array([rate, cap])).tolist())
