from dataclasses import replace

import numpy as np
import openpyxl
import pytest

from ebf_xl.errors import DataError, ModelError
from ebf_xl.excel import udfs
from ebf_xl.tables.cells import CellError
from ebf_xl.workbook.book import new_workbook
from ebf_xl.workbook.formula_calls import FUNCTIONS
from ebf_xl.workbook.formula_sheet import add_formula_sheet
from ebf_xl.workbook.sharing import Formula, plan_copy, questions
from ebf_xl.workbook.sharing_sheets import write_sharing_sheets
from tests.surfaces import random_surface
from tests.untrained import band_points, box_points, untrained_model
from tests.workbook.recalculate import PROGRAMS, in_libreoffice

BAND = untrained_model(band_points())
CURVE = untrained_model(box_points(30, 1), options="outside=extrapolate")
WIDE = untrained_model(box_points(30, 10), random_surface(10, basis="inv_cosh"))
MODELS = {model.handle: model for model in (BAND, CURVE, WIDE)}
UNKNOWN = [[CellError("#NAME?")]]

# What the cells of the sheet hold, and what Excel would make of the other expressions.
CELLS = {"A1": BAND.handle, "A2": CURVE.handle, "B1": 10.0, "C1": 16.5, "B2": "10", "B3": None}
VALUES = {address: [[value]] for address, value in CELLS.items()} | {
    "A3": [[WIDE.handle]],
    "A4": [["gone#0123456789"]],
    f'"{BAND.handle}"': [[BAND.handle]],
    "EBFFIT(Data!A1:C78)": [[BAND.handle]],
    "$B$1": [[10.0]],
    "B1:C1": [[10.0, 16.5]],
    "OFFSET(A1,0,1,1,2)": [[10.0, 16.5]],
    "B1:B5": [[10.0]] * 5,
    "B1-0.5": [[9.5]],
    "-B1": [[-10.0]],
    "MAX(B1:C1,1)": [[16.5]],
    "ROW()+9": [[10.0]],
    "B9": [[CellError("#N/A")]],
    'EBFINFO(A1,"cv_rmse")': [[0.25]],
    'EBFINFO(A1,"output")': [['say "y"']],
    'EBFLIMITS(A1,B1,"?")': [[15.0, 18.0]],
    "EBFPREDICT(A1,B1,C1)": [BAND.predict([[10, 16.5]]).tolist()],
    **{f"{letter}20": [[x]] for letter, x in zip("ABCDEFGHIJ", WIDE.sample.x[0], strict=True)},
}


def find_model(handle):
    if handle not in MODELS:
        raise ModelError(f"There is no model {handle}.")
    return MODELS[handle]


def plan_for(*formulas, sheets=("Sheet1",)):
    formulas = [Formula("Sheet1", "E1", f) if isinstance(f, str) else f for f in formulas]
    answers = {q: VALUES.get(q.expression, UNKNOWN) for q in questions(formulas)}
    return plan_copy(formulas, answers, find_model, sheets)


def band(*point):
    return BAND.predict([point])[0]


LIVE = {
    "=EBFPREDICT(A1,B1,C1)": band(10, 16.5),
    "=ebfpredict( A1 , $B$1 , C1 )": band(10, 16.5),
    "='C:\\Users\\A (B)\\XLSTART\\ebf.xlam'!EBFPREDICT(A1,B1,C1)": band(10, 16.5),
    "=@EBFPREDICT(A1,B1:C1)": band(10, 16.5),
    f'=EBFPREDICT("{BAND.handle}",B1-0.5,MAX(B1:C1,1))': band(9.5, 16.5),
    "=EBFPREDICT(EBFFIT(Data!A1:C78),B1,C1)": band(10, 16.5),
    "=1-EBFPREDICT(A1,B1,C1)^2/EBFPREDICT(A2,B1)": 1 - band(10, 16.5) ** 2 / CURVE.predict([10])[0],
    "=EBFPREDICT(A2,-B1)": CURVE.predict([-10])[0],
    '=EBFPREDICT(A1,B1,C1)+2*EBFINFO(A1,"cv_rmse")': band(10, 16.5) + 0.5,
    '=EBFPREDICT(A1,B1,C1)+SUM(EBFLIMITS(A1,B1,"?"))': band(10, 16.5) + 33,
    '=EBFINFO(A1,"output")&", EBFWHY(,"&ISNA(EBFPREDICT(A1,B1,C1))*1': 'say "y", EBFWHY(,0',
    "=EBFPREDICT(A1,C1,B1)": "#N/A",
    "=EBFPREDICT(A2,B3)": "#N/A",
}


