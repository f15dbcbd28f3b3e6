"""The floor plan as DXF, at full size: in metres, or under imperial units in inches."""

import io
import re

import ezdxf
import numpy as np
from ezdxf import zoom
from ezdxf.document import Drawing
from ezdxf.enums import TextEntityAlignment
from ezdxf.layouts import BaseLayout
from PIL import ImageColor

from f3dkit.plan.drawing.building import WALL_M
from f3dkit.plan.drawing.dimensions import FIGURE_GAP_MM, OVERSHOOT_MM, TICK_MM
from f3dkit.plan.drawing.marks import COVERED_FLOOR, DASH_MM, HATCH_MM, TEXT_MM, Dimension, Layer, Path, Symbol, Text
from f3dkit.plan.drawing.sheet import Sheet, titled_sheet
from f3dkit.plan.units import INCH_M
from f3dkit.scene import Scene

_STYLE = "PLAN"  # of text and of dimensions
_CAP_HEIGHT = 0.72  # DXF sizes text by its capitals
_DECIMAL, _ARCHITECTURAL = 2, 4  # DXF's codes for how lengths are written
_INK = 7  # the colour that is black on paper and white on a dark screen
_MAX_INK_TINT = 40  # between a colour's channels, for it to count as a grey
_MAX_INK_LEVEL = 128  # of each channel, for a grey to be drawn in ink


def dxf_bytes(scene: Scene, title: str, units: str = "metric") -> bytes:
    document = _Writer(titled_sheet(scene, title, units), units == "metric").document()
    document.write(text := io.StringIO())
    return document.encode(text.getvalue())


