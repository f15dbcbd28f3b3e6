"""What the reader of each format returns."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from data_tools.meshes import Material, Mesh

# A small file can instance its way to any size.
MAX_TRIANGLES = 20_000_000
MAX_INSTANCES = 200_000


@dataclass(frozen=True, eq=False)
class Contents:
    parts: list[Mesh]  # a corner that the file lacks is NaN
    states_units: bool = False  # other than metres, which is what exporters write when they don't know
    stated_up: str = "+y"  # the parts have been turned from it to +y
    material_names: tuple[str, ...] = ()  # in the order that the file defines them, used or not
    credit: str = ""


def rgb(values: Iterable[float]) -> tuple[float, float, float]:
    red, green, blue = np.nan_to_num(np.fromiter(values, float)[:3]).clip(0, 1).tolist()
    return red, green, blue


def plain_material(vertex_colours: np.ndarray | None, name: str = "") -> Material:
    """For a part that has none: the mean of its vertices' sRGB colours, or else a finish of ours."""
    known = np.zeros((0, 3)) if vertex_colours is None else vertex_colours[np.isfinite(vertex_colours).all(1)]
    return Material(None, rgb(known.mean(0)), name=name) if len(known) else Material("hard", name=name)


def within_limits(parts: Iterable[Mesh]) -> list[Mesh]:
    kept, triangles = [], 0
    for part in parts:
        kept.append(part)
        if (triangles := triangles + len(part.faces)) > MAX_TRIANGLES or len(kept) > MAX_INSTANCES:
            raise ValueError(f"it has more than the limit of {MAX_TRIANGLES:,} triangles or {MAX_INSTANCES:,} parts")
    return kept


def scene_graph[Node](
    roots: Iterable[Node], children_of: Callable[[Node], Iterable[Node]], T_parent_node: Callable[[Node], np.ndarray]
) -> Iterator[tuple[Node, np.ndarray]]:
    """Every instance of every node, in the file's order, with its transform to the scene."""
    waiting = [(root, np.eye(4), frozenset[Node]()) for root in roots][::-1]
    for _ in range(MAX_INSTANCES):
        if not waiting:
            return
        node, T_scene_parent, ancestors = waiting.pop()
        if node in ancestors:
            raise ValueError("one of its nodes contains itself")
        yield node, (T_scene_node := T_scene_parent @ T_parent_node(node))
        line = ancestors | {node}
        waiting += [(child, T_scene_node, line) for child in children_of(node)][::-1]
    raise ValueError(f"it has more than the limit of {MAX_INSTANCES:,} nodes")
