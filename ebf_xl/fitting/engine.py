"""A table and options in, a trained surface out."""

from dataclasses import replace
from functools import partial

import numpy as np
from threadpoolctl import ThreadpoolController

from ebf_xl import limits
from ebf_xl.analysis.lines import Lines, find_lines, repeats
from ebf_xl.arrays import Floats, Ints, round_for_storage
from ebf_xl.fitting.automatic import fit_automatically
from ebf_xl.fitting.folds import Folds, line_folds, random_folds, validation_fold
from ebf_xl.fitting.long_logs import reduced
from ebf_xl.fitting.losses import Loss
from ebf_xl.fitting.merging import medians, merged
from ebf_xl.fitting.plan import make_plan, replica_count
from ebf_xl.fitting.points import Points
from ebf_xl.fitting.progress import OnProgress
from ebf_xl.fitting.replicas import Fit, train_networks
from ebf_xl.fitting.screening import screened
from ebf_xl.fitting.shapes import Shape
from ebf_xl.model.training import Training
from ebf_xl.options import FitOptions
from ebf_xl.surface.scaling import Scaling
from ebf_xl.surface.surface import Surface
from ebf_xl.tables.table import Table

_FEWEST_ROWS_TO_VALIDATE = 50
_MOST_SCORED_ROWS = 20_000
_ROUGH_OPTIONS = {"replicas": 1, "steps": 60}
_UNSCALED = Scaling(np.zeros(()), np.ones(()))


# Our matrices are small, and BLAS threads that wait for work take the cores from TensorFlow.
@ThreadpoolController().wrap(limits=1, user_api="blas")
def train(table: Table, options: FitOptions, on_progress: OnProgress | None = None) -> Training:
    rng = np.random.default_rng(options.seed)
    scalings = Scaling.of(table.x), Scaling.of(Loss.of(options).tamed(table.y))
    weights = np.ones(len(table.y)) if table.weights is None else table.weights
    rows = Points(
        scalings[0].standardise(table.x), scalings[1].standardise(table.y), weights / weights.mean()
    )
    lines = find_lines(table.x, table.groups)
    loss = Loss.of(options)
    rough = partial(_rough, rows, options, rng)
    points, point_of_row, shapes, unseen_rows = reduced(rows, loss, rough, rng)
    if options.is_automatic:
        points, point_of_row = _without_repeats(points, point_of_row, lines, loss)
    lines_of_points = lines and lines._replace(labels=_by_point(lines.labels, point_of_row))
    folds = _folds(points, lines_of_points, options, rng)
    if options.is_automatic and options.loss != "rmse":
        points = screened(points, loss)
    networks = partial(_networks, folds, options, rng, on_progress)
    if options.is_automatic:
        fit = fit_automatically(points, folds, networks, shapes)
    else:
        fit = networks(points)
    surface = _surface(fit, len(folds.random), *scalings)
    along, between = _row_residuals(fit, folds, points, rows, point_of_row, rng) / scalings[1].scale
    # A row that no replica saw is held out already, and its cell's error would count twice.
    scored = unseen_rows[np.isfinite(along[unseen_rows])]
    along[scored] = table.y[scored] - surface(table.x[scored])
    return Training(surface, fit.history, along, between, lines, _notes(rows, points, options))


def _without_repeats(
    points: Points, point_of_row: Ints, lines: Lines | None, loss: Loss
) -> tuple[Points, Ints]:
    labels = repeats(points.z)
    if lines is not None:
        # Repeats on different lines stay apart, or holding out a line would not remove them.
        pairs = labels * (lines.labels.max() + 1) + _by_point(lines.labels, point_of_row)
        labels = np.unique(pairs, return_inverse=True)[1]
    return merged(points, labels, loss), labels[point_of_row]


def _by_point(values: Ints, point_of_row: Ints) -> Ints:
    found = np.empty(point_of_row.max() + 1, np.int64)
    found[point_of_row] = values
    return found


