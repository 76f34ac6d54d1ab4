import re
from dataclasses import replace

import numpy as np
import openpyxl
import pytest
from xlsxwriter.utility import xl_rowcol_to_cell

from ebf_xl.arrays import round_for_storage
from ebf_xl.errors import ModelError
from ebf_xl.surface.bases import BASES
from ebf_xl.surface.scaling import Scaling
from ebf_xl.workbook.book import new_workbook, write_rows
from ebf_xl.workbook.expression import Expression
from ebf_xl.workbook.formula_sheet import (
    CALCULATOR_ROWS,
    EXTRAPOLATED,
    HEADER_ROW,
    IN_RANGE,
    OUT_OF_RANGE,
    add_formula_sheet,
)
from ebf_xl.workbook.native import LONGEST_FORMULA
from tests.surfaces import compressor_model, random_surface
from tests.untrained import band_points, box_points, untrained_model
from tests.workbook.recalculate import PROGRAMS, cached_values

FIRST = HEADER_ROW + 1


def model_of(inputs, **shape):
    return untrained_model(box_points(60, inputs), random_surface(inputs, **shape))


def wordiest(inputs, **shape):
    """Every layer bent, four of them frozen, in the basis whose formula is longest."""
    surface = random_surface(inputs, basis="matern52", growth=0.1, **shape)
    bends = {layer.axes: layer.bend for layer in surface.layers}
    layers = [replace(layer, bend=bends[layer.axes]) for layer in surface.layers]
    frozen = [layer for layer in layers if not layer.trained]
    return untrained_model(box_points(30, inputs), replace(surface, layers=(*layers, *frozen * 3)))


def in_extreme_units():
    """A time stamp, and a length in metres of a few nanometres."""
    scaling = Scaling(np.array([1.7e9, 2e-8]), np.array([0.5, 2.5e8]))
    x = scaling.restore(np.random.default_rng(0).uniform(-1, 1, (60, 2)))
    return untrained_model(x, replace(random_surface(), input_scaling=scaling))


CASES = {
    **{basis: lambda basis=basis: model_of(2, basis=basis) for basis in BASES},
    **{f"{b}_in_6": lambda b=b: model_of(6, basis=b) for b in ("inv_cosh", "matern52")},
    "one_input": lambda: model_of(1),
    "growing": lambda: model_of(2, growth=0.4),
    "levelling_off": lambda: model_of(6, growth=-0.05),
    "no_frozen_layer": lambda: model_of(3, frozen=0),
    "one_node": lambda: model_of(2, replicas=1, nodes=1, frozen=1),
    "additive": lambda: model_of(3, additive=True),
    "most_nodes": lambda: wordiest(2, replicas=8, nodes=50, frozen=1_200),
    "most_inputs": lambda: wordiest(20),
    "most_inputs_additive": lambda: wordiest(20, additive=True, nodes=1, frozen=2),
    "extreme_units": in_extreme_units,
    "fitted": compressor_model,
}


