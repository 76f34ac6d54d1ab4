"""A surface as blocks of a record, and back."""

from collections.abc import Mapping

import numpy as np

from ebf_xl.arrays import Floats
from ebf_xl.model.blocks import Block, Cell, number_block, numbered
from ebf_xl.surface.bases import BASES
from ebf_xl.surface.bend import Bend
from ebf_xl.surface.growth import Growth
from ebf_xl.surface.layer import Layer
from ebf_xl.surface.scaling import Scaling
from ebf_xl.surface.surface import Surface


def surface_blocks(surface: Surface) -> list[Block]:
    inputs = range(surface.slopes.shape[1])
    offsets = np.append(surface.input_scaling.offset, surface.output_scaling.offset)
    scales = np.append(surface.input_scaling.scale, surface.output_scaling.scale)
    trend_columns = ["constant", *numbered("slope", inputs)]
    layers: list[list[Cell]] = [
        [layer.basis, "trained" if layer.trained else "frozen"]
        + [float(axis in layer.axes) for axis in inputs]
        for layer in surface.layers
    ]
    blocks = [
        number_block("scaling", ["Offset", "Scale"], offsets, scales),
        number_block("growth", Growth._fields, [surface.growth]),
        number_block("trend", trend_columns, surface.intercepts, surface.slopes),
        Block("layers", ("basis", "nodes", *numbered("sees input", inputs)), layers),
    ]
    for number, layer in enumerate(surface.layers, start=1):
        blocks += _layer_blocks(number, layer)
    return blocks


def _layer_blocks(number: int, layer: Layer) -> list[Block]:
    columns = numbered("centre", layer.axes) + numbered("amplitude", range(len(layer.amplitudes)))
    upper = np.triu_indices(len(layer.axes))
    entries = [f"L {row + 1},{column + 1}" for row, column in zip(*upper, strict=True)]
    return [
        number_block(f"bend {number}", Bend._fields, *(layer.bend or [[]] * len(Bend._fields))),
        number_block(f"nodes {number}", columns, layer.centres, layer.amplitudes.T),
        number_block(f"ellipsoids {number}", entries, layer.factors[:, *upper]),
    ]


def read_surface(blocks: Mapping[str, Block]) -> Surface:
    offsets, scales = _finite(blocks["scaling"]).T.copy()
    trend = _finite(blocks["trend"])
    described = enumerate(blocks["layers"].rows, start=1)
    return Surface(
        input_scaling=Scaling(offsets[:-1], scales[:-1]),
        output_scaling=Scaling(np.array(offsets[-1]), np.array(scales[-1])),
        layers=tuple(_read_layer(blocks, number, row) for number, row in described),
        slopes=trend[:, 1:].copy(),
        intercepts=trend[:, 0].copy(),
        growth=Growth(*_finite(blocks["growth"])[0].tolist()),
    )


def _read_layer(blocks: Mapping[str, Block], number: int, description: list[Cell]) -> Layer:
    basis, kind, *sees = description
    if basis not in BASES or kind not in ("trained", "frozen"):
        raise ValueError(f"layer {number} is of no known kind")
    axes = tuple(axis for axis, is_seen in enumerate(sees) if is_seen)
    nodes, entries = _finite(blocks[f"nodes {number}"]), _finite(blocks[f"ellipsoids {number}"])
    factors = np.zeros((len(entries), len(axes), len(axes)))
    factors[:, *np.triu_indices(len(axes))] = entries
    centres, amplitudes = nodes[:, : len(axes)].copy(), nodes[:, len(axes) :].T.copy()
    bends = _finite(blocks[f"bend {number}"])
    bend = Bend(*bends.T.copy()) if len(bends) else None
    return Layer(str(basis), kind == "trained", axes, centres, factors, amplitudes, bend)


def _finite(block: Block) -> Floats:
    if not np.isfinite(values := block.numbers()).all():
        raise ValueError(f'"{block.title}" lacks a number')
    return values