def _rough(rows: Points, options: FitOptions, rng: np.random.Generator, cells: Ints) -> Surface:
    """One quick network through the cells."""
    points = rows.merged(cells)
    if options.loss != "rmse":
        points = points._replace(y=medians(rows.y, cells))
    quick = FitOptions.parse({**_ROUGH_OPTIONS, "loss": options.loss})
    folds = _folds(points, None, quick, rng)
    return _surface(_networks(folds, quick, rng, None, points), 1, _UNSCALED, _UNSCALED)


def _folds(
    points: Points, lines: Lines | None, options: FitOptions, rng: np.random.Generator
) -> Folds:
    units = repeats(points.z)
    no_lines = np.zeros((0, len(units)), bool)
    if options.one_network:
        return Folds(validation_fold(units, options.val_fraction, rng), no_lines)
    random = random_folds(units, replica_count(options), rng)
    if lines is None:
        return Folds(random, no_lines)
    return Folds(random, line_folds(lines.labels, are_ordered=lines.axis is not None))


def _networks(
    folds: Folds,
    options: FitOptions,
    rng: np.random.Generator,
    on_progress: OnProgress | None,
    points: Points,
    guide: Shape | None = None,
) -> Fit:
    plan = make_plan(len(points.y), points.z.shape[1], options)
    return train_networks(points, folds, guide, plan, options, rng, on_progress)


def _surface(fit: Fit, replicas: int, input_scaling: Scaling, output_scaling: Scaling) -> Surface:
    """The first `replicas` replicas, without the nodes that only the others use."""
    layers = []
    for layer in fit.layers:
        used = np.flatnonzero(layer.amplitudes[:replicas].any(axis=0))
        if len(used):
            factors = layer.factors[used] if layer.trained else layer.factors
            parts = layer.centres[used], factors, layer.amplitudes[:replicas, used]
            centres, factors, amplitudes = map(round_for_storage, parts)
            layers.append(replace(layer, centres=centres, factors=factors, amplitudes=amplitudes))
    slopes, intercepts = fit.trend[:replicas, :-1], fit.trend[:replicas, -1]
    trend = round_for_storage(slopes), round_for_storage(intercepts)
    return Surface(input_scaling, output_scaling, tuple(layers), *trend, fit.growth)


def _row_residuals(
    fit: Fit,
    folds: Folds,
    points: Points,
    rows: Points,
    point_of_row: Ints,
    rng: np.random.Generator,
) -> Floats:
    """(2, rows): errors with a row's point held out, then with its line. NaN if it was not."""
    replica, point = np.nonzero(folds.held)
    by_point = np.full((2, len(points.y)), np.nan)
    by_point[(replica >= len(folds.random)).astype(int), point] = fit.errors
    if len(points.y) == len(rows.y):
        return by_point[:, point_of_row] + rows.y - points.y[point_of_row]
    # A merged row errs as its point does, plus its own scatter about that point.
    surface = _surface(fit, len(folds.random), _UNSCALED, _UNSCALED)
    scored = rng.permutation(len(rows.y))[:_MOST_SCORED_ROWS]
    own = point_of_row[scored]
    scatter = rows.y[scored] - surface(rows.z[scored]) - (points.y - surface(points.z))[own]
    by_row = np.full((2, len(rows.y)), np.nan)
    by_row[:, scored] = by_point[:, own] + scatter
    return by_row


def _notes(rows: Points, points: Points, options: FitOptions) -> tuple[str, ...]:
    counts = f"{len(rows.y):,} rows into {len(points.y):,} weighted points"
    notes = []
    if len(rows.y) > limits.MAX_POINTS:
        notes.append(f"Condensed {counts}. Errors are measured on real rows that were held out.")
    elif len(points.y) < len(rows.y):
        notes.append(f"Averaged repeated readings: {counts}.")
    if options.val_fraction and len(rows.y) < _FEWEST_ROWS_TO_VALIDATE:
        notes.append(
            f"Warning: with under {_FEWEST_ROWS_TO_VALIDATE} rows, val_fraction holds out too "
            "few to validate on. Drop it, and every row is held out in turn."
        )
    return tuple(notes)
