"""Copy for sharing. The original is only read; a scratch copy is changed and then moved."""

import shutil
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path

from ebf_xl.errors import DataError, ModelError
from ebf_xl.excel.conversation import Cancelled, Talk, change, dialog, read
from ebf_xl.excel.finding import by_handle
from ebf_xl.excel.ribbon.choosing import selection, store
from ebf_xl.excel.ribbon.dialogs import status, tell
from ebf_xl.excel.ribbon.new_sheets import import_sheets, require_room_for_import, scratch_file
from ebf_xl.excel.session import Session
from ebf_xl.excel.sheets import Area, Sheet, Site, worksheets
from ebf_xl.excel.usage import is_handle
from ebf_xl.excel.values import cell_rows
from ebf_xl.model.model import Model
from ebf_xl.workbook.model_sheet import SHEET_NAME
from ebf_xl.workbook.sharing import Formula, Plan, plan_copy, questions
from ebf_xl.workbook.sharing_sheets import write_sharing_sheets

# Saved as text, a copy would keep the values of one sheet and nothing else.
WORKBOOK_SUFFIXES = {".xlsx", ".xlsm", ".xlsb", ".xltx", ".xltm", ".ods"}


def copy_for_sharing(session: Session) -> Talk[None]:
    book = (yield from selection()).book
    sheets = [sheet for sheet in (yield from worksheets(book)) if sheet.name != SHEET_NAME]
    yield from require_room_for_import(book)
    target = yield from _ask_target(book)
    yield from store(session, book)
    yield from status("reading the formulas")
    plan = yield from _plan(session, book, sheets)
    yield from _require_unlocked(book, plan)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        draft = scratch_file(folder, target.suffix)
        yield from _write_copy(book, draft, plan)
        try:
            shutil.copyfile(draft, target)
        except OSError as error:
            raise DataError(f"Cannot write {target}: {error.strerror}.") from None
    frozen = len(plan.frozen) + len(plan.inlined)
    yield from tell(
        [
            f"Saved {target}. It works without the add-in.",
            f"Predictions that stay live, as native formulas: {plan.predictions:,}.",
            f"Formulas frozen to their values, and listed in the copy: {frozen:,}.",
        ]
    )


def _require_unlocked(book: str, plan: Plan) -> Talk[None]:
    changed = {live.sheet for live in plan.live} | {frozen.sheet for frozen in plan.frozen}
    for name in sorted(changed - {""}):
        if (yield from read("is_locked", book, name)):
            raise DataError(f"Sheet {name} is protected. Unprotect it, so its copy can change.")


def _ask_target(book: str) -> Talk[Path]:
    """A copy has the format of its original."""
    folder = yield from read("folder", book)
    original = Path(folder, book if folder else f"{book}.xlsx")
    suffix = original.suffix
    if suffix.lower() not in WORKBOOK_SUFFIXES:
        raise DataError(f"{book} cannot hold a calculator sheet. Save it as .xlsx first.")
    proposal = f"{original.stem} (shared){suffix}"
    # A workbook in the cloud has a web address for its folder.
    proposal = str(original.with_name(proposal)) if Path(folder).is_absolute() else proposal
    title, kinds = "Save a copy for sharing", f"Workbook (*{suffix}),*{suffix}"
    if (answer := (yield from dialog("ask_path", title, proposal, kinds))) is False:
        raise Cancelled
    target = Path(answer if answer.lower().endswith(suffix.lower()) else answer + suffix)
    if target.name.casefold() in map(str.casefold, (yield from read("book_names"))):
        raise DataError(f"A workbook named {target.name} is open. Give the copy another name.")
    if target.exists() and not (yield from dialog("confirm", f"Replace {target}?")):
        raise Cancelled
    return target


def _plan(session: Session, book: str, sheets: list[Sheet]) -> Talk[Plan]:
    formulas = [Formula("", *name) for name in (yield from read("defined_names", book))]
    for sheet in sheets:
        if (yield from read("hides_formulas", *sheet)):
            raise DataError(f"Sheet {sheet.name} hides its formulas. Unprotect it.")
        mentions = yield from sheet.mentions("=*[#]*")
        if addresses := [site.address for site, _ in mentions if site.formula]:
            spans = yield from read("spans", *sheet, addresses)
            formulas += [Formula(sheet.name, *span) for span in dict.fromkeys(spans)]
    answers, models = {}, {}
    for question in questions(formulas):
        site = Site(book, question.sheet or sheets[0].name, "", "")
        value = (yield from session.replay(site, question.expression)).value
        answers[question] = [list(row) for row in cell_rows(value)]
        if is_handle(value):
            # A call whose model is missing is frozen, with that as the reason.
            with suppress(ModelError):
                models[value.strip()] = yield from by_handle(session, book, value.strip())
    names = yield from read("sheet_names", book)
    return plan_copy(formulas, answers, partial(_found, models), names)


def _found(models: dict[str, Model], handle: str) -> Model:
    if handle.strip() not in models:
        raise ModelError("its model is missing or damaged")
    return models[handle.strip()]


def _write_copy(book: str, path: Path, plan: Plan) -> Talk[None]:
    yield from status("writing the copy")
    yield from change("save_copy", book, str(path))
    copy = yield from change("open_book", str(path))
    try:
        yield from _convert(book, copy, plan)
        yield from change("save", copy)
    finally:
        yield from change("close_book", copy)


def _convert(book: str, copy: str, plan: Plan) -> Talk[None]:
    _, sheet, selected = yield from read("selection")
    yield from import_sheets(copy, lambda path: write_sharing_sheets(path, plan))
    for frozen in plan.frozen:
        area = Area.at(frozen.address)
        (rows,) = yield from Sheet(book, frozen.sheet).values([area])
        yield from Sheet(copy, frozen.sheet).write(area.top, area.left, rows)
    for live in plan.live:
        if live.sheet:
            yield from change("enter", copy, *live)
        else:
            yield from change("define_name", copy, live.address, live.text)
    # Its records hold measurements, which the copy has no need of.
    if (yield from Sheet(copy, SHEET_NAME).used_area()):
        yield from change("delete_sheet", copy, SHEET_NAME)
    if sheet:
        yield from change("go_to", copy, sheet, selected)
