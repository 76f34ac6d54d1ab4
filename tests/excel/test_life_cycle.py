"""Models in workbooks: none in use is lost, none is trained twice, no user's cell changes."""

import pytest
from pyopenvba.apps.excel import SheetView

import ebf_xl
from ebf_xl.workbook.model_sheet import SHEET_NAME
from tests.excel.rig import NA, forget_everything, reopen_elsewhere, stored, type_map
from tests.headless.excel import MANUAL


@pytest.fixture
def path(tmp_path):
    return tmp_path / "map.xlsx"


def edit_data(excel, value=0.4):
    excel.type("C5", value)
    return excel.shown("E1")


def assert_survives_elsewhere(excel, fitter, path, *addresses):
    before, fits = list(map(excel.shown, addresses)), fitter.count
    assert NA not in before
    reopen_elsewhere(excel, path)
    excel.recalculate()
    assert list(map(excel.shown, addresses)) == before
    assert fitter.count == fits and excel.messages == []


def test_the_first_model_is_stored_at_once_without_disturbing_the_user(excel, fitter):
    type_map(excel)
    excel.book.Sheets().Add()
    excel.select("Sheet1!B7")
    excel.window = 2
    excel.enter("E1", "=EBFFIT(A1:C21)")
    assert stored(excel) == [excel.shown("E1")]
    assert excel.book.active_sheet.name == "Sheet1" and excel.window == 2
    assert excel.application.Selection().Address() == "$B$7"
    application = excel.application
    assert application.enable_events and application.screen_updating and not excel.is_manual


def test_a_model_goes_to_its_own_workbook_not_the_active_one(fitted):
    first = fitted.book
    fitted.book.sheet_named(SHEET_NAME).Delete()
    second = fitted.new_book()
    fitted.recalculate()
    assert fitted.book is second and stored(fitted) == []
    first.Activate()
    assert stored(fitted) == [fitted.shown("E1")]


def test_a_hundred_edits_write_nothing_until_the_save_which_keeps_one_record(fitted, fitter, path):
    for edit in range(100):
        handle = edit_data(fitted, 0.4 + edit / 1000)
    assert fitted.changes == [] and fitter.count == 101
    fitted.save(path)
    assert stored(fitted) == [handle]
    assert_survives_elsewhere(fitted, fitter, path, "E1", "E2")


def test_saving_twice_writes_once(fitted, path):
    edit_data(fitted)
    fitted.save(path)
    fitted.changes.clear()
    fitted.save(path)
    assert fitted.changes == []


def test_undoing_an_edit_after_a_save_needs_no_training(fitted, fitter, path):
    first, value = fitted.shown("E1"), fitted.shown("C5")
    reopen_elsewhere(fitted, path)
    edit_data(fitted)
    fitted.save()
    fitted.backend.kill()
    assert edit_data(fitted, value) == first and fitter.count == 2


def test_two_workbooks_keep_their_own_coefficients_for_one_fit_key(fitted, fitter, tmp_path):
    ours = fitted.shown("E1:E2")
    fitted.save(tmp_path / "ours.xlsx")
    fitted.close()
    forget_everything(fitted)
    fitted.new_book()
    type_map(fitted)
    fitted.enter("E1", "=EBFFIT(A1:C21)")
    fitted.enter("E2", "=EBFPREDICT(E1,10,17)")
    theirs, their_book = fitted.shown("E1:E2"), fitted.book
    assert theirs != ours and fitter.models[0].fit_key == fitter.models[1].fit_key

    fitted.open(tmp_path / "ours.xlsx")
    fitted.recalculate()
    assert fitted.shown("E1:E2") == ours
    their_book.Activate()
    assert fitted.shown("E1:E2") == theirs and fitter.count == 2

    # Now this workbook stores both, and its cell must keep its own.
    fitted.type("G1", ours[0][0])
    fitted.save(tmp_path / "theirs.xlsx")
    assert len(stored(fitted)) == 2
    assert_survives_elsewhere(fitted, fitter, tmp_path / "theirs.xlsx", "E1", "E2")


def test_save_as_leaves_each_file_its_own_model(fitted, fitter, path, tmp_path):
    first = fitted.shown("E1")
    fitted.save(path)
    second = edit_data(fitted)
    fitted.save(tmp_path / "second.xlsx")
    assert ebf_xl.load(path).handle == first
    assert ebf_xl.load(tmp_path / "second.xlsx").handle == second


def test_a_copied_sheet_takes_its_model_along(fitted, fitter, path, tmp_path):
    before = fitted.shown("E1:E2")
    reopen_elsewhere(fitted, path)
    source = fitted.book
    SheetView(source.active_sheet).copy()
    fitted.calculate()
    source.Close(False)
    assert fitted.shown("E1:E2") == before and fitter.count == 1
    assert_survives_elsewhere(fitted, fitter, tmp_path / "copy.xlsx", "E1", "E2")


