"""The EBF equation and its loss, spelled out with loops, to check the product against."""

import math

import numpy as np

SHAPES = {
    "multiquadric": lambda r: math.sqrt(r * r + 1) - 1,
    "gaussian": lambda r: math.exp(-r * r),
    "inv_multiquadric": lambda r: (r * r + 1) ** -0.5,
    "inv_quadratic": lambda r: 1 / (1 + r * r),
    "matern32": lambda r: (1 + 3**0.5 * r) * math.exp(-(3**0.5) * r),
    "matern52": lambda r: (1 + 5**0.5 * r + 5 * r * r / 3) * math.exp(-(5**0.5) * r),
    "thin_plate": lambda r: r * r * math.log(r * r) if r else 0.0,
    "linear": lambda r: r,
    "quadratic": lambda r: r * r,
    "cubic": lambda r: r**3,
    "cosh": math.cosh,
    "inv_cosh": lambda r: 1 / math.cosh(r),
}


def squared_radius(point, centre, factor):
    offset = point - centre
    return offset @ (factor @ factor.T + 1e-6 * np.eye(len(offset))) @ offset


def members(surface, point):
    """Each replica's prediction at one point."""
    z = (point - surface.input_scaling.offset) * surface.input_scaling.scale
    totals = surface.slopes @ z + surface.intercepts
    for layer in surface.layers:
        u = z[list(layer.axes)]
        if layer.bend:
            u = layer.bend.gain * np.arcsinh(layer.bend.rate * u + layer.bend.tilt)
        for node, centre in enumerate(layer.centres):
            radius = squared_radius(u, centre, layer.factors[node if layer.trained else 0]) ** 0.5
            totals = totals + layer.amplitudes[:, node] * SHAPES[layer.basis](radius)
    if rate := surface.growth.rate:
        sums = [*totals, totals.mean()]
        *own, mean = ((math.exp(min(rate * s, surface.growth.cap)) - 1) / rate for s in sums)
        totals = np.array(own) - np.mean(own) + mean
    return totals / surface.output_scaling.scale + surface.output_scaling.offset


def rho(loss, residual, threshold):
    size = abs(residual)
    if loss == "huber" and size > threshold:
        return threshold * (size - threshold / 2)
    if loss == "tukey":
        return threshold**2 / 6 * (1 - max(0, 1 - (size / threshold) ** 2) ** 3)
    return size**2 / 2


def data_term(loss, residuals, threshold, weights=None):
    return math.sqrt(2 * np.average([rho(loss, r, threshold) for r in residuals], weights=weights))


def node_variance(layer):
    nodes = zip(layer.centres, layer.factors, strict=True)
    return np.var([[squared_radius(at, *node) for at in layer.centres] for node in nodes])


def mean_sharpness(layer):
    return np.mean([np.linalg.norm(factor) ** 2 for factor in layer.factors])


def standardised_residuals(model, x, y):
    return (y - model.predict(x, outside="extrapolate")) * model.surface.output_scaling.scale
