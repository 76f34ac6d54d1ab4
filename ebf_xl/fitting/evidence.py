"""How well frozen layers, each with one ellipsoid and a node on every point, account for the data.

The amplitudes are integrated out, which leaves the marginal likelihood of a Gaussian process.
Letters in shapes: C layers, B problems side by side, G blocks of n points, D inputs, S shears,
Q settings of a layer, P settings in all.
"""

from functools import cache
from typing import Any, NamedTuple

from ebf_xl.fitting.network import Tensor
from ebf_xl.fitting.runtime import tf
from ebf_xl.surface.bases import BASES
from ebf_xl.surface.bend import bent

FROZEN_BASES = ("matern52", "inv_multiquadric")
# Keeps the system solvable, and amplitudes small enough for 15 digits to hold them.
LEAST_NOISE = 1e-9


def bend_of(ops: Any, lean: Any, log_softness: Any) -> tuple[Any, Any, Any]:
    """Gain, rate and tilt of the bend whose slope is 1/√((1 + lean·z)² + (softness·z)²)."""
    softness = ops.exp(log_softness)
    strength = lean * lean + softness * softness
    return 1 / ops.sqrt(strength), strength / softness, lean / softness


class Evidence(NamedTuple):
    cost: Tensor  # (B,): minus the log likelihood
    slope: Tensor  # (B, P)
    curvature: Tensor  # (B, P, P): the average of observed and expected information


@cache
def evidence_graph() -> Any:
    def floats(rank: int) -> tf.TensorSpec:
        return tf.TensorSpec([None] * rank, tf.float64)

    return tf.function(_evidence, autograph=False).get_concrete_function(
        floats(3),
        floats(2),
        floats(1),
        floats(3),
        floats(2),
        floats(3),
        tf.TensorSpec([2, None], tf.int32),
        tf.TensorSpec([], tf.int32),
    )


def _evidence(
    settings: Tensor,  # (C, B, Q): leans, log softnesses, log sharpnesses, shears
    log_sizes: Tensor,  # (C − 1, B): each further layer's variance over the first one's
    log_noise: Tensor,  # (B,)
    z: Tensor,  # (G, D, n)
    y: Tensor,  # (G, n)
    weights: Tensor,  # (B, G, n), 0 for a point that is left out
    sheared: Tensor,  # (2, S): row and column of each shear in L
    basis: Tensor,  # index into FROZEN_BASES
) -> Evidence:
    """Slopes come in the order of the arguments, layer after layer."""
    placed, firsts, seconds = _placement(settings, z, sheared)
    lengths = tf.reduce_sum(placed**2, -2)
    products = tf.matmul(placed, placed, transpose_a=True)
    squared = tf.abs(lengths[..., None] + lengths[..., None, :] - 2 * products)
    kernel, kernel_slope = tf.switch_case(
        basis, [lambda name=name: _with_slope(name, squared) for name in FROZEN_BASES]
    )

    # A point of weight w has 1/w of the noise. Scaling by √w lets w be 0.
    roots, used = tf.sqrt(weights), tf.sign(weights)
    pairs = roots[..., None] * roots[..., None, :]
    sized_pairs = pairs * tf.exp(tf.pad(log_sizes, [[1, 0], [0, 0]]))[..., None, None, None]
    noise = tf.exp(log_noise[:, None, None]) * used
    kernel *= sized_pairs
    system = tf.reduce_sum(kernel, 0) + pairs
    system = tf.linalg.set_diag(
        system, tf.linalg.diag_part(system) + noise + LEAST_NOISE * weights + (1 - used)
    )
    factor = tf.linalg.cholesky(system)
    whitener = tf.linalg.triangular_solve(factor, tf.linalg.diag(tf.ones_like(weights)))
    inverse = tf.matmul(whitener, whitener, transpose_a=True)
    solved = tf.linalg.matvec(inverse, roots * y)
    misfit = tf.reduce_sum(solved * roots * y, [1, 2]) + 1e-30
    count = tf.reduce_sum(used, [1, 2])
    volume = tf.reduce_sum(tf.math.log(tf.linalg.diag_part(factor)), [1, 2])

    kernel_slope *= sized_pairs
    by_layer = _applied(kernel_slope, firsts, seconds, solved), solved[:, :, None] @ kernel[1:]
    moves = [*(_side_by_side(part, 2) for part in by_layer), (noise * solved)[:, :, None]]
    moves = tf.concat(moves, 2)  # (B, G, P, n)
    traces = [
        _side_by_side(_traces(kernel_slope * inverse, firsts, seconds), 1),
        tf.transpose(tf.reduce_sum(kernel[1:] * inverse, [2, 3, 4])),
        tf.reduce_sum(noise * tf.linalg.diag_part(inverse), [1, 2])[:, None],
    ]
    traces = tf.concat(traces, 1)
    gains = tf.reduce_sum(tf.linalg.matvec(moves, solved), 1)
    spans = tf.reduce_sum(tf.matmul(moves @ inverse, moves, transpose_b=True), 1)
    spans -= gains[..., None] * gains[:, None] / misfit[:, None, None]
    precision = count / misfit
    return Evidence(
        volume - count / 2 * tf.math.log(precision),
        (traces - precision[:, None] * gains) / 2,
        precision[:, None, None] / 2 * spans,
    )