@pytest.mark.parametrize("use", ["value", "formula", "name", "joined"])
def test_a_handle_in_use_outlives_its_fit_and_follows_to_a_new_workbook(fitted, fitter, path, use):
    old, expected = fitted.shown("E1"), fitted.shown("E2")

    def use_old():
        if use == "value":
            fitted.type("G1", old)
        elif use == "name":
            fitted.book.Names().Add("frozen", f'="{old}"')
        joined = f'"{old[:-3]}"&"{old[-3:]}"'
        model = {"value": "G1", "formula": f'"{old}"', "name": "frozen", "joined": joined}[use]
        assert fitted.enter("G2", f"=EBFPREDICT({model},10,17)") == expected

    use_old()
    new = edit_data(fitted)
    assert_survives_elsewhere(fitted, fitter, path, "E1", "G2")
    assert stored(fitted) == [old, new]

    source = fitted.book
    fitted.new_book()
    use_old()
    source.Close(False)
    fitted.backend.kill()
    assert_survives_elsewhere(fitted, fitter, path.with_name("new.xlsx"), "G2")
    assert stored(fitted) == [old]


@pytest.mark.parametrize("mishap", ["none", "killed"])
@pytest.mark.parametrize(
    "formula",
    [
        "=EBFPREDICT(EBFFIT(A1:C21),10,17)",
        "=LET(table,A1:C21,model,EBFFIT(table),EBFPREDICT(model,10,17))",
    ],
)
def test_a_nested_fit_is_stored_and_replaced(excel, fitter, path, formula, mishap):
    type_map(excel)
    excel.enter("E1", formula)
    assert stored(excel) == [fitter.models[0].handle]
    edit_data(excel)
    if mishap == "killed":
        excel.backend.kill()
    assert_survives_elsewhere(excel, fitter, path, "E1")
    assert stored(excel) == [fitter.models[1].handle]


def test_two_fits_of_one_name_in_a_formula_are_both_kept(excel, fitter, path):
    type_map(excel)
    both = 'EBFPREDICT(EBFFIT(A1:C21),10,17)+EBFPREDICT(EBFFIT(A1:C21,"seed=1"),10,17)'
    excel.enter("E1", "=" + both + "+0" * 130)
    assert_survives_elsewhere(excel, fitter, path, "E1")
    forget_everything(excel)
    excel.save()
    assert len(stored(excel)) == 2


def test_hidden_formulas_lose_no_model(fitted, fitter, path):
    old = fitted.shown("E1")
    fitted.enter("G1", f'=EBFPREDICT("{old}",10,17)')
    fitted.enter("G2", '=EBFPREDICT(EBFFIT(A1:C21,"seed=1"),10,17)')
    fitted.range("G1:G2").vba_set("FormulaHidden", True)
    fitted.range("C5").vba_set("Locked", False)
    fitted.book.active_sheet.Protect()
    edit_data(fitted)
    assert_survives_elsewhere(fitted, fitter, path, "E1", "G1", "G2")
    assert "hides its formulas" in fitted.click("Remove unused")[0]


def test_a_fit_in_a_defined_name_is_stored(excel, fitter, path):
    type_map(excel)
    excel.book.Names().Add("pump", "=EBFFIT(Sheet1!$A$1:$C$21)")
    excel.enter("E1", "=EBFPREDICT(pump,10,17)")
    edit_data(excel)
    assert_survives_elsewhere(excel, fitter, path, "E1")


def test_saving_while_a_typo_breaks_the_fit_keeps_its_model(fitted, fitter, path):
    before, value = fitted.shown("E1:E2"), fitted.shown("C5")
    assert edit_data(fitted, "0.4x").startswith("#EBF")
    reopen_elsewhere(fitted, path)
    edit_data(fitted, value)
    assert fitted.shown("E1:E2") == before and fitter.count == 1


def test_a_save_keeps_a_record_whose_cell_was_cleared(fitted, path):
    handle = fitted.shown("E1")
    fitted.type("E1", [[None], [None]])
    fitted.save(path)
    assert stored(fitted) == [handle]


def test_a_model_waiting_to_be_stored_outlives_python(fitted, fitter, path):
    edit_data(fitted)
    fitted.backend.kill()
    assert_survives_elsewhere(fitted, fitter, path, "E1", "E2")


