"""A change of the output's ruler, for outputs that grow or fall away by factors, not by steps."""

from typing import NamedTuple

import numpy as np

from ebf_xl.arrays import Floats


class Growth(NamedTuple):
    """(exp(rate · s) − 1) / rate, which keeps the value and slope of s at 0. A rate of 0 is s."""

    rate: float = 0.0
    cap: float = 0.0  # on the exponent, or the output would explode a little way off the data

    def __call__(self, sums: Floats) -> Floats:
        return np.expm1(self._exponent(sums)) / self.rate if self.rate else sums

    def undo(self, outputs: Floats) -> Floats:
        return np.log1p(self.rate * outputs) / self.rate if self.rate else outputs

    def slope(self, sums: Floats) -> Floats:
        return np.exp(self._exponent(sums)) * (self.rate * sums <= self.cap)

    def members(self, sums: Floats) -> Floats:
        """Replicas on the last axis. Their outputs, shifted so that the mean is the prediction."""
        if not self.rate:
            return sums
        own, prediction = self(sums), self(sums.mean(axis=-1, keepdims=True))
        return own - own.mean(axis=-1, keepdims=True) + prediction

    def _exponent(self, sums: Floats) -> Floats:
        return np.minimum(self.rate * sums, self.cap)


NO_GROWTH = Growth()
