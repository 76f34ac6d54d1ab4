"""The members of Excel's objects that pyopenvba lacks, and the rules that it does not enforce.

Importing this patches pyopenvba, for applications that belong to a headless Excel only.
"""

import inspect
from pathlib import Path
from types import SimpleNamespace

from pyopenvba.apps.excel import Application, Range, Workbook, Worksheet
from pyopenvba.apps.excel._calc import Calculator, as_vba
from pyopenvba.apps.excel._io import load_workbook, save_workbook
from pyopenvba.apps.excel._model import ExcelObject, Workbooks
from pyopenvba.apps.excel._protection import COPYING, refuse_structure
from pyopenvba.apps.excel._sheet_copy import copy_sheet
from pyopenvba.interpreter._objects import MemberSpec, VBAObject
from pyopenvba.interpreter._values import EMPTY, MISSING, NOTHING, VBAArray, VBAInt, error

from tests.headless.com import array_of, to_python

_CHANGING_METHODS = {"add", "delete", "copy", "clearcontents", "changelink"}
_OTHER_ACTIONS = {"activate", "select", "goto", "open", "close", "calculate", "dirty", "inputbox"}
_DYNAMIC_MEMBERS = {"formula2", "hasspill", "spillparent", "spillingtorange"}
_LONGEST_PROMPT = 255
_MACROS_OFF = 3


def _excel(item):
    """The headless Excel that an object belongs to, if any."""
    for link in ("sheet", "book", "application"):
        item = getattr(item, link, item)
    return getattr(item, "excel", None)


def _guarded_set(item, name, *args, _set=ExcelObject.vba_set, **named):
    if excel := _excel(item):
        changes = not isinstance(item, Application | Workbook)
        excel.permit(f"{item.vba_type_name}.{name}", changes=changes)
    _set(item, name, *args, **named)


def _guarded_get(item, name, args=(), named=None):
    if name.lower() in _DYNAMIC_MEMBERS and (excel := _excel(item)) and excel.is_old:
        raise error(438)
    changes = name.lower() in _CHANGING_METHODS
    if (changes or name.lower() in _OTHER_ACTIONS) and (excel := _excel(item)):
        excel.permit(f"{item.vba_type_name}.{name}", changes=changes)
    return VBAObject.vba_get(item, name, args, named)


def _settle_between_formulas(calculator, sheet, _settle=Calculator._settle):
    """pyopenvba starts on other spills in the middle of a formula, and then sees false cycles."""
    if not (calculator._working and _excel(sheet)):
        _settle(calculator, sheet)


Calculator._settle = _settle_between_formulas
ExcelObject.vba_set = _guarded_set
ExcelObject.vba_get = _guarded_get


def adds(kind, let=None):
    """Add or replace a member. The function takes the headless Excel, the object and arguments."""

    def register(function):
        name = function.__name__
        original = kind._vba_members.get(name.lower())

        def getter(item, *args):
            if excel := _excel(item):
                return function(excel, item, *args)
            return original.getter(item, *args[: len(original.parameters)])

        parameters = tuple(inspect.signature(function).parameters)[2:]
        setter = let or (original and original.setter)
        spec = MemberSpec(name, "property", getter, setter, parameters=parameters)
        kind._vba_members[name.lower()] = spec

    return register


class Record(VBAObject):
    """An object that is only its properties."""

    def __init__(self, **properties):
        self._properties = properties

    def vba_get(self, name, args=(), named=None):
        return self._properties[name]


@adds(Application)
def Caller(excel, application):
    return excel.callers[-1]


@adds(Application)
def CommandBars(excel, application, Index):
    return Record(Controls=Record(Enabled=excel.previewed is None))


@adds(Application)
def CalculateBeforeSave(excel, application):
    return excel.calculates_before_save


@adds(Application, let=lambda application, mode: setattr(application.excel, "cancel_key", mode))
def EnableCancelKey(excel, application):
    return excel.cancel_key


@adds(Application, let=lambda application, text: application.excel.statuses.append(text))
def StatusBar(excel, application):
    return excel.statuses[-1]


@adds(Application, let=lambda application, level: setattr(application.excel, "security", level))
def AutomationSecurity(excel, application):
    return excel.security


@adds(Application)
def InputBox(excel, application, Prompt, Title, Default, Type):
    assert max(len(Prompt), len(Default)) <= _LONGEST_PROMPT, f"Too long: {Prompt} {Default}"
    return excel.answer(Prompt, Default)


@adds(Application)
def GetSaveAsFilename(excel, application, InitialFilename, FileFilter, Title):
    return excel.answer(Title, InitialFilename)