def points_for(model):
    """Measured points, where frozen nodes of a real fit have r = 0, and points beside them."""
    x = model.sample.x[:: len(model.sample.x) // CALCULATOR_ROWS][:CALCULATOR_ROWS].copy()
    x[1::2] += 0.01 * model.envelope.span
    return round_for_storage(x)


def column(read, sheet, index, rows=CALCULATOR_ROWS):
    return [read(sheet, xl_rowcol_to_cell(FIRST + row, index)) for row in range(rows)]


def band_probes(model):
    """All around the band, and just either side of where `near` ends."""
    around = box_points(100, seed=5) + np.random.default_rng(5).normal(0, 1, (100, 2))
    rays = model.sample.x[::8, None] + np.linspace(0, 5, 500)[:, None] * [-1, 1]
    last = np.array([model.envelope.near(ray).argmin() for ray in rays])
    edges = [rays[np.arange(len(rays)), last - back] for back in (0, 1)]
    return round_for_storage(np.concatenate([around, *edges])).reshape(-1, CALCULATOR_ROWS, 2)


@pytest.fixture(scope="module")
def calculators():
    models = {name: make() for name, make in CASES.items()}
    found = {name: (model, points_for(model)) for name, model in models.items()}
    band = untrained_model(band_points())
    found |= {f"band{i}": (band, points) for i, points in enumerate(band_probes(band))}
    found["extrapolating"] = untrained_model(options="outside=extrapolate"), [[30, 60]]
    found["unfilled"] = band, [[10, 16], [10, "x"], ["", 16], ["", ""]]
    return found


@pytest.fixture(scope="module")
def workbook(calculators, tmp_path_factory):
    path = tmp_path_factory.mktemp("formulas") / "calculators.xlsx"
    with new_workbook(path) as book:
        for name, (model, points) in calculators.items():
            sheet = add_formula_sheet(book, model, name)
            write_rows(sheet, FIRST, 0, points, book.style("entry"))
    return path


@pytest.fixture(scope="module", params=PROGRAMS)
def read(request, workbook):
    return request.param(workbook)


@pytest.mark.parametrize("case", CASES)
def test_recalculated_formulas_match_numpy(calculators, read, case):
    model, x = calculators[case]
    found = column(read, case, len(model.inputs))
    np.testing.assert_allclose(found, model.predict(x), rtol=0, atol=1e-9 * np.ptp(model.sample.y))


def test_the_flag_and_the_error_follow_the_envelope(calculators, read):
    bands = [name for name in calculators if name.startswith("band")]
    envelope = calculators[bands[0]][0].envelope
    x = np.concatenate([calculators[name][1] for name in bands])
    in_ranges = ((envelope.low <= x) & (x <= envelope.high)).all(axis=1)
    expected = np.where(envelope.near(x), np.where(in_ranges, IN_RANGE, EXTRAPOLATED), OUT_OF_RANGE)
    assert set(expected[in_ranges]) == {IN_RANGE, OUT_OF_RANGE} and EXTRAPOLATED in expected

    assert [flag for name in bands for flag in column(read, name, 3)] == list(expected)
    is_error = [value == "#N/A" for name in bands for value in column(read, name, 2)]
    assert is_error == list(expected == OUT_OF_RANGE)


def test_an_extrapolating_model_gives_a_flagged_number(calculators, read):
    model, x = calculators["extrapolating"]
    assert column(read, "extrapolating", 2, 1) == pytest.approx(model.predict(x))
    assert column(read, "extrapolating", 3, 1) == [OUT_OF_RANGE]


def test_a_blank_or_text_input_is_not_read_as_zero(read):
    first, *others = column(read, "unfilled", 2)
    assert isinstance(first, float)
    assert set(others) == {""}


def test_formulas_keep_within_excel_2010(calculators, workbook):
    book = openpyxl.load_workbook(workbook, read_only=True)
    functions = set()
    for name, (model, _) in calculators.items():
        last = FIRST + CALCULATOR_ROWS
        for cell in book[name][last][len(model.inputs) : len(model.inputs) + 2]:
            text = getattr(cell.value, "text", cell.value)
            assert len(text) <= LONGEST_FORMULA
            functions.update(re.findall(r"([\w.]+)\(", text))
    assert functions == {
        *("IF", "AND", "NA", "COUNT", "CHOOSE", "SUMPRODUCT", "MMULT"),
        *("SQRT", "EXP", "LN", "COSH", "ASINH", "MIN"),
    }


def test_a_model_too_long_for_excel_is_refused(tmp_path):
    surface = random_surface(6)
    model = untrained_model(box_points(20, 6), replace(surface, layers=surface.layers * 15))
    with pytest.raises(ModelError, match="too many layers"):
        add_formula_sheet(new_workbook(tmp_path / "long.xlsx"), model)


def test_cached_values_are_the_model_s(tmp_path):
    model = untrained_model(band_points())
    with new_workbook(tmp_path / "one.xlsx") as book:
        add_formula_sheet(book, model, "one")
    read = cached_values(tmp_path / "one.xlsx")
    x = np.transpose([column(read, "one", axis, 3) for axis in (0, 1)])
    assert column(read, "one", 2, 4) == [*map(pytest.approx, model.predict(x)), ""]
    assert column(read, "one", 3, 4) == [IN_RANGE] * 3 + [""]


def test_expressions_bracket_as_a_spreadsheet_reads_them():
    a, b = Expression("A1"), Expression("B1")
    assert str(-(a**2)) == "0-A1^2"
    assert str((-a) ** 2) == "(0-A1)^2"
    assert str(a - (a - b) / (2 * b) * -1.5) == "A1-(A1-B1)/(2*B1)*(-1.5)"
