"""What stands under the plan: its title, scale bar, key and notes."""

import textwrap
from collections.abc import Sequence

import numpy as np

from f3dkit.export.summary import printable
from f3dkit.plan.drawing.cameras import camera_path
from f3dkit.plan.drawing.marks import (
    OVERHEAD,
    TEXT_MM,
    TITLE_BLOCK,
    UNSEEN_FLOOR,
    UNSEEN_WALLS,
    Mark,
    Path,
    Text,
    text_width_mm,
)
from f3dkit.plan.floor_plan import FloorPlan
from f3dkit.plan.free_space import floor_areas
from f3dkit.plan.shapes import rectangle
from f3dkit.plan.units import FOOT_M, area_text, length_text

_TITLE_MM, _NOTE_MM = 4.5, 2.3
_LINE_SPACING = 1.55
_MEAN_LETTER = 0.56  # its width, for a text size of 1
_BAR_MM, _BAR_HEIGHT_MM = 50, 1.2  # the most that it spans
_SWATCH_MM = (7, 2.4)
_MAX_TITLE = 120  # characters


def scale_bar(corner_m: np.ndarray, mm: float, units: str) -> list[Mark]:
    """Four or five blocks to a round length, under and to the right of the corner."""
    unit_m, unit = (1, "m") if units == "metric" else (FOOT_M, "ft")
    most = _BAR_MM * mm / unit_m
    power = 10 ** np.floor(np.log10(most))
    leading = max(digit for digit in (1, 2, 5) if digit * power <= most * (1 + 1e-9))
    stops_m = np.linspace(0, leading * power * unit_m, 5 if leading == 2 else 6)
    top_m = -(TEXT_MM + 1) * mm
    marks: list[Mark] = [
        Path(
            TITLE_BLOCK,
            [corner_m + rectangle(start_m, top_m, start_m + stops_m[1], top_m - _BAR_HEIGHT_MM * mm)],
            is_closed=True,
            fill="paper" if number % 2 else "ink",
        )
        for number, start_m in enumerate(stops_m[:-1])
    ]
    for text, along_m in (("0", 0), (f"{leading * power:g} {unit}", stops_m[-1])):
        marks.append(Text(TITLE_BLOCK, text, corner_m + np.array([along_m, -TEXT_MM / 2 * mm])))
    return marks


def key(plan: FloorPlan, corner_m: np.ndarray, mm: float, is_brief: bool = False) -> list[Mark]:
    """One row, under and to the right of the corner."""
    swatch = rectangle(0, 0, *_SWATCH_MM) * (mm, -mm)
    entries = [("Floor not seen", Path(UNSEEN_FLOOR, [swatch], is_closed=True, fill="hatch"))]
    if not is_brief:
        entries += [("Wall not seen", Path(UNSEEN_WALLS, [swatch], is_closed=True, fill="paper"))] * bool(plan.walls)
        entries += [("Overhead", Path(OVERHEAD, [swatch[:2] + swatch[3] / 2]))]
    entries += [
        ("Camera", camera_path(swatch.mean(0) - (1.5 * mm, 0), np.array([1.0, 0]) * (not plan.is_panorama), mm))
    ]
    marks: list[Mark] = []
    for words, path in entries:
        place_m = corner_m + mm * np.array([_SWATCH_MM[0] + 1.5, -_SWATCH_MM[1] / 2])
        marks.append(Path(path.layer, [corner_m + line for line in path.lines], path.is_closed, path.fill))
        marks.append(Text(TITLE_BLOCK, words, place_m, is_centred=False))
        corner_m = corner_m + mm * np.array([_SWATCH_MM[0] + text_width_mm(words) + 5, 0])
    return marks


def title_block(
    plan: FloorPlan, title: str, warnings: Sequence[str], corner_m: np.ndarray, width_m: float, mm: float, units: str
) -> list[Mark]:
    """Under a rule that runs right from the corner."""
    marks: list[Mark] = [Path(TITLE_BLOCK, [corner_m + np.array([(0, 0), (width_m, 0)])])]
    place_m = corner_m - (0, mm)

    def write(text: str, size_mm: float) -> None:
        nonlocal place_m
        text = printable(text)
        letter_mm = max(_MEAN_LETTER * size_mm, 1.1 * text_width_mm(text, size_mm) / max(1, len(text)))
        for line in textwrap.wrap(text, int(width_m / mm / letter_mm)):
            half_line_m = (0, _LINE_SPACING * size_mm * mm / 2)
            marks.append(Text(TITLE_BLOCK, line, place_m - half_line_m, size_mm, is_centred=False))
            place_m = place_m - half_line_m - half_line_m

    write(title[:_MAX_TITLE], _TITLE_MM)
    write(_figures(plan, mm, units), TEXT_MM)
    marks += scale_bar(place_m + np.array([1, -2]) * mm, mm, units) + key(plan, place_m - (0, 10 * mm), mm)
    place_m = place_m - (0, 14.5 * mm)
    for note in (_caveat(plan), *(f"Warning: {warning}" for warning in warnings)):
        write(note, _NOTE_MM)
    return marks


def _figures(plan: FloorPlan, mm: float, units: str) -> str:
    areas = floor_areas(plan)
    figures = [f"Scale 1:{1000 * mm:.0f}"]
    if areas.room_m2 is not None:
        figures.append(f"Room {area_text(areas.room_m2, units)}")
    figures.append(f"Free floor seen {area_text(areas.free_m2, units)}")
    if plan.height_m is not None:
        figures.append(f"Ceiling {length_text(plan.height_m, units)}")
    return " · ".join(figures)


def _caveat(plan: FloorPlan) -> str:
    sentences = ["Estimated from photos, not surveyed."]
    if plan.uncertainty:
        least, most = plan.uncertainty.scaled(1)
        sentences.append(f"The scale alone may make every length {1 - least:.0%} less or {most - 1:.0%} more.")
    if plan.walls:
        sentences.append("Wall thickness and the way that doors open are assumed.")
    return " ".join(sentences)
