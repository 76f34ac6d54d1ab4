"""Models as each format version stored them, from synthetic data. Every release must open them.

Once a version is released, its files are never made again. Their predictions come from the loops
of tests/references.py.
"""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import ebf_xl
from ebf_xl.api import prepare
from ebf_xl.model.keys import fit_key
from ebf_xl.model.record import FORMAT_VERSION
from ebf_xl.options import FitOptions
from ebf_xl.tables.files import read_file
from ebf_xl.tables.read import read_table

HERE = Path(__file__).parent
STORED = [
    pytest.param(HERE / str(version) / name, expected, id=f"{version}/{name}")
    for version in range(1, int(FORMAT_VERSION) + 1)
    for name, expected in json.loads((HERE / str(version) / "expected.json").read_bytes()).items()
]


@pytest.mark.parametrize(("path", "expected"), STORED)
def test_a_stored_model_gives_the_numbers_that_it_always_gave(path, expected):
    model = ebf_xl.load(path)
    x, y, inside, near = zip(*(point.values() for point in expected["points"]), strict=True)
    assert_allclose(model.predict(x, outside="extrapolate"), y, rtol=1e-9)
    assert tuple(model.inside(x)) == inside
    assert tuple(np.isfinite(model.predict(x))) == near


@pytest.mark.parametrize(("path", "expected"), STORED)
def test_a_stored_model_is_whole(path, expected):
    model = ebf_xl.load(path)
    assert (model.handle, model.cv_rmse) == (expected["handle"], expected["cv_rmse"])
    assert [*model.inputs, *model.input_units] == expected["inputs"] + expected["input_units"]
    point = expected["points"][0]
    (low,), (high,) = model.interval(point["x"], level=0.8)
    assert low < point["y"] < high
    assert model.explain([point["x"]]).prediction == pytest.approx([point["y"]])


def test_the_same_data_still_finds_its_stored_model_without_training():
    path, options = HERE / "1" / "map.xlsx", FitOptions()
    table = prepare(read_table(read_file(path, "Data efficiency"), options))
    assert fit_key(table, options) == ebf_xl.load(path).fit_key
