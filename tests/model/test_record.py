import json
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from ebf_xl.errors import FitError, ModelError
from ebf_xl.limits import MAX_SAMPLE_ROWS
from ebf_xl.model.assemble import build_model, relabel
from ebf_xl.model.json_file import read_model
from ebf_xl.model.keys import fit_key
from ebf_xl.model.record import from_blocks, hashed_blocks, to_blocks
from ebf_xl.options import FitOptions
from ebf_xl.tables.table import Origin
from tests.surfaces import random_surface
from tests.untrained import (
    band_points,
    box_points,
    noisy_table,
    table_of,
    training_of,
    untrained_model,
)

DEFAULTS = FitOptions()


@pytest.mark.parametrize(
    ("inputs", "shape"),
    [
        (1, {}),
        (2, {"replicas": 1, "frozen": 0}),
        (3, {"additive": True}),
        (5, {"basis": "cubic"}),
        (2, {"growth": -0.3}),
    ],
)
def test_saved_model_answers_bit_for_bit(tmp_path, inputs, shape):
    surface = random_surface(inputs, **shape)
    model, x = untrained_model(box_points(60, inputs), surface), box_points(200, inputs, seed=5)
    model.save(tmp_path / "model.json")
    loaded = read_model(tmp_path / "model.json")
    assert to_blocks(loaded) == to_blocks(model)
    assert_array_equal(loaded.predict(x, outside="extrapolate"), surface(x))
    for question in ("predict", "gradient", "inside", "interval"):
        assert_array_equal(getattr(loaded, question)(x), getattr(model, question)(x))


def test_every_hashed_cell_is_guarded():
    model = untrained_model(band_points())
    for block in hashed_blocks(model):
        for column, cell in enumerate(block.rows[-1] if block.rows else []):
            if block.columns[column] in ("number", "count"):
                continue  # only for people to read
            edited = [[*row] for row in block.rows]
            edited[-1][column] = cell + "x" if isinstance(cell, str) else 0.0 if cell else 1.0
            blocks = [b._replace(rows=edited) if b == block else b for b in to_blocks(model)]
            with pytest.raises(ModelError, match="damaged"):
                from_blocks(blocks)


def test_no_block_is_optional():
    blocks = to_blocks(untrained_model())
    for lost in blocks:
        with pytest.raises(ModelError, match="damaged"):
            from_blocks(block for block in blocks if block is not lost)


def test_addresses_units_and_notes_are_kept_but_not_hashed():
    moved = Origin("Rig 2", np.arange(80) + 9, np.full(80, 7))
    labels = {"origin": moved, "output_unit": "kW", "rows_skipped": 2, "notes": ("Skipped H3.",)}
    plain, labelled = untrained_model(), from_blocks(to_blocks(untrained_model(**labels)))
    assert (labelled.handle, labelled.fit_key) == (plain.handle, plain.fit_key)
    assert (labelled.output_unit, labelled.rows_skipped) == ("kW", 2)
    assert (labelled.notes, labelled.sample.origin.sheet) == (("Skipped H3.",), "Rig 2")
    assert_array_equal(labelled.sample.origin.rows, plain.sample.origin.rows + 8)


def test_relabelling_equals_building_again():
    surface, options = random_surface(), FitOptions.parse("name=rig #2; outside=extrapolate")
    moved = noisy_table(surface, box_points(), origin=Origin("", np.arange(80), None))
    model = untrained_model()
    relabelled = relabel(model, moved, options)
    built = build_model(moved, options, training_of(moved, surface))
    assert to_blocks(relabelled) == to_blocks(built)
    assert from_blocks(to_blocks(relabelled)).name == "rig #2"
    assert relabelled.fit_key == model.fit_key
    assert relabelled.handle[-10:] != model.handle[-10:]


def test_fit_key_follows_names_values_and_training_options():
    x, y = box_points(), np.arange(80.0)
    table = table_of(x, y)
    others = [
        table_of(x, y + 1e-12 * (y == 7)),
        table_of(x[:, ::-1], y),
        table_of(x, y, output="z"),
        table_of(x, y, inputs=("a", "c")),
        table_of(x, y, weights=y + 1),
        table_of(x, y, groups=y.astype(int) + 1),
    ]
    keys = [fit_key(each, DEFAULTS) for each in [table, *others]]
    keys += [fit_key(table, FitOptions.parse(text)) for text in ("seed=1", "loss=huber")]
    assert len(set(keys)) == len(keys)
    assert fit_key(table_of(x[::-1], y[::-1]), FitOptions.parse("name=n; output=3")) == keys[0]


def test_fit_key_is_frozen():
    table = table_of(np.array([[1.0], [2.5], [4]]), np.array([0.1, 0.2, 0.7]))
    assert fit_key(table, FitOptions.parse("Loss=Tukey")) == "fit-930bea3d60c0681bf6afd685"


def test_record_stays_small_for_a_long_log_and_a_long_run():
    surface, x = random_surface(3), box_points(30_000, 3)
    x[17] = 25, 20, 30
    table = noisy_table(surface, x)
    table.y[123] += 5
    training = training_of(table, surface, checks=10_000)
    model = build_model(table, DEFAULTS, training)
    assert max(len(block.rows) for block in to_blocks(model)) <= MAX_SAMPLE_ROWS
    assert {0, 3333, 9999} <= set(model.history.steps)
    assert 123 in model.sample.positions
    assert model.inside(table.x).all()
    assert model.cv_rmse == pytest.approx(np.sqrt(np.mean(training.residuals**2)))


@pytest.mark.parametrize("bad", [np.nan, np.inf])
@pytest.mark.parametrize("part", ["centres", "factors", "amplitudes"])
def test_diverged_fit_is_never_a_model(part, bad):
    surface = random_surface(basis="gaussian")
    table = noisy_table(surface, box_points())
    training = training_of(table, surface)
    getattr(surface.layers[0], part).flat[0] = bad
    broken = replace(surface, layers=tuple(map(replace, surface.layers)))
    with pytest.raises(FitError, match="diverged"):
        build_model(table, DEFAULTS, replace(training, surface=broken))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[: len(text) // 2], "not complete JSON"),
        (lambda text: text.replace('"format_version": 1', '"format_version": 2'), "newer format"),
        (lambda text: text.replace('"rows"', '"lines"'), "damaged"),
        (lambda text: text.replace('"near"', '"extrapolate"'), "no longer match"),
        (lambda text: json.dumps([1, 2]), "not an ebf-xl model"),
    ],
)
def test_spoilt_file_says_what_is_wrong(tmp_path, spoil, message):
    path = tmp_path / "model.json"
    untrained_model().save(path)
    path.write_text(spoil(path.read_text()))
    with pytest.raises(ModelError, match=message):
        read_model(path)


def test_reformatted_file_still_reads(tmp_path):
    path, model = tmp_path / "model.json", untrained_model()
    model.save(path)
    document = json.loads(path.read_text().replace(".0,", ",").replace(".0]", "]"))
    path.write_text(json.dumps(document, indent=2, sort_keys=True), encoding="utf-8-sig")
    assert read_model(path).handle == model.handle


def test_missing_file_and_folder_are_our_errors(tmp_path):
    with pytest.raises(ModelError, match="Cannot read"):
        read_model(tmp_path / "absent.json")
    with pytest.raises(ModelError, match="Cannot write"):
        untrained_model().save(tmp_path / "absent" / "model.json")
