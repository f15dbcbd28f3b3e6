"""The floor plan as SVG. A unit is a millimetre of paper, so it prints to scale."""

from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from f3dkit.export.shell import PLAN_AXES
from f3dkit.export.summary import printable
from f3dkit.plan.drawing.marks import DASH_MM, HATCH_MM, UNSEEN_FLOOR, Path, Text, flattened
from f3dkit.plan.drawing.sheet import Sheet, scaled_sheet, titled_sheet
from f3dkit.scene import Scene

_MARGIN_MM = 8
_FACES = "Helvetica, Arial, 'Liberation Sans', 'DejaVu Sans', sans-serif"
_BASELINE = 0.35  # below a text's middle, for a size of 1
_HALO_MM = 0.7  # of paper around letters, so that they read over lines


@dataclass(frozen=True, eq=False)
class InlineSvg:
    """Each of a piece's elements has `data-object`, and each figure `data-length-m` or `data-area-m2`."""

    markup: str
    view_box: list[float]  # x, y, width, height
    T_svg_world: np.ndarray  # (2, 3) from the world's (x, z, 1)


def svg_bytes(scene: Scene, title: str, units: str = "metric") -> bytes:
    root = _drawn(titled_sheet(scene, title, units))[0]
    width_mm, height_mm = root.attrib["viewBox"].split()[2:]
    root.attrib |= {"width": f"{width_mm}mm", "height": f"{height_mm}mm"}
    root.insert(0, heading := Element("title"))
    heading.text = printable(title)
    return tostring(root, "utf-8", xml_declaration=True)


def inline_svg(scene: Scene, units: str = "metric") -> InlineSvg:
    """For a page, which has its own title and scale."""
    sheet = scaled_sheet(scene, units)
    root, T_svg_sheet = _drawn(sheet)
    T_svg_world = np.c_[T_svg_sheet[:, :2] @ sheet.R_sheet_plan @ PLAN_AXES[:, ::2], T_svg_sheet[:, 2]]
    return InlineSvg(tostring(root, "unicode"), list(map(float, root.attrib["viewBox"].split())), T_svg_world)


def _drawn(sheet: Sheet) -> tuple[Element, np.ndarray]:
    """With the (2, 3) map from the sheet's metres."""
    (left_m, bottom_m), (right_m, top_m) = sheet.bounds_m(_MARGIN_MM)
    T_svg_sheet = np.array([(1, 0, -left_m), (0, -1, top_m)]) / sheet.mm
    size = {"width": f"{(right_m - left_m) / sheet.mm:.0f}", "height": f"{(top_m - bottom_m) / sheet.mm:.0f}"}
    root = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox="0 0 {width} {height}".format(**size))
    root.attrib |= {"font-family": _FACES, "stroke-linejoin": "round", "fill-rule": "evenodd"}
    tile = {"width": str(HATCH_MM), "height": str(HATCH_MM), "patternUnits": "userSpaceOnUse"}
    hatch = SubElement(SubElement(root, "defs"), "pattern", tile, id="plan-hatch", patternTransform="rotate(45)")
    SubElement(hatch, "rect", width=str(UNSEEN_FLOOR.pen_mm * 1.5), height=str(HATCH_MM), fill=UNSEEN_FLOOR.colour)
    SubElement(root, "rect", size, fill="white")
    for mark in flattened(sheet.marks):
        element = _path(mark, T_svg_sheet) if isinstance(mark, Path) else _text(mark, T_svg_sheet)
        element.set("class", mark.layer.name)
        if mark.piece is not None:
            element.set("data-object", str(mark.piece))
        element.tail = "\n"
        root.append(element)
    return root, T_svg_sheet


def _path(path: Path, T_svg_sheet: np.ndarray) -> Element:
    layer, lines = path.layer, [line @ T_svg_sheet[:, :2].T + T_svg_sheet[:, 2] for line in path.lines]
    steps = ["M" + " ".join(f"{x:.2f},{y:.2f}" for x, y in line.tolist()) + "Z" * path.is_closed for line in lines]
    fill = {"none": "none", "paper": "white", "ink": layer.colour, "hatch": "url(#plan-hatch)"}[path.fill]
    element = Element("path", {"stroke-width": str(layer.pen_mm)}, d="".join(steps), fill=fill, stroke=layer.colour)
    if layer.is_dashed:
        element.set("stroke-dasharray", "{} {}".format(*DASH_MM))
    return element


def _text(text: Text, T_svg_sheet: np.ndarray) -> Element:
    x, y = T_svg_sheet @ (*text.place_m, 1)
    element = Element("text", x=f"{x:.2f}", y=f"{y + _BASELINE * text.size_mm:.2f}", fill=text.layer.colour)
    element.attrib |= {"font-size": str(text.size_mm), "text-anchor": "middle" if text.is_centred else "start"}
    element.attrib |= {"stroke": "white", "stroke-width": str(_HALO_MM), "paint-order": "stroke"}
    if round(text.angle_deg, 2):
        element.set("transform", f"rotate({-text.angle_deg:.2f} {x:.2f} {y:.2f})")
    figures = {"data-length-m": text.length_m, "data-area-m2": text.area_m2}
    if stated := {name: f"{value:.4f}" for name, value in figures.items() if value is not None}:
        element.text = text.prefix
        SubElement(element, "tspan", stated).text = text.text
    else:
        element.text = text.prefix + text.text
    return element
