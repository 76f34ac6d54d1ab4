"""A headless Excel: pyopenvba's workbooks and formulas, running the VBA of the built add-in.

Its methods are what a user does. It fails a test whose VBA breaks one of Excel's rules.
"""

import zipfile
from pathlib import Path
from xml.etree import ElementTree

from pyopenvba.apps.excel import Application
from pyopenvba.apps.excel._bridge import ExcelBridge
from pyopenvba.apps.excel._calc import as_vba
from pyopenvba.apps.excel._engine_book import ERROR_NUMBERS
from pyopenvba.interpreter._values import EMPTY, VBAArray, VBAErrorValue, VBAInt, error

from ebf_xl.excel.build import RIBBON_PART
from ebf_xl.tables.cells import CellError
from tests.headless import functions, members
from tests.headless.com import array_of, rows_of
from tests.headless.project import Project

ACCEPT, CANCEL = object(), False  # answers to an input box
YES, NO = VBAInt(6, "Long"), VBAInt(7, "Long")
MANUAL = -4135

_ERRORS = {number: CellError(text) for text, number in ERROR_NUMBERS.items()}
_ESC_RAISES_AN_ERROR = 2


class Excel:
    guards_addins = False  # refuses MacroOptions unless the add-in is unhidden

    def __init__(self, xlam, backend):
        self.xlam, self.backend = Path(xlam).resolve(), backend

        self.is_old = False  # without spills and Formula2
        self.autosave = False
        self.calculates_before_save = True
        self.calls_early = False  # first call each function before its precedents are calculated
        self.recommends_read_only = False  # every file was saved with that option
        self.window = 1  # which of the active workbook's windows is on top
        self.links = {}  # workbook name -> the add-in path saved in it
        self.on_idle = None  # called whenever VBA lets Excel take input

        self.changes = []  # by VBA; each would clear Undo
        self.statuses = [False]
        self.prompts = []
        self.imported = []  # the bytes of each file that VBA copied a sheet from
        self.wizard_help = {}

        self.callers = []
        self.previewed = None  # the cell for which the Function Wizard is open
        self.is_early = False
        self.is_addin = True
        self.cancel_key = self.security = VBAInt(1, "Long")
        self.chart_counts = {}
        self.read_only = set()
        self._start()

    def _start(self):
        self.application = Application()
        self.application.excel = self
        self.vba = self.application.interpreter = Project(
            ExcelBridge(self.application), self.backend
        )
        addin = self.application.workbooks_.Open(str(self.xlam))
        self.application.workbooks_.remove(addin)  # Excel does not list add-ins.
        self.vba.load(self.xlam, addin)
        for name in self.vba.worksheet_functions():
            functions.register(name)
        self.vba.run("ThisWorkbook.Workbook_Open")
        self.new_book()

    # Workbooks

    @property
    def book(self):
        return self.application.active_book

    @property
    def sheet_names(self):
        return [sheet.name for sheet in self.book.sheets_]

    def new_book(self):
        return self._opened(self.application.workbooks_.Add())

    def open(self, path):
        return self._opened(self.application.workbooks_.vba_get("Open", [str(path)]))

    def _opened(self, book):
        self.fire("WorkbookActivate", book)
        self._settle()
        return book

    def save(self, path=None):
        path = Path(path or self.book.FullName())
        self.fire("WorkbookBeforeSave", self.book, False, False)
        if self.is_manual and self.calculates_before_save:
            self._calculate()
        self.book.SaveAs(str(path))
        return path

    def close(self):
        self.book.Close(False)

    def quit(self):
        self.vba.run("ThisWorkbook.Workbook_BeforeClose", [False])

    # Cells. An address may name a sheet of the active workbook.

    def range(self, address):
        return self.book.active_sheet.Range(address)

    def type(self, address, rows):
        """Type a value, or rows of values from that cell on."""
        rows = rows if isinstance(rows, list) else [[rows]]
        cells = self.range(address).Resize(len(rows), len(rows[0]))
        cells.vba_set("Value2", array_of([list(map(_typed, row)) for row in rows], base=1))
        self._settle()

    def enter(self, address, formula):
        """Enter a formula and return what it shows."""
        self.range(address).vba_set("Formula2", formula)
        self.range(address).Calculate() if self.is_manual else self._calculate()
        self.fire("AfterCalculate")
        return self.shown(address)

    def shown(self, address):
        """A cell's value, or the rows of a range or of all that the cell spills."""
        cells = self.range(address)
        if cells.single and (spill := cells.sheet.spills.get((cells.first.top, cells.first.left))):
            cells = cells if spill.blocked else cells.sheet.Range(spill.area.address())
        return _plain(cells.vba_get("Value2"))

    def select(self, address):
        self.application.Goto(self.range(address))

    # Calculation

    @property
    def is_manual(self):
        return self.application.calculation == MANUAL

    def calculate(self):
        """F9"""
        self._calculate()
        self.fire("AfterCalculate")

    def recalculate(self):
        """Ctrl+Alt+F9"""
        for book in self.application.workbooks_.books:
            book.calculator.rebuild()
        self.calculate()

    def preview(self, address, formula):
        """What the Function Wizard shows for a formula that is not entered yet."""
        self.previewed = self.range(address)
        try:
            return _plain(self.book.active_sheet.Evaluate(formula))
        finally:
            self.previewed = None

    def _calculate(self):
        for book in self.application.workbooks_.books:
            # A spill that changes makes its readers stale again.
            while any(c.formula and c.stale for s in book.sheets_ for c in s.cells_.values()):
                book.calculator.calculate_all()

    def _settle(self):
        if not self.is_manual:
            self.calculate()

    # The ribbon and dialogs

    def buttons(self):
        """The callback and control of each button, by label."""
        with zipfile.ZipFile(self.xlam) as package:
            ribbon = ElementTree.fromstring(package.read(RIBBON_PART))
        return {
            button.get("label"): (button.get("onAction"), members.Record(ID=button.get("id")))
            for button in ribbon.iterfind(".//{*}button")
        }

    def click(self, label, *answers):
        """Press a button, answer its questions in order, and return the messages that it showed."""
        callback, control = self.buttons()[label]
        seen = len(self.messages)
        self.vba.answers[:] = answers
        self.vba.run(callback, [control])
        assert not self.vba.answers, "The button did not ask every question"
        self._settle()
        return self.messages[seen:]

    @property
    def messages(self):
        return list(self.vba.dialogs)

    def press_escape(self):
        if self.cancel_key == _ESC_RAISES_AN_ERROR:
            raise error(18, "User interrupt occurred")

    # What the patched members and the function calls ask of us

    def call_function(self, name, args, caller):
        self.callers.append(caller)
        try:
            if self.calls_early:
                self.is_early = True
                self.vba.run(name, args)
                self.is_early = False
            return self.vba.run(name, args)
        finally:
            self.callers.pop()

    def finds_addin(self, book):
        return self.links.get(book.name, str(self.xlam)) == str(self.xlam)

    def permit(self, action, *, changes):
        assert not self.callers, f"A worksheet function cannot use {action}"
        if changes and self.vba.frames:
            self.changes.append(action)

    def fire(self, event, *args):
        if self.application.enable_events:
            self.vba.fire(event, *args)

    def answer(self, prompt, default):
        self.prompts.append((prompt, default))
        assert self.vba.answers, f"Nobody expected the question: {prompt}"
        answer = self.vba.answers.pop(0)
        return default if answer is ACCEPT else answer

    def do_events(self):
        if self.on_idle:
            self.on_idle()
        return EMPTY

    def note_copy(self, sheet, copy):
        if sheet.book.path:
            self.imported.append(Path(sheet.book.FullName()).read_bytes())
        self.chart_counts[copy] = sheet.drawing_xml.count("<c:chart ")


def _typed(value):
    if isinstance(value, CellError):
        return VBAErrorValue(ERROR_NUMBERS[value.text])
    return EMPTY if value is None else float(value) if type(value) is int else value


def _plain(value):
    if isinstance(value, VBAArray):
        return [list(map(_plain, row)) for row in rows_of(value)]
    if isinstance(value := as_vba(value), VBAErrorValue):
        return _ERRORS[value.number]
    return None if value is EMPTY else value