@adds(Application)
def MacroOptions(excel, application, Macro, Description, Category, ArgumentDescriptions):
    """Users report that it fails with no workbook open and, in some versions, for any add-in."""
    if application.active_book is None or (excel.guards_addins and excel.is_addin):
        raise error(1004, "Cannot edit a macro on a hidden workbook.")
    arguments = to_python(ArgumentDescriptions)
    assert max(map(len, [Description, *arguments])) <= _LONGEST_PROMPT
    excel.wizard_help[Macro] = SimpleNamespace(
        description=Description, category=Category, arguments=arguments
    )
    return EMPTY


@adds(Workbooks)
def Add(excel, books, Template=MISSING):
    if not isinstance(Template, str):
        return books.Add(Template)
    book = load_workbook(books.application, Path(Template))
    book.name, book.path = Path(Template).stem + books.next_name().removeprefix("Book"), ""
    books.books.append(book)
    book.Activate()
    return book


@adds(Workbooks)
def Open(excel, books, Filename, UpdateLinks, IgnoreReadOnlyRecommended, Editable, AddToMru):
    assert not excel.vba.frames or excel.security == _MACROS_OFF, "The file's macros would run"
    if Path(Filename).suffix == ".xltx" and Editable is not True:
        return books.vba_get("Add", [Filename])
    book = books.Open(Filename)
    if excel.recommends_read_only and IgnoreReadOnlyRecommended is not True:
        excel.read_only.add(book)
    excel.fire("WorkbookOpen", book)
    return book


@adds(Workbook)
def Activate(excel, book):
    excel.window = 1
    return book.Activate()


@adds(Workbook)
def Save(excel, book):
    if book in excel.read_only or not book.path:
        raise error(1004, "The workbook has no file that it may write to.")
    return book.Save()


@adds(Workbook)
def Excel8CompatibilityMode(excel, book):
    return book.name.endswith(".xls")


@adds(Workbook, let=lambda book, value: setattr(book.application.excel, "is_addin", value))
def IsAddin(excel, book):
    return excel.is_addin


@adds(Workbook)
def AutoSaveOn(excel, book):
    return excel.autosave


@adds(Workbook)
def SaveCopyAs(excel, book, Filename):
    save_workbook(book, Path(Filename))
    return EMPTY


@adds(Workbook)
def LinkSources(excel, book, Type):
    link = excel.links.get(book.name)
    return EMPTY if link is None else VBAArray([(1, 1)], items=[link])


@adds(Workbook)
def ChangeLink(excel, book, Name, NewName, Type):
    assert excel.links[book.name] == Name
    if any(sheet.protection for sheet in book.sheets_):
        raise error(1004, "The cell that you are trying to change is on a protected sheet.")
    excel.links[book.name] = NewName
    book.calculator.rebuild()
    return EMPTY


@adds(Worksheet)
def ChartObjects(excel, sheet):
    return Record(Count=VBAInt(excel.chart_counts.get(sheet, 0), "Long"))


@adds(Worksheet)
def Copy(excel, sheet, Before=MISSING, After=MISSING):
    """Copies the cells alone. Drawings stay behind, in a file that `excel.imported` keeps."""
    target = (Before if After is MISSING else After).book
    refuse_structure(target, COPYING)
    if target.vba_get("Excel8CompatibilityMode"):
        raise error(1004, "The destination has fewer rows and columns than the source.")
    bare = SimpleNamespace(**vars(sheet) | {"shapes_": [], "validations": [], "part_name": ""})
    copy_sheet(bare, Before, After)
    excel.note_copy(sheet, excel.book.active_sheet)
    return EMPTY


@adds(Range)
def Value2(excel, cells):
    """All the cells, where pyopenvba stops at the last one used."""

    def read(row, column):
        cell = cells.sheet.cells_.get((row, column))
        if cell is None or (cell.formula and excel.is_early):
            return EMPTY
        return cells._read(row, column, raw=True) if cell.formula else as_vba(cell.value)

    area = cells.first
    if cells.single:
        return read(area.top, area.left)
    assert area.rows * area.columns < 1_000_000, "Whole columns must be trimmed first"
    columns = range(area.left, area.right + 1)
    rows = [[read(row, column) for column in columns] for row in range(area.top, area.bottom + 1)]
    return array_of(rows, base=1)


@adds(Range)
def Formula(excel, cells):
    if cells.sheet.ProtectContents() and cells.vba_get("FormulaHidden") is not False:
        raise error(1004, "Unable to get the Formula property of the Range class")
    return cells.Formula()


@adds(Range)
def CurrentArray(excel, cells):
    """Within a worksheet function, Excel gives the cell itself."""
    return cells if excel.callers else cells.CurrentArray()


@adds(Range)
def Text(excel, cells):
    """What a cell shows, which during its own calculation is its last value."""
    cell = cells.sheet.cell(cells.first.top, cells.first.left)
    return cell.value if cell is not None and isinstance(cell.value, str) else ""


@adds(Range)
def Dirty(excel, cells):
    cells.sheet.cell(cells.first.top, cells.first.left).stale = True
    cells.sheet.book.calculator.wrote(cells.sheet.name, cells.first.top, cells.first.left)
    return NOTHING