def write_copy(path, plan, cells):
    with new_workbook(path) as book:
        sheet = book.add_worksheet("Sheet1")
        for address, value in cells.items():
            sheet.write(address, value)
        for formula in plan.live:
            sheet.write_formula(formula.address, formula.text)
        for export in plan.exports.needed():
            add_formula_sheet(book, export.model, export.sheet)
    return path


@pytest.mark.parametrize("recalculate", PROGRAMS)
def test_live_formulas_give_the_same_numbers_with_no_add_in(tmp_path, recalculate):
    formulas = [Formula("Sheet1", f"E{row}", text) for row, text in enumerate(LIVE, 1)]
    plan = plan_for(*formulas)
    assert (plan.frozen, plan.predictions) == ([], len(LIVE))
    assert [call.text.partition("(")[0] for call in plan.inlined] == [
        *("EBFINFO", "EBFLIMITS", "EBFINFO")
    ]
    read = recalculate(write_copy(tmp_path / "copy.xlsx", plan, CELLS))
    found = {formula.text: read("Sheet1", formula.address) for formula in formulas}
    assert found == {
        text: value if isinstance(value, str) else pytest.approx(value, rel=1e-10)
        for text, value in LIVE.items()
    }


# Outside an array formula, ironcalc cuts arrays short where a function lies within SQRT or EXP.
@pytest.mark.libreoffice
def test_nested_predictions_and_those_of_many_inputs_stay_live_and_follow_their_cells(tmp_path):
    cells, moved = [f"{letter}20" for letter in "ABCDEFGHIJ"], WIDE.sample.x[7]
    expected = {
        f"=EBFPREDICT(A3,{','.join(cells)})": WIDE.predict([moved])[0],
        f"=IFERROR(EBFPREDICT(A3,{','.join(cells[:-1])},B1),-7)": -7,
        "=EBFPREDICT(A2,EBFPREDICT(A1,B1,C1))": CURVE.predict([band(9, 15)])[0],
        "=EBFPREDICT(A1,OFFSET(A1,0,1,1,2))": band(9, 15),
    }
    plan = plan_for(*(Formula("Sheet1", f"E{row}", text) for row, text in enumerate(expected, 1)))
    typed = {"B1": 9, "C1": 15} | dict(zip(cells, moved, strict=True))
    read = in_libreoffice(write_copy(tmp_path / "copy.xlsx", plan, typed))
    found = [read("Sheet1", f"E{row}") for row in (1, 2, 3, 4)]
    np.testing.assert_allclose(found, [*expected.values()], rtol=1e-10)


