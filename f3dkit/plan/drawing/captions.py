"""What the labels say, and where each would like to be."""

from collections.abc import Sequence

import numpy as np
import shapely

from f3dkit.export.summary import printable
from f3dkit.plan.drawing.marks import CAMERAS, LABELS, Text
from f3dkit.plan.pieces import CUT_HEIGHT_M, Piece, stacked
from f3dkit.plan.shapes import polygons_of
from f3dkit.plan.units import area_text

_AREA_MM = 3.6
_CAMERA_MM = 3  # about the radius of its symbol
_MAX_LETTERS = 24

type Label = tuple[Text, shapely.Geometry]  # and the thing that it names


def piece_labels(pieces: Sequence[Piece], is_brief: bool) -> list[Label]:
    """Each points at the part of its piece that nothing covers. The smallest parts choose their places first."""
    order, footprints = stacked(pieces), np.array([piece.footprint for piece in pieces], object)
    labels = []
    for level, index in enumerate(order):
        above = footprints[[other for other in order[level + 1 :] if pieces[other].bottom_m < CUT_HEIGHT_M]]
        bare = footprints[index].difference(shapely.union_all(above[shapely.intersects(above, footprints[index])]))
        part = max(polygons_of(bare), key=lambda own: own.area, default=footprints[index])
        middle = part.centroid if part.contains(part.centroid) else shapely.maximum_inscribed_circle(part)
        category, number = pieces[index].category, str(index + 1)
        text = number if is_brief else f"{_shortened(category)}-{number}"
        labels.append((Text(LABELS, text, shapely.get_coordinates(middle)[0], piece=index), part))
    return sorted(labels, key=lambda label: label[1].area)


def area_label(floor: shapely.Geometry, bare: shapely.Geometry, units: str) -> Label:
    """In the middle of the largest stretch of bare floor."""
    largest = max(polygons_of(bare) or polygons_of(floor), key=lambda part: part.area)
    middle_m = shapely.get_coordinates(shapely.maximum_inscribed_circle(largest))[0]
    return Text(LABELS, area_text(floor.area, units), middle_m, _AREA_MM, area_m2=floor.area), floor


def camera_label(name: str, place_m: np.ndarray, mm: float) -> Label:
    return Text(CAMERAS, _shortened(name), place_m), shapely.Point(place_m).buffer(_CAMERA_MM * mm)


def _shortened(name: str) -> str:
    name = printable(" ".join(name.split()))
    return name if len(name) <= _MAX_LETTERS else name[: _MAX_LETTERS - 1] + "…"
