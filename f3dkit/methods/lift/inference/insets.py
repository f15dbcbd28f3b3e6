"""Things that are built into a counter, and that its solid box would hide."""

import numpy as np
import shapely

from data_tools.taxonomy import TAXONOMY
from f3dkit.methods.lift.inference.boxes import HIGH, LOW, UprightBoxes, Y, Z, axes_of
from f3dkit.scene import OCCUPIED

_REACH_M = 0.15  # outside a counter's footprint, of the centre of a thing that is built into it
_PROUD_M = 0.02  # of a rim above the worktop, and of an appliance before the doors
_RIM_SHARE = 0.6  # of a sink's widest layer; what is narrower and above that is its tap
_MAX_LIFT_M = 0.3
_RIM_WIDTH_M = 0.03


def build_in(boxes: UprightBoxes, names: list[str], grids: np.ndarray, is_sure: np.ndarray) -> None:
    """Changes `boxes`, and the grids of counters that hold a sink, in place."""
    hosts = np.flatnonzero(np.isin(names, ("counter", "cabinet")) & is_sure)
    for row, name in enumerate(names):
        if name in TAXONOMY and TAXONOMY[name].built_in and is_sure[row]:
            for host in _hosts_around(boxes, row, hosts)[:1]:
                if TAXONOMY[name].built_in == "top":
                    _sink_into(boxes, row, host, grids)
                else:
                    _bring_to_front(boxes, row, host)


def _hosts_around(boxes: UprightBoxes, row: int, hosts: np.ndarray) -> np.ndarray:
    """Nearest first."""
    gaps_m = shapely.distance(boxes.footprints()[hosts], shapely.Point(boxes.centre_m[row, ::2]))
    shared_height_m = (boxes.size_m[hosts, Y] + boxes.size_m[row, Y]) / 2
    is_level = np.abs(boxes.centre_m[hosts, Y] - boxes.centre_m[row, Y]) < shared_height_m + _REACH_M
    order = np.argsort(gaps_m, kind="stable")
    return hosts[order[(is_level & (gaps_m < _REACH_M))[order]]]


def _sink_into(boxes: UprightBoxes, row: int, host: int, grids: np.ndarray) -> None:
    """Its rim comes to the worktop, along its line of sight as far as the counter reaches."""
    layer_cells = (grids[row] > OCCUPIED).sum((0, 2))
    rim_share = (np.flatnonzero(layer_cells >= _RIM_SHARE * layer_cells.max())[-1] + 1) / len(layer_cells)
    rim_m = boxes.faces_m(row)[LOW, Y] + rim_share * boxes.size_m[row, Y]
    wanted_m = boxes.faces_m(host)[HIGH, Y] + _PROUD_M
    if not -_MAX_LIFT_M / 2 < wanted_m - rim_m < _MAX_LIFT_M:
        return
    axes, zoom = axes_of(boxes.front_heading[host]), wanted_m / rim_m if max(rim_m, wanted_m) < 0 else 1
    half_m = np.abs(axes @ axes_of(boxes.front_heading[row]).T) @ boxes.size_m[row] / 2
    play_m = (boxes.size_m[host] / 2 - half_m).clip(min=0)
    offset_m = (axes @ (boxes.centre_m[row] * zoom - boxes.centre_m[host])).clip(-play_m, play_m)
    boxes.centre_m[row, ::2] = (boxes.centre_m[host] + offset_m @ axes)[::2]
    boxes.centre_m[row, Y] += wanted_m - rim_m

    hole_m = axes @ (boxes.centre_m[row] - boxes.centre_m[host]) + np.outer((-1, 1), half_m - _RIM_WIDTH_M)
    side = len(grids[host])
    low, high = ((hole_m / boxes.size_m[host] + 0.5) * side).clip(1, side - 1)  # the counter keeps its sides
    (left, bottom, back), (right, _, front) = np.ceil(low).astype(int), high.astype(int)
    grids[host, left:right, bottom:, back:front] = 0


def _bring_to_front(boxes: UprightBoxes, row: int, host: int) -> None:
    if np.cos(boxes.front_heading[row] - boxes.front_heading[host]) > 0.999:
        faces_m = boxes.faces_m(row)
        faces_m[HIGH, Z] = max(faces_m[HIGH, Z], boxes.faces_m(host)[HIGH, Z] + _PROUD_M)
        boxes.set_faces(row, faces_m)
