"""The kinds of shape that are sought for a frozen layer, each as a prior."""

from typing import NamedTuple


class Normal(NamedTuple):
    mean: float
    spread: float


class Style(NamedTuple):
    """A basis, and a prior on its shape."""

    basis: str
    lean: Normal
    log_softness: Normal
    log_sharpness: Normal
    log_noise: Normal
    shear: tuple[float, float]  # its spread with few inputs and with many; 0 for no shear
    has_fine_layer: bool = False  # on top of the main one, with the same bend and shear

    @property
    def bends(self) -> bool:
        return self.lean is not _NO_LEAN


_NO_LEAN, _NO_SOFTNESS = Normal(0, 1e-6), Normal(-9, 1e-6)
# The three fail on different data, which is what makes their blend dependable.
STEADY = Style(
    "matern52", Normal(0, 0.15), Normal(-2.3, 0.6), Normal(-1.2, 1.2), Normal(-4, 4.5), (0.5, 0)
)
DETAILED = STEADY._replace(has_fine_layer=True)
SUPPLE = Style(
    "inv_multiquadric",
    Normal(0, 0.3),
    Normal(-2, 0.9),
    Normal(-0.65, 1.5),
    Normal(-5, 4.5),
    (0.5, 0.2),
)
STRAIGHT = Style(
    "inv_multiquadric", _NO_LEAN, _NO_SOFTNESS, Normal(-1.2, 1.0), Normal(-4, 4.5), (0.4, 0)
)
# Logarithms of a fine layer's sharpnesses and variance, over those of the main layer.
FINE_SHARPNESS, FINE_SIZE = Normal(1.2, 1), Normal(-5, 3)
