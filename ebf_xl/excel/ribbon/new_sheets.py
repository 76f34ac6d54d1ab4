"""The buttons that add a sheet. Python draws it in a temporary workbook, and VBA copies it in."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any
from uuid import uuid4

from ebf_xl.errors import DataError
from ebf_xl.excel.conversation import Talk, change, read
from ebf_xl.excel.ribbon.choosing import chosen_models
from ebf_xl.excel.ribbon.dialogs import ask, status
from ebf_xl.excel.session import Session
from ebf_xl.excel.sheets import require_room_for_sheets
from ebf_xl.model.model import Model
from ebf_xl.workbook.book import Book, new_workbook
from ebf_xl.workbook.convergence import add_convergence_sheet
from ebf_xl.workbook.example import example_path
from ebf_xl.workbook.formula_sheet import add_formula_sheet
from ebf_xl.workbook.report import add_report_sheet

_LOOKUP_PROMPT = (
    "Options for the table. For example:\n"
    "table=grid; points=21; fill=clamp\n"
    "table=grid; axes=speed: 50000..90000 by 5000, flow\n"
    "table=beta; points=11"
)


def convergence_chart(session: Session) -> Talk[None]:
    yield from _add_for_model(session, add_convergence_sheet)


def report(session: Session) -> Talk[None]:
    yield from _add_for_model(session, add_report_sheet)


def export_formulas(session: Session) -> Talk[None]:
    yield from _add_for_model(session, add_formula_sheet)


def lookup(session: Session) -> Talk[None]:
    # These bring SciPy, which the other buttons need not wait for.
    from ebf_xl.analysis.lookup import lookup_table
    from ebf_xl.analysis.lookup_options import LookupOptions
    from ebf_xl.workbook.lookup_sheet import add_lookup_sheet

    book, models = yield from chosen_models(session, several=True)
    table = yield from ask(
        _LOOKUP_PROMPT, "table=grid", lambda text: lookup_table(models, LookupOptions.parse(text))
    )
    yield from add_sheet(book, add_lookup_sheet, table)


def example_workbook(session: Session) -> Talk[None]:
    yield from change("new_book", str(example_path()))


def _add_for_model(session: Session, draw: Callable[[Book, Model], Any]) -> Talk[None]:
    book, (model,) = yield from chosen_models(session)
    yield from add_sheet(book, draw, model)


def add_sheet(book: str, draw: Callable[[Book, Any], Any], subject: Any) -> Talk[str]:
    def write(path: Path) -> None:
        with new_workbook(path) as drawn:
            draw(drawn, subject)

    return (yield from import_sheets(book, write))


def import_sheets(book: str, write: Callable[[Path], None]) -> Talk[str]:
    """Append the sheets of the workbook that `write` makes. Gives the name of the last."""
    yield from require_room_for_import(book)
    yield from status("drawing the sheet")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = scratch_file(folder, ".xlsx")
        write(path)
        return (yield from change("import_sheets", book, str(path)))


def require_room_for_import(book: str) -> Talk[None]:
    yield from require_room_for_sheets(book)
    # Excel copies no sheet into a workbook whose grid is smaller.
    if (yield from read("has_old_grid", book)):
        raise DataError(f"{book} is in Compatibility Mode. Save it as .xlsx, and open it again.")


def scratch_file(folder: str, suffix: str) -> Path:
    """Excel cannot open two workbooks of one name."""
    return Path(folder) / f"ebf-{uuid4().hex[:8]}{suffix}"