def test_a_prediction_of_twenty_inputs_fits_one_formula(monkeypatch):
    surface = random_surface(20)
    trained, frozen = surface.layers
    layers = replace(trained, bend=frozen.bend), frozen, frozen, frozen, frozen
    model = untrained_model(box_points(30, 20), replace(surface, layers=layers))
    monkeypatch.setitem(MODELS, BAND.handle, model)
    assert plan_for(f"=EBFPREDICT(A1,{','.join(['$B$1'] * 20)})").predictions == 1


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        ("=EBFFIT(Data!A1:C78)", "EBFFIT needs the add-in"),
        ('=2*EBFINFO(A1,"cv_rmse")', "EBFINFO needs the add-in"),
        ("=EBFPREDICT(A1,B1,C1)+EBFGRADIENT(A1,B1,B9)", "EBFGRADIENT needs the add-in"),
        (Formula("Sheet1", "E1:E5", "=EBFPREDICT(A1,B1:B5,C1)"), "array"),
        ("=SUM(EBFPREDICT(A1,B1:B5,C1))", "several points"),
        ("=EBFPREDICT(A1,B1)", "several points"),
        ("=EBFPREDICT(A1,B1,C1,C1)", "wrong number"),
        ("=EBFPREDICT(A1,B2,C1)", "not stored as a number"),
        ("=EBFPREDICT(A1,,C1)", "missing"),
        ("=EBFPREDICT(A1,ROW()+9,C1)", "own place"),
        ("=EBFPREDICT(A1,B1+RAND(),C1)", "random"),
        ("=LET(s,B1,EBFPREDICT(A1,s,C1))", "could not be evaluated"),
        ("=EBFPREDICT(A4,B1,C1)", "no model gone#0123456789"),
        ("=EBFPREDICT(B1,B1,C1)", "could not be identified"),
        ("=EBFPREDICT(A1,#SPILL!,C1)", "could not be read"),
        ("=" + "+".join(["EBFPREDICT(A1,B1,C1)"] * 20), "8,192"),
    ],
)
def test_what_cannot_be_live_is_frozen_with_its_reason(formula, reason):
    plan = plan_for(formula)
    (frozen,) = plan.frozen
    assert reason in frozen.reason
    assert not (plan.live or plan.inlined or plan.exports.needed())


@pytest.mark.parametrize(
    "arguments", ["[@speed],Map[@[mass flow]]", "Map[@[speed]:[flow]]", "B9,C1"]
)
def test_a_table_s_row_and_a_cell_in_error_are_single_points(arguments):
    (live,) = plan_for(f"=EBFPREDICT(A1,{arguments})").live
    assert all(argument in live.text for argument in arguments.split(","))


@pytest.mark.parametrize("formula", ['="EBFPREDICT(A1,2)"', "=MYEBFFIT(A1)", "=EBF!A1+#REF!"])
def test_other_formulas_are_left_alone(formula):
    plan = plan_for(formula)
    assert not (plan.live or plan.frozen)


def test_references_to_a_frozen_spill_become_ranges():
    plan = plan_for(
        Formula("Bob's map", "$E$1:$F$5", '=EBFLIMITS(A1,B1:B5,"?")'),
        Formula("Bob's map", "H1", '=SUM(E1#,G1#)&"E1#"'),
        Formula("Sheet1", "H1", "=SUM(E1#)"),
        Formula("", "ends", "='Bob''s map'!$E$1#"),
    )
    assert [formula.text for formula in plan.live] == [
        '=SUM($E$1:$F$5,G1#)&"E1#"',
        "='Bob''s map'!$E$1:$F$5",
    ]


def test_a_name_that_calls_a_function_becomes_a_constant_or_is_refused():
    plan = plan_for(Formula("", "ends", '=EBFLIMITS(A1,B1,"?")'))
    assert plan.live == [Formula("", "ends", "={15,18}")]
    with pytest.raises(DataError, match="The name eta calls"):
        plan_for(Formula("", "eta", "=LAMBDA(x,EBFPREDICT(A2,x))"))


def test_the_new_sheets_list_frozen_formulas_as_text_under_free_names(tmp_path):
    taken = ("ebf", "About this copy")
    plan = plan_for("=EBFPREDICT(A1,B1,C1)", "=EBFFIT(Data!A1:C78)", sheets=taken)
    write_sharing_sheets(tmp_path / "sheets.xlsx", plan)
    book = openpyxl.load_workbook(tmp_path / "sheets.xlsx")
    assert len({name.lower() for name in (*book.sheetnames, *taken)}) == 4
    assert f"{book.sheetnames[1]}!" in plan.live[0].text
    listed = list(book.worksheets[0].rows)[-1]
    assert [cell.value for cell in listed[:3]] == ["Sheet1", "E1", "=EBFFIT(Data!A1:C78)"]
    assert listed[2].data_type == "s"


def test_every_worksheet_function_is_known():
    assert {name for name in vars(udfs) if name.startswith("EBF")} == FUNCTIONS