class _Writer:
    def __init__(self, sheet: Sheet, is_metric: bool) -> None:
        self._sheet, self._is_metric = sheet, is_metric
        self._per_m = 1 if is_metric else 1 / INCH_M  # drawing units in a metre of the room
        self._mm = sheet.mm * self._per_m  # and in a millimetre of paper
        self._file = ezdxf.new("R2013", units=ezdxf.units.M if is_metric else ezdxf.units.IN)

    def document(self) -> Drawing:
        self._add_styles()
        model = self._file.modelspace()
        for mark in self._sheet.marks:
            match mark:
                case Path():
                    self._add_path(model, mark, y_sign=1)
                case Text():
                    self._add_text(model, mark)
                case Symbol():
                    self._add_symbol(model, mark)
                case Dimension():
                    self._add_dimension(model, mark)
        low, high = (self._sheet.bounds_m(5) * self._per_m).tolist()
        model.reset_extents((*low, 0), (*high, 0))
        zoom.window(model, low, high)
        return self._file

    def _add_styles(self) -> None:
        on, off = np.multiply(DASH_MM, self._mm).tolist()
        self._file.header["$LUNITS"] = notation = _DECIMAL if self._is_metric else _ARCHITECTURAL
        self._file.linetypes.add("DASHED", [on + off, on, -off])
        self._file.styles.add(_STYLE, font="arial.ttf")
        sizes_mm = {"dimtxt": TEXT_MM * _CAP_HEIGHT, "dimtsz": TICK_MM, "dimexe": OVERSHOOT_MM, "dimdle": 0}
        sizes_mm |= {"dimgap": FIGURE_GAP_MM, "dimexo": 1 + WALL_M / self._sheet.mm}
        style = {name: size_mm * self._mm for name, size_mm in sizes_mm.items()}
        figures = {"dimdec": 2, "dimzin": 0, "dimpost": "<> m"} if self._is_metric else {"dimdec": 0, "dimzin": 3}
        settings = {"dimtxsty": _STYLE, "dimtad": 1, "dimlunit": notation, "dimdsep": ord("."), "dimtih": 0}
        settings |= dict.fromkeys(("dimclrd", "dimclre", "dimclrt"), ezdxf.const.BYLAYER)
        self._file.dimstyles.add(_STYLE, dxfattribs=style | figures | settings)

    def _on(self, layer: Layer) -> dict[str, str]:
        """An entity's attributes, for a layer that is added at its first use."""
        if layer.name not in self._file.layers:
            linetype, weight = "DASHED" if layer.is_dashed else "Continuous", round(100 * layer.pen_mm)
            added = self._file.layers.add(layer.name, color=_INK, linetype=linetype, lineweight=weight)
            if layer is COVERED_FLOOR:
                added.off()  # since blocks are transparent
            red, green, blue = rgb = ImageColor.getrgb(layer.colour)[:3]
            if np.ptp(rgb) > _MAX_INK_TINT or max(rgb) > _MAX_INK_LEVEL:
                added.rgb = red, green, blue
        return {"layer": layer.name}

    def _add_path(self, layout: BaseLayout, path: Path, y_sign: int) -> None:
        lines = [(line * (1, y_sign) * self._per_m).round(6).tolist() for line in path.lines]
        if path.fill in ("ink", "hatch"):
            hatch = layout.add_hatch(ezdxf.const.BYLAYER, self._on(path.layer))
            if path.fill == "hatch":
                step = HATCH_MM * self._mm / np.sqrt(2)
                definition = [[45, (0, 0), (-step, step), []]]
                hatch.set_pattern_fill("UNSEEN", ezdxf.const.BYLAYER, style=0, pattern_type=2, definition=definition)
            hatch.dxf.hatch_style = ezdxf.const.HATCH_STYLE_NESTED
            for line in lines:
                hatch.paths.add_polyline_path(line)
        for line in lines:
            layout.add_lwpolyline(line, "xy", close=path.is_closed, dxfattribs=self._on(path.layer))

    def _add_text(self, layout: BaseLayout, text: Text) -> None:
        height, attributes = text.size_mm * _CAP_HEIGHT * self._mm, self._on(text.layer) | {"style": _STYLE}
        added = layout.add_text(_literal(text.text), height=height, rotation=text.angle_deg, dxfattribs=attributes)
        alignment = TextEntityAlignment.MIDDLE_CENTER if text.is_centred else TextEntityAlignment.MIDDLE_LEFT
        added.set_placement((text.place_m * self._per_m).tolist(), align=alignment)

    def _add_symbol(self, layout: BaseLayout, symbol: Symbol) -> None:
        """A block's front is toward its −y. Its name ends in the piece's number, so no two are the same."""
        block = self._file.blocks.new(re.sub(r"[^\w-]", "_", symbol.name)[-60:])
        for path in symbol.paths:
            self._add_path(block, path, y_sign=-1)
        attributes = self._on(symbol.paths[0].layer) | {"rotation": np.degrees(np.arctan2(*symbol.axes[0, ::-1]))}
        layout.add_blockref(block.name, (symbol.origin_m * self._per_m).tolist(), attributes)

    def _add_dimension(self, layout: BaseLayout, dimension: Dimension) -> None:
        """It is drawn with our own figure, since ezdxf can't write feet and inches, and then measures for itself."""
        figure, (start, end) = dimension.figure, (dimension.ends_m * self._per_m).tolist()
        offset = dimension.offset_m * self._per_m
        if np.subtract(end, start) @ (np.cos(turn := np.radians(figure.angle_deg)), np.sin(turn)) < 0:
            start, end, offset = end, start, -offset  # so that the figure is upright
        text, attributes = figure.prefix + figure.text, self._on(figure.layer)
        added = layout.add_aligned_dim(start, end, offset, text=text, dimstyle=_STYLE, dxfattribs=attributes)
        added.render()
        added.dimension.dxf.text = figure.prefix + "<>"


def _literal(text: str) -> str:
    """Without what a TEXT entity would take for a code, such as %%c, ^J or \\U+00B0."""
    text = text.replace("%", "%%%") if "%%" in text else text
    return re.sub(r"\\(?=[UM]\+)", r"\\U+005C", text.replace("^", "^ "))
