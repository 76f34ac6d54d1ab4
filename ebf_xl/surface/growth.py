"""A change of the output's ruler, for outputs that grow or fall away by factors, not by steps."""

import numpy as np

from ebf_xl.arrays import Floats


def grown(sums: Floats, growth: float) -> Floats:
    """(exp(growth · s) − 1) / growth, which keeps the value and the slope of s at 0."""
    return np.expm1(growth * sums) / growth if growth else sums


def flattened(outputs: Floats, growth: float) -> Floats:
    """The inverse of `grown`."""
    return np.log1p(growth * outputs) / growth if growth else outputs


def grown_members(sums: Floats, growth: float) -> Floats:
    """Replicas on the last axis. They follow the tangent at their mean, so that it stays theirs."""
    if not growth:
        return sums
    mean = sums.mean(axis=-1, keepdims=True)
    return grown(mean, growth) + np.exp(growth * mean) * (sums - mean)