def _side_by_side(by_layer: Tensor, axis: int) -> Tensor:
    """Join the layers, which lie along the first axis, along `axis` of the rest."""
    order = [*range(1, axis + 1), 0, *range(axis + 1, by_layer.shape.rank)]
    moved = tf.transpose(by_layer, order)
    sizes = tf.unstack(tf.shape(moved))
    sizes[axis : axis + 2] = [sizes[axis] * sizes[axis + 1]]
    return tf.reshape(moved, sizes)


def _placement(settings: Tensor, z: Tensor, sheared: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Lᵀu as (C, B, G, D, n), and two arrays a, b of shape (C, B, G, Q, n).

    Setting q changes r² between points i and j at the rate 2·(aᵢ − aⱼ)·(bᵢ − bⱼ).
    """
    inputs = tf.shape(z)[1]
    parts = tf.split(settings[:, :, None, :, None], [inputs, inputs, inputs, -1], 3)
    lean, log_softness, log_sharpness, shears = parts
    # A copy of each setting per point makes the tape return a slope per point.
    copies = [setting + tf.zeros_like(z) for setting in (lean, log_softness)]
    with tf.GradientTape() as tape:
        tape.watch(copies)
        bend = bend_of(tf.math, *copies)
        u = bent(tf.math, z, *bend) - bent(tf.math, 0, *bend)
    rows, columns = tf.unstack(tf.one_hot(sheared, inputs, dtype=tf.float64))
    shear = tf.matmul(shears * rows, columns, transpose_a=True) + tf.eye(inputs, dtype=tf.float64)
    sharpness = tf.exp(log_sharpness)
    placed = sharpness * tf.matmul(shear, u, transpose_a=True)
    scaled = sharpness * placed
    pulled = shear @ scaled
    firsts = [*tape.gradient(u, copies), placed, tf.gather(u, sheared[0], axis=3)]
    seconds = [pulled, pulled, placed, tf.gather(scaled, sheared[1], axis=3)]
    return placed, tf.concat(firsts, 3), tf.concat(seconds, 3)


def _with_slope(basis: str, squared: Tensor) -> tuple[Tensor, Tensor]:
    with tf.GradientTape() as tape:
        tape.watch(squared)
        values = BASES[basis](tf.math, squared)
    slopes = tape.gradient(values, squared)
    # A point is always at its own node's centre, where the slope is only rounding error.
    return values, slopes * tf.cast(squared > 1e-12, tf.float64)


def _applied(slope: Tensor, a: Tensor, b: Tensor, vector: Tensor) -> Tensor:
    """Each setting's rate of change of the system, times `vector`: (C, B, G, Q, n)."""
    vector = vector[:, :, None]
    by_a, by_b, by_both = tf.split((tf.concat([a, b, a * b], 3) * vector) @ slope, 3, 3)
    return 2 * (a * b * (vector @ slope) - a * by_b - b * by_a + by_both)


def _traces(weighted: Tensor, a: Tensor, b: Tensor) -> Tensor:
    """The sum over all pairs of `weighted` times each setting's rate of r²: (C, B, Q)."""
    totals = tf.reduce_sum(weighted, 3, keepdims=True)
    return 4 * tf.reduce_sum(a * (b * totals - b @ weighted), [2, 4])
