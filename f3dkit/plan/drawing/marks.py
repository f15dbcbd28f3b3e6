"""What a drawing is made of. Places are metres of the room, with y up the sheet; sizes are millimetres of paper."""

import unicodedata
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

import numpy as np

from f3dkit.export.drawing import font
from f3dkit.plan.shapes import centred_rectangle, directions

TEXT_MM = 2.6
DASH_MM = (1.4, 0.9)  # on, off
HATCH_MM = 1.8  # between its lines
_MEASURING_PX = 64

type Fill = Literal["none", "paper", "ink", "hatch"]


@dataclass(frozen=True)
class Layer:
    name: str  # after the AIA's layer guidelines
    colour: str
    pen_mm: float
    is_dashed: bool = False


UNSEEN_FLOOR = Layer("A-FLOR-UNSEEN", "#c3c7cc", 0.13)
COVERED_FLOOR = replace(UNSEEN_FLOOR, name="A-FLOR-UNSEEN-COVERED")  # shows when furniture is moved or hidden
WALLS = Layer("A-WALL", "#23272b", 0.35)
UNSEEN_WALLS = Layer("A-WALL-UNSEEN", "#5f666d", 0.25, is_dashed=True)
DOORS = Layer("A-DOOR", "#23272b", 0.18)
WINDOWS = Layer("A-GLAZ", "#23272b", 0.18)
RUGS = Layer("I-FURN-RUGS", "#8a9097", 0.13)
FURNITURE = Layer("I-FURN", "#3d4349", 0.18)
OVERHEAD = Layer("I-FURN-OVHD", "#5f666d", 0.18, is_dashed=True)
CAMERAS = Layer("A-ANNO-CAMR", "#b3401f", 0.18)
DIMENSIONS = Layer("A-ANNO-DIMS", "#1f4f8a", 0.13)
LABELS = Layer("A-ANNO-TEXT", "#23272b", 0.13)
TITLE_BLOCK = Layer("A-ANNO-TTLB", "#23272b", 0.18)


@dataclass(frozen=True, eq=False)
class Path:
    layer: Layer
    lines: list[np.ndarray]  # each (N, 2); closed ones are filled together, by the even-odd rule
    is_closed: bool = False
    fill: Fill = "none"
    piece: int | None = None  # the index of the one that it belongs to


@dataclass(frozen=True, eq=False)
class Text:
    layer: Layer
    text: str
    place_m: np.ndarray  # of its middle, or of its left end's
    size_mm: float = TEXT_MM
    angle_deg: float = 0  # anticlockwise
    is_centred: bool = True
    piece: int | None = None
    prefix: str = ""
    length_m: float | None = None  # what `text` states, if it is one figure
    area_m2: float | None = None

    def corners_m(self, mm: float) -> np.ndarray:
        """(4, 2) around it, where a millimetre of paper is `mm` metres."""
        width_mm = text_width_mm(self.prefix + self.text, self.size_mm)
        corners_mm = centred_rectangle(width_mm, self.size_mm) + np.array([0 if self.is_centred else width_mm / 2, 0])
        return self.place_m + mm * corners_mm @ directions(np.radians([self.angle_deg, self.angle_deg + 90]))


@dataclass(frozen=True, eq=False)
class Symbol:
    """A piece's paths, in a flat frame of its own whose y is a quarter turn clockwise from its x."""

    piece: int
    name: str
    origin_m: np.ndarray
    axes: np.ndarray
    paths: list[Path]

    def placed(self) -> list[Path]:
        return [
            replace(path, lines=[self.origin_m + line @ self.axes for line in path.lines], piece=self.piece)
            for path in self.paths
        ]


@dataclass(frozen=True, eq=False)
class Dimension:
    ends_m: np.ndarray  # (2, 2) what it measures
    offset_m: float  # of its line, to the left of the way from the first end to the second
    lines: Path
    figure: Text


type Mark = Path | Text | Symbol | Dimension


def flattened(marks: list[Mark]) -> list[Path | Text]:
    """For a medium that has neither blocks nor dimensions."""
    flat: list[Path | Text] = []
    for mark in marks:
        match mark:
            case Symbol():
                flat += mark.placed()
            case Dimension():
                flat += [mark.lines, mark.figure]
            case _:
                flat.append(mark)
    return flat


def bounds_m(marks: list[Mark], mm: float) -> np.ndarray:
    """(2, 2) the least and the greatest x, y."""
    lines = [line for own in flattened(marks) for line in (own.lines if isinstance(own, Path) else [own.corners_m(mm)])]
    points = np.concatenate(lines)
    return np.array([points.min(0), points.max(0)])


@lru_cache(maxsize=1024)
def text_width_mm(text: str, size_mm: float = TEXT_MM) -> float:
    """In DejaVu Sans, which is wider than the faces that may stand in for it. It lacks the full-width scripts."""
    narrow = "".join(character for character in text if unicodedata.east_asian_width(character) not in "WF")
    return size_mm * (font(_MEASURING_PX).getlength(narrow) / _MEASURING_PX + len(text) - len(narrow))
