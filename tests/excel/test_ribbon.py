"""The buttons of the EBF tab."""

import threading
import time
from itertools import chain

import openpyxl
import pytest

from ebf_xl import limits
from ebf_xl.excel.ribbon.buttons import BUTTONS
from ebf_xl.workbook.model_sheet import SHEET_NAME
from tests.excel.rig import HEADER, MAP, forget_everything, stored, type_map
from tests.headless.excel import ACCEPT, CANCEL, MANUAL, NO, YES

SHEET_BUTTONS = {"Convergence chart": (), "Report": (), "Export formulas": ()}
SHEET_BUTTONS["Lookup table"] = (ACCEPT,)


def formula(excel, address):
    return excel.range(address).Formula2()


def sheet_text(excel):
    return " ".join(str(cell.value) for cell in excel.book.active_sheet.cells_.values())


def assert_same_cells(rows, expected_rows):
    for cell, expected in zip(chain(*rows), chain(*expected_rows), strict=True):
        if isinstance(expected, float):
            assert cell == pytest.approx(expected, rel=1e-6)
        else:
            assert (cell or None) == (expected or None)


def test_every_button_has_an_action(excel):
    assert {control.vba_get("ID") for _, control in excel.buttons().values()} == set(BUTTONS)


@pytest.mark.parametrize("selected", ["B5", "A1:C21"])
def test_fit_selection_writes_a_formula_and_a_summary(excel, fitter, selected):
    type_map(excel)
    excel.select(selected)
    assert excel.click("Fit selection", ACCEPT) == []
    assert formula(excel, "E1") == '=EBFFIT(A1:C21,"inputs=speed, flow; output=efficiency")'
    assert excel.shown("E2")[0][1] == excel.shown("E1") == fitter.models[0].handle
    assert stored(excel) == [excel.shown("E1")] and fitter.count == 1
    assert excel.statuses[-1] is False


@pytest.mark.parametrize(("answer", "rows"), [(YES, 20), (NO, 10)])
def test_fit_selection_asks_about_runs_beyond_a_blank_row(excel, fitter, answer, rows):
    excel.type("A1", [HEADER, *MAP[:10], [None] * 3, *MAP[10:]])
    excel.select("B3")
    (question,) = excel.click("Fit selection", answer, ACCEPT)
    assert "A1:C11" in question and "A1:C22" in question
    assert fitter.models[0].rows_used == rows


def test_fit_selection_fits_each_output_over_no_filled_cell(excel, fitter):
    excel.type("A1", [[*HEADER, "power"], *([*row, row[0] * row[1]] for row in MAP)])
    excel.type("G30", "mine")
    excel.application.calculation = MANUAL
    excel.select("A1")
    excel.click("Fit selection", "inputs=speed, flow, efficiency; output=efficiency, power; seed=2")
    assert excel.shown("G30") == "mine" and excel.is_manual
    assert stored(excel) == [excel.shown("I1"), excel.shown("M1")]
    fits = [(model.inputs, model.output, model.options) for model in fitter.models]
    assert fits == [(("speed", "flow"), name, "seed=2") for name in ("efficiency", "power")]


def test_fit_selection_writes_an_array_formula_in_older_excel(excel, fitter):
    type_map(excel)
    excel.is_old = True
    excel.select("A1")
    assert excel.click("Fit selection", ACCEPT) == []
    assert excel.range("G3").HasArray() and excel.shown("F2") == excel.shown("E1")


def test_text_in_the_selected_cell_is_never_evaluated(fitted):
    fitted.type("G1", "'=EBFPREDICT(E1,10,17)")
    fitted.select("G1")
    fitted.backend.calls.clear()
    fitted.click("Lookup table", CANCEL)
    assert "EBFPREDICT" not in {name for name, _ in fitted.backend.calls}


def test_fit_selection_takes_whole_columns_and_awkward_names(excel, fitter):
    type_map(excel)
    excel.type("A1", [["speed, corrected", "flow", 'eta "total"']])
    excel.select("A:C")
    excel.click("Fit selection", ACCEPT)
    assert formula(excel, "E1").startswith("=EBFFIT(A:C,")
    assert excel.shown("E1").startswith('eta "total"#')
    assert fitter.models[0].inputs == ("speed, corrected", "flow")


def test_fit_selection_asks_again_after_a_mistake_and_can_be_cancelled(excel, fitter):
    type_map(excel)
    excel.select("A1")
    (message,) = excel.click("Fit selection", "output=power", CANCEL)
    assert "power" in message and excel.prompts[1][1] == "output=power"
    assert excel.changes == [] and fitter.count == 0