def test_a_fit_starts_over_if_python_is_killed_midway(fitted, fitter):
    class DiesOnce(list):
        def append(self, call):
            if call[0] == "answered" and fitted.backend.starts == 1:
                fitted.backend.kill()
            super().append(call)

    fitted.backend.calls = DiesOnce()
    assert edit_data(fitted) == fitter.models[1].handle and fitted.backend.starts == 2


def test_after_a_vba_reset_the_next_call_listens_again(fitted, fitter, path):
    edit_data(fitted)
    fitted.vba.reset()
    fitted.enter("G1", "=EBFPREDICT(E1,10,16)")
    assert fitted.backend.starts == 1
    assert_survives_elsewhere(fitted, fitter, path, "E1", "E2")


def test_a_save_that_a_vba_reset_hid_is_made_good_from_the_cache(fitted, fitter, path):
    handle = edit_data(fitted)
    fitted.vba.reset()
    fitted.save(path)
    assert handle not in stored(fitted)
    fitted.close()
    fitted.backend.kill()
    fitted.open(path)
    fitted.recalculate()
    assert fitted.shown("E1") == handle
    assert_survives_elsewhere(fitted, fitter, path, "E1", "E2")


def test_manual_calculation_stores_what_the_cells_show(fitted, fitter, path):
    fitted.application.calculation, fitted.calculates_before_save = MANUAL, False
    fitted.type("C5", 0.4)
    fitted.calculate()
    handle = fitted.shown("E1")
    assert edit_data(fitted, 0.41) == handle
    fitted.save(path)
    assert stored(fitted) == [handle] and fitter.count == 2 and fitted.is_manual


def test_manual_calculation_stores_the_model_that_saving_calculates(fitted, fitter, path):
    reopen_elsewhere(fitted, path)
    fitted.application.calculation = MANUAL
    old = edit_data(fitted)
    fitted.save(path)
    assert stored(fitted) == [fitted.shown("E1")] != [old] and fitted.is_manual


def test_uncalculated_precedents_are_not_trained_on(excel, fitter):
    type_map(excel)
    excel.enter("C5", "=0.2+0.2")
    excel.calls_early = True
    excel.enter("E1", "=EBFFIT(A1:C21)")
    assert [model.rows_used for model in fitter.models] == [20]


def test_the_function_wizard_never_trains_but_shows_what_is_known(fitted, fitter):
    assert "fitted once" in fitted.preview("G1", '=EBFFIT(A1:C21,"seed=1")')
    assert fitted.preview("G1", '=EBFFIT(A1:C21,"name=eta")').startswith("eta#")
    assert fitted.preview("G1", "=EBFPREDICT(E1,10,17)") == fitted.shown("E2")
    fitted.calculate()
    assert fitter.count == 1 and fitted.changes == []


def test_a_fit_mistaken_for_a_preview_runs_after_the_calculation(fitted, fitter):
    fitted.previewed = fitted.range("G1")
    assert "fitted once" in fitted.enter("G1", '=EBFFIT(A1:C21,"seed=1")')
    fitted.previewed = None
    fitted.calculate()
    assert fitted.shown("G1") == fitter.models[1].handle


def test_a_link_to_another_user_s_add_in_is_repaired(fitted, fitter, path):
    before = fitted.shown("E1:E2")
    fitted.links[path.name] = r"C:\Users\someone\AppData\Roaming\Microsoft\Excel\XLSTART\EBF.xlam"
    reopen_elsewhere(fitted, path)
    assert fitted.links[path.name] == str(fitted.xlam.resolve())
    assert fitted.shown("E1:E2") == before and fitter.count == 1


def test_other_links_are_left_alone(fitted, path):
    fitted.links[path.name] = link = r"C:\tools\not-ebf.xlam"
    reopen_elsewhere(fitted, path)
    assert fitted.links[path.name] == link


def test_a_workbook_without_ebf_never_starts_python(excel, path):
    excel.type("A1", "order#0123456789")
    reopen_elsewhere(excel, path)
    assert excel.backend.starts == 0


def test_text_that_only_looks_like_a_handle_is_ignored(fitted, path):
    fitted.new_book()
    fitted.type("A1", "order#0123456789")
    fitted.save(path)
    assert fitted.sheet_names == ["Sheet1"] and fitted.messages == []


def test_a_header_that_looks_like_a_formula_stays_text(excel, fitter, path):
    type_map(excel)
    excel.type("A1", [["'=cmd()", "'1e5x", '\'="a"&B1']])
    assert excel.enter("E1", "=EBFFIT(A1:C21)").startswith('="a"&B1#')
    excel.enter("E2", "=EBFPREDICT(E1,10,17)")
    assert not any(cell.formula for cell in excel.book.sheet_named(SHEET_NAME).cells_.values())
    assert_survives_elsewhere(excel, fitter, path, "E1", "E2")
