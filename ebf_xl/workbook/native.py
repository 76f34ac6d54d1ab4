"""A model as formulas that need no add-in: its value, and the test for being out of range."""

from collections.abc import Sequence

import numpy as np

from ebf_xl.model.model import Model
from ebf_xl.surface.surface import Surface
from ebf_xl.workbook.coefficients import Coefficients
from ebf_xl.workbook.expression import Expression, call, row_sums, total
from ebf_xl.workbook.native_nodes import Deviations, node_cells

LONGEST_FORMULA = 8_192

Point = Sequence[Expression]


class NativeModel:
    """Adds the model's tables to `cells`, and writes formulas that refer to them."""

    def __init__(self, model: Model, cells: Coefficients) -> None:
        self._inputs = model.inputs
        self._add_trend(model, cells)
        self._growth = _growth_cells(model.surface, cells)
        self._nodes = node_cells(model.surface, model.inputs, cells)
        self._add_envelope(model, cells)

    def _add_trend(self, model: Model, cells: Coefficients) -> None:
        surface, table = model.surface, cells.new_table("Trend")
        scale = surface.input_scaling.scale / surface.output_scaling.scale
        constant = surface.intercepts.mean() / surface.output_scaling.scale
        constant += 0 if surface.growth.rate else surface.output_scaling.offset
        self._constant = table.add(["constant"], constant)
        self._offsets = table.add(self._headers("offset"), surface.input_scaling.offset)
        self._slopes = table.add(self._headers("slope"), surface.slopes.mean(axis=0) * scale)

    def _add_envelope(self, model: Model, cells: Coefficients) -> None:
        envelope = model.envelope
        start = envelope.low - model.surface.input_scaling.offset

        table = cells.new_table("Measured range")
        self._low = table.add(self._headers("low"), envelope.low)
        self._high = table.add(self._headers("high"), envelope.high)
        self._spans = table.add(self._headers("span"), envelope.span)
        self._reach = table.add(["reach"], envelope.radius + envelope.margin)

        table = cells.new_table("Outline with its margin, as boxes: input − offset")
        low, high = (start + side * envelope.span for side in envelope.near_boxes())
        self._from = table.add(self._headers("from"), low)
        self._below = table.add(self._headers("below"), high)

        table = cells.new_table("Measured points: (input − offset) / span")
        self._anchors = table.add(self._inputs, envelope.anchors + start / envelope.span)

    def _headers(self, quantity: str) -> list[str]:
        return [f"{quantity}, {name}" for name in self._inputs]

    def _deviations(self, point: Point) -> list[Expression]:
        """Subtracting first keeps the digits of inputs with a large offset, such as times."""
        return [value - self._offsets.column(axis) for axis, value in enumerate(point)]

    def _row(self, point: Point) -> Expression:
        """The deviations as one array."""
        places = Expression("{" + ",".join(str(axis + 1) for axis in range(len(point))) + "}")
        return call("CHOOSE", places, *point) - self._offsets.whole()

    def value(self, point: Point, *, compact: bool = False) -> Expression:
        """The text grows with the square of the input count or, with MMULT, in line with it."""
        deviations = Deviations(self._deviations(point), self._row(point) if compact else None)
        trend = [d * self._slopes.column(axis) for axis, d in enumerate(deviations.each)]
        sums = total([self._constant.whole(), *trend, *(n.sum(deviations) for n in self._nodes)])
        if not self._growth:
            return sums
        limit, rate, cap = self._growth
        return limit + call("EXP", call("MIN", rate * sums, cap)) / rate

    def is_given(self, arguments: Sequence[Expression]) -> str:
        """Whether the arguments hold a number for each input. Arithmetic reads a blank as 0."""
        return f"{call('COUNT', *arguments)}={len(self._inputs)}"

    def is_within_ranges(self, point: Point) -> str:
        tests = (
            f"{x}>={self._low.column(axis)},{x}<={self._high.column(axis)}"
            for axis, x in enumerate(point)
        )
        return f"AND({','.join(tests)})"

    def is_near(self, point: Point, *, compact: bool = False) -> str:
        """As Envelope.near: in one box for each input, and within reach of a measured point."""
        in_box, distance = (self._by_matrix if compact else self._by_columns)(point)
        in_reach = f"1*({distance}<={self._reach.whole() ** 2})"
        return f"AND(SUMPRODUCT({in_box})={len(point)},SUMPRODUCT({in_reach})>0)"

    def _by_columns(self, point: Point) -> tuple[str, Expression]:
        """1 for each box that holds the point, and its squared distance to each measured point."""
        within, squares = [], []
        for axis, d in enumerate(self._deviations(point)):
            within.append(f"({d}>={self._from.column(axis)})*({d}<{self._below.column(axis)})")
            squares.append((d / self._spans.column(axis) - self._anchors.column(axis)) ** 2)
        return "*".join(within), total(squares)

    def _by_matrix(self, point: Point) -> tuple[str, Expression]:
        d, inputs = self._row(point), len(point)
        within = Expression(f"({d}>={self._from.whole()})*({d}<{self._below.whole()})")
        squares = (d / self._spans.whole() - self._anchors.whole()) ** 2
        return f"1*({row_sums(within, inputs)}={inputs})", row_sums(squares, inputs)


def _growth_cells(surface: Surface, cells: Coefficients) -> list[Expression]:
    """The limit and rate in the output's units, and the cap. Nothing if there is no growth."""
    (rate, cap), scaling = surface.growth, surface.output_scaling
    if not rate:
        return []
    table = cells.new_table("Growth: output = limit + EXP(MIN(rate · (trend + nodes), cap)) / rate")
    values = np.array([scaling.restore(np.array(-1 / rate)), rate * scaling.scale, cap])
    row = table.add(["limit", "rate", "cap"], values)
    return [row.column(index) for index in range(row.columns)]