def test_a_long_fit_is_refused_in_a_cell_and_run_by_the_button(excel, fitter, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELL_SECONDS", 0)
    type_map(excel)
    assert "Fit selection" in excel.enter("E1", "=EBFFIT(A1:C21)") and fitter.count == 0
    excel.enter("E2", "=EBFPREDICT(E1,10,17)")
    fitter.before_step = lambda: time.sleep(0.01) or "step 7 of 100" not in str(excel.statuses)
    excel.select("E1")
    assert excel.click("Fit selection") == []
    assert stored(excel) == [excel.shown("E1")] == [fitter.models[0].handle]
    forget_everything(excel)
    excel.recalculate()
    assert excel.shown("E2") == fitter.models[0].predict([10, 17])[0]


def test_escape_stops_the_training_and_changes_nothing(excel, fitter):
    threads = set(threading.enumerate())
    type_map(excel)
    excel.select("A1")
    fitter.before_step = lambda: time.sleep(0.01) or True
    excel.on_idle = excel.press_escape
    assert excel.click("Fit selection", ACCEPT) == []
    for worker in set(threading.enumerate()) - threads:
        worker.join(60)
        assert not worker.is_alive()
    assert fitter.count == 0 and excel.changes == [] and excel.statuses[-1] is False


@pytest.mark.parametrize(("button", "answers"), SHEET_BUTTONS.items())
def test_a_sheet_button_adds_one_sheet_for_the_only_model(fitted, button, answers):
    fitted.type("C5", 0.4)
    handle, book = fitted.shown("E1"), fitted.book
    fitted.window = 2
    assert fitted.click(button, *answers) == [] and fitted.window == 2
    assert fitted.application.workbooks_.books == [book] and len(fitted.sheet_names) == 3
    assert handle in sheet_text(fitted) and handle in stored(fitted)


def test_a_button_takes_the_selected_model_or_asks(fitted):
    first = fitted.shown("E1")
    second = fitted.enter("G1", '=EBFFIT(A1:C21,"name=other")')
    for address, answers, expected in [
        ("G1", (), second),
        ("E2", (), first),
        ("A1", ("2",), second),
        ("A1", ("Efficiency",), first),
    ]:
        fitted.select(f"Sheet1!{address}")
        fitted.click("Convergence chart", *answers)
        assert expected in sheet_text(fitted)


def test_a_lookup_table_takes_several_models(fitted):
    handles = fitted.shown("E1"), fitted.enter("F1", '=EBFFIT(A1:C21,"name=other")')
    fitted.select("E1:F1")
    (message,) = fitted.click("Lookup table", "table=betta", "table=beta; points=5")
    assert "grid, beta" in message
    assert all(handle in sheet_text(fitted) for handle in handles)


def test_buttons_say_what_stops_them(fitted):
    fitted.book.Protect(Structure=True)
    assert "protected" in fitted.click("Report")[0]
    fitted.book.Unprotect()
    fitted.type("C5", "oops")
    fitted.select("E1")
    assert "C5" in fitted.click("Report")[0]
    fitted.new_book()
    assert "no model" in fitted.click("Report")[0]
    assert fitted.click("Fit selection") != []
    fitted.close()
    fitted.close()
    assert "Open a workbook" in fitted.click("Report")[0]


def test_models_are_listed_stored_and_removed(fitted):
    old = fitted.shown("E1")
    fitted.type("C5", 0.4)
    new = fitted.shown("E1")
    assert new in fitted.click("Store now")[0]
    (listing,) = fitted.click("List")
    assert f"{old}: unused" in listing and f"{new}: in use, made by Sheet1!E1" in listing
    assert old in fitted.click("Remove unused", NO)[0]
    assert stored(fitted) == [old, new]
    fitted.click("Remove unused", YES)
    assert stored(fitted) == [new]
    fitted.type("E1", [[None], [None]])
    fitted.click("Remove unused", YES)
    assert fitted.sheet_names == ["Sheet1"]


def test_a_shared_copy_gives_the_same_numbers_without_the_add_in(fitted, fitter, tmp_path):
    fitted.type("G1", 17)
    fitted.enter("G2", "=2*EBFPREDICT(E1,10,G1)")
    fitted.enter("H1", "=EBFPREDICT(E1,10,{17;18;99})")
    fitted.enter("I1", "=COUNT(H1#)")
    fitted.enter("J1", "=EBFINFO(E1)")
    original, before = fitted.save(tmp_path / "map.xlsx"), fitted.shown("E1:L30")
    formulas = fitted.range("E1:L30").Formula().items

    (message,) = fitted.click("Copy for sharing", ACCEPT)
    assert "native formulas: 2." in message
    assert fitted.book.name == original.name and fitted.range("E1:L30").Formula().items == formulas

    copy = tmp_path / "map (shared).xlsx"
    assert SHEET_NAME not in openpyxl.load_workbook(copy).sheetnames
    fitted.close()
    fitted.open(copy)
    fitted.backend.calls.clear()
    fitted.recalculate()
    assert fitted.backend.calls == []
    assert_same_cells(fitted.shown("Sheet1!E1:L30"), before)
    fitted.type("Sheet1!G1", 18)
    assert fitted.shown("Sheet1!G2") == pytest.approx(2 * fitter.models[0].predict([10, 18])[0])


def test_a_shared_copy_keeps_names_that_need_the_add_in_as_constants(fitted, tmp_path):
    fitted.book.Names().Add("design", "=EBFPREDICT(Sheet1!$E$1,10,17)")
    expected = fitted.enter("G1", "=2*design")
    fitted.click("Copy for sharing", str(tmp_path / "copy"))
    fitted.close()
    fitted.open(tmp_path / "copy.xlsx")
    fitted.backend.calls.clear()
    fitted.recalculate()
    assert fitted.shown("Sheet1!G1") == pytest.approx(expected) and fitted.backend.calls == []


@pytest.mark.parametrize(("suffix", "read_only"), [(".xltx", False), (".xlsx", True)])
def test_a_template_or_a_file_that_recommends_read_only_is_shared(
    fitted, tmp_path, suffix, read_only
):
    fitted.save(tmp_path / f"map{suffix}")
    fitted.recommends_read_only = read_only
    (message,) = fitted.click("Copy for sharing", ACCEPT)
    assert "native formulas: 1." in message
    assert "EBF" in openpyxl.load_workbook(tmp_path / f"map (shared){suffix}").sheetnames


@pytest.mark.parametrize(
    ("button", "name"),
    [("Report", "map.xls"), ("Copy for sharing", "map.xls"), ("Copy for sharing", "map.csv")],
)
def test_a_format_that_cannot_take_our_sheets_is_refused_with_the_cure(
    fitted, tmp_path, button, name
):
    fitted.book.name, fitted.book.path = name, str(tmp_path)
    (message,) = fitted.click(button)
    assert name in message and "Save it as .xlsx" in message and fitted.changes == []


def test_a_protected_sheet_stops_sharing_before_anything_is_written(fitted, tmp_path):
    fitted.book.active_sheet.Protect()
    (message,) = fitted.click("Copy for sharing", str(tmp_path / "copy.xlsx"))
    assert "Sheet1 is protected" in message and not (tmp_path / "copy.xlsx").exists()


def test_a_shared_copy_overwrites_nothing_unasked(fitted, tmp_path):
    original = fitted.save(tmp_path / "map.xlsx")
    other = tmp_path / "other.xlsx"
    other.write_text("mine")
    saved = original.read_bytes()
    assert "is open" in fitted.click("Copy for sharing", str(original))[0]
    fitted.click("Copy for sharing", str(other), NO)
    assert other.read_text() == "mine" and original.read_bytes() == saved


def test_the_example_opens_as_a_new_workbook_and_needs_no_training(excel, fitter):
    assert excel.click("Example workbook") == []
    sheets = [sheet for sheet in excel.book.sheets_ if sheet.name != SHEET_NAME]
    areas = [f"'{sheet.name}'!{sheet.UsedRange().Address()}" for sheet in sheets]
    cached = list(map(excel.shown, areas))
    excel.recalculate()
    assert excel.book.path == "" and fitter.count == 0
    assert {"EBFFIT", "EBFPREDICT", "EBFWHY"} <= {name for name, _ in excel.backend.calls}
    for area, rows in zip(areas, cached, strict=True):
        assert_same_cells(excel.shown(area), rows)


def test_check_setup_reports_each_step_and_leaves_nothing(excel):
    book = excel.book
    (report,) = excel.click("Check set-up")
    steps = ("Python", "Fit", "Store", "Prediction", "Chart")
    assert report.splitlines() == [f"{step}: OK" for step in steps]
    assert excel.application.workbooks_.books == [book]


def test_check_setup_names_the_step_that_fails(excel, fitter, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELL_SECONDS", 0)
    (report,) = excel.click("Check set-up")
    assert "Fit: FAILED" in report and "Store" not in report
    monkeypatch.setattr(excel.backend, "load_library", lambda path: False)
    assert "missing or blocked" in excel.click("Check set-up")[0]
