"""The surfaces of a COLLADA geometry. Lines have none, and are passed over."""

from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree.ElementTree import Element

import numpy as np

from data_tools.sources.mesh_files.collada.document import Document, numbers
from data_tools.sources.triangles import ear_clipped, fans, first_alike, polygons, rows_or_nan, strips, triples

_SURFACES = ("triangles", "polylist", "polygons", "tristrips", "trifans")


@dataclass(frozen=True, eq=False)
class Primitive:
    symbol: str  # each instance binds it to a material
    points: np.ndarray  # (C, 3)
    triangles: np.ndarray  # (F, 3)
    uv_sets: dict[str | None, np.ndarray]  # (C, 2)
    colours: np.ndarray | None  # (C, 3)


def read_primitives(document: Document, geometry: Element) -> Iterator[Primitive]:
    if geometry.find("brep") is not None:
        raise ValueError("it has CAD surfaces (brep). Export it as polygons")
    for element in (element for element in geometry.findall("mesh/*") if element.tag in _SURFACES):
        inputs = [(int(entry.get("offset", 0)), entry) for entry in element.findall("input")]
        width = 1 + max((offset for offset, _ in inputs), default=0)
        holed = [[_rows(ring, width) for ring in polygon] for polygon in element.findall("ph")]
        lists = [_rows(entry, width) for entry in element.findall("p")]
        indices = np.concatenate([np.zeros((0, width), int), *lists, *(ring for rings in holed for ring in rings)])
        if not len(indices):
            continue
        columns = dict(_columns(document, inputs, indices))
        if (points := next((values for (name, _), values in columns.items() if name == "POSITION"), None)) is None:
            raise ValueError(f"the geometry {geometry.get('id')} has no positions")
        triangles = _triangles(element, points, np.array(list(map(len, lists)), int), holed)
        uv_sets = {number: values[:, :2] for (name, number), values in columns.items() if name == "TEXCOORD"}
        colours = next((values for (name, _), values in columns.items() if name == "COLOR"), None)
        vertex_of = np.append(first_alike(indices), -1)  # -1 stands for a corner that is lacking
        yield Primitive(element.get("material", ""), points, vertex_of[triangles], uv_sets, colours)


def _rows(element: Element, width: int) -> np.ndarray:
    """A row of indices for each corner."""
    indices = np.nan_to_num(numbers(element), nan=-1).clip(-1, 2**40).astype(int)
    return indices[: len(indices) // width * width].reshape(-1, width)


def _columns(
    document: Document, inputs: list[tuple[int, Element]], indices: np.ndarray
) -> Iterator[tuple[tuple[str, str | None], np.ndarray]]:
    """By semantic and set: (C, 3) values at the corners."""
    for offset, entry in inputs:
        semantic = entry.get("semantic", "")
        if semantic == "VERTEX":
            shared = document.get("vertices", entry.get("source")).findall("input")
            yield from _columns(document, [(offset, own) for own in shared if own.get("semantic") != "VERTEX"], indices)
        elif semantic == "POSITION" or (
            semantic in ("TEXCOORD", "COLOR") and document.find("source", entry.get("source")) is not None
        ):
            values = _source(document, document.get("source", entry.get("source")))
            yield (semantic, entry.get("set")), rows_or_nan(values, indices[:, offset])


def _source(document: Document, source: Element) -> np.ndarray:
    """(N, 3). An accessor may start anywhere in any array, and skips the parameters that have no name."""
    accessor = source.find("technique_common/accessor")
    if accessor is None:
        raise ValueError(f"the source {source.get('id')} has no accessor")
    url = accessor.get("source")
    arrays = (document.find("float_array", url), document.find("int_array", url), source.find("float_array"))
    values = numbers(next((array for array in arrays if array is not None), None))[int(accessor.get("offset", 0)) :]
    parameters = accessor.findall("param")
    stride = max(int(accessor.get("stride", 1)), len(parameters), 1)
    named = [index for index, entry in enumerate(parameters) if entry.get("name")] or list(range(min(stride, 3)))
    starts = np.arange(0, len(values) - named[:3][-1], stride)
    return np.pad(values[starts[:, None] + named[:3]], ((0, 0), (0, 3 - len(named[:3]))))


def _triangles(element: Element, points: np.ndarray, sizes: np.ndarray, holed: list[list[np.ndarray]]) -> np.ndarray:
    if element.tag == "triangles":
        if len(points) // 3 < int(element.get("count", 0)) - 1:  # a last one that is cut short costs only itself
            raise ValueError(f"it has {len(points) // 3} triangles where it states {element.get('count')}")
        return triples(np.arange(len(points)))
    if element.tag in ("tristrips", "trifans"):
        return (strips if element.tag == "tristrips" else fans)(sizes)
    if element.tag == "polylist":
        sizes = np.nan_to_num(numbers(element.find("vcount"))).clip(0, 2**40).astype(int)
        if sizes.sum() != len(points):
            raise ValueError(f"a polylist has {len(points)} corners where its vcount gives {sizes.sum()}")
    found, start = [polygons(points, sizes)], sizes.sum()
    for rings in holed:
        ring_sizes = list(map(len, rings))
        own = points[start : start + sum(ring_sizes)]
        is_sound = np.isfinite(own).all() and ring_sizes[0] > 2
        found.append(start + (ear_clipped(own, ring_sizes) if is_sound else fans(np.array(ring_sizes[:1]))))
        start += len(own)
    return np.concatenate(found)
