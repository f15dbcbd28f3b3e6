"""Sinks and appliances that are built into a counter."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely

from data_tools.synth.choices import Recess
from f3dkit.scene.settling.leeway import bring
from f3dkit.scene.settling.piece import BACK, BASE, FRONT, TOP, Piece, X, Y, Z

_REACH_M = 0.15  # outside a counter's footprint, of the centre of a sink that is set into it
_RISE_M = (-0.2, 0.3)  # the least and the most that a sink's rim is raised, to reach the worktop
_PROUD_M = 0.01  # of a rim above the worktop, and of an appliance before the doors
_RIM_SHARE = 0.6  # of a sink's widest layer; what is narrower and above that is its tap
_RIM_WIDTH_M = 0.02  # that lies on the worktop
_BORDER_M = 0.03  # of worktop around a sink
_WORKTOP_M = 0.04  # its thickness, over an appliance
_MAX_TRIM_M = 0.2  # an appliance that is this much higher than that is not under a worktop
_LEAST_UNIT_M = 0.2  # a narrower end of a counter, beyond an appliance, is none


def find_counter(piece: Piece, others: Sequence[Piece]) -> Piece | None:
    """The nearest one that it is built into, if any."""
    is_sink = piece.built_in == "top"
    counters = [
        other
        for other in others
        if piece.built_in
        and other.category in ("counter", "cabinet")
        and other.rests_on == "floor"
        and (_could_hold_sink if is_sink else _could_hold_appliance)(other, piece)
    ]
    return min(counters, key=lambda own: shapely.distance(own.footprint, piece.footprint.centroid), default=None)


def seat(piece: Piece, counter: Piece) -> None:
    """A sink's rim comes to the worktop, and an appliance to the fronts."""
    piece.turn_to(counter.yaw)
    piece.set_into, piece.is_square = counter, True
    (_seat_sink if piece.built_in == "top" else _seat_appliance)(piece, counter)


def make_room(counter: Piece, insets: Sequence[Piece]) -> None:
    """By recesses in its design, or else by holes in its grid."""
    recesses = tuple(_recess(counter, piece) for piece in insets if piece.faces_m[BASE] < counter.faces_m[TOP] - 1e-6)
    if counter.design:
        counter.design = replace(counter.design, recesses=recesses)
        counter.rebuild()
    elif not counter.library_model:
        grid, side = counter.grid.copy(), len(counter.grid)
        for low, high in (np.reshape(recesses, (-1, 2, 3)) + 0.5) * side:
            grid[*map(slice, low.round().astype(int), high.round().astype(int), strict=True)] = False
        if grid.any():
            counter.set_grid(grid)
            counter.has_holes = True


def _could_hold_sink(counter: Piece, sink: Piece) -> bool:
    is_near = shapely.distance(counter.footprint, sink.footprint.centroid) < _REACH_M
    is_roomy = (counter.size_m[::2] > np.maximum(sink.size_m[::2].min() / 2, 4 * _BORDER_M)).all()
    return bool(is_near and is_roomy and _RISE_M[0] < counter.faces_m[TOP] - _rim_m(sink) < _RISE_M[1])


def _could_hold_appliance(counter: Piece, appliance: Piece) -> bool:
    """One that is at the counter's end is its neighbour in a run."""
    bounds_m = appliance.bounds_along(counter)
    margins_m = (bounds_m[:, X] - counter.faces_m[:, X]) * (1, -1)
    is_within = margins_m.min() > -appliance.size_m[X] / 2 and margins_m.max() > _LEAST_UNIT_M
    is_level = abs(bounds_m[FRONT] - counter.faces_m[FRONT]) < counter.size_m[Z] / 2
    return bool(is_within and is_level and abs(appliance.misturn(counter.yaw)) < np.pi / 4)


def _rim_m(sink: Piece) -> float:
    """The height that belongs at the worktop. A vessel stands on it."""
    if sink.design and sink.design.kind == "vessel":
        return float(sink.faces_m[BASE]) + _PROUD_M
    spans = sink.grid.any(2).sum(0) * sink.grid.any(0).sum(1)  # of each layer, its width times its depth
    rim_share = (np.flatnonzero(spans >= _RIM_SHARE * spans.max())[-1] + 1) / len(spans)
    return float(sink.faces_m[BASE] + rim_share * sink.size_m[Y])


def _seat_sink(sink: Piece, counter: Piece) -> None:
    sink.held[:], wanted_m = False, counter.faces_m[TOP] + _PROUD_M
    if not sink.is_placed:
        bring(sink, BASE, sink.faces_m[BASE] + wanted_m - _rim_m(sink))
    size_m = np.minimum(sink.size_m, counter.size_m - (2 * _BORDER_M, -np.inf, 2 * _BORDER_M))
    play_m = (counter.size_m - size_m) / 2 - _BORDER_M
    centre_m = counter.faces_m.mean(0) + (sink.faces_m - counter.faces_m).mean(0).clip(-play_m, play_m)
    sink.faces_m = centre_m + np.outer((-0.5, 0.5), size_m)
    sink.rebuild()
    sink.faces_m[:, Y] += wanted_m - _rim_m(sink)
    sink.faces_m[BASE] = max(sink.faces_m[BASE], counter.faces_m[BASE] + _BORDER_M)
    sink.rests_on, sink.held[:, Y:] = counter, True


def _seat_appliance(appliance: Piece, counter: Piece) -> None:
    appliance.faces_m[:, Z] += counter.faces_m[FRONT] + _PROUD_M - appliance.faces_m[FRONT]
    appliance.faces_m[BACK] = max(appliance.faces_m[BACK], counter.faces_m[BACK])
    underside_m = counter.faces_m[TOP] - _WORKTOP_M
    if appliance.category == "stove":
        appliance.faces_m[TOP] = max(appliance.faces_m[TOP], counter.faces_m[TOP])
    elif 0 < appliance.faces_m[TOP] - underside_m < _MAX_TRIM_M:
        appliance.faces_m[TOP] = underside_m
    appliance.held[:, Z] = True


def _recess(counter: Piece, piece: Piece) -> Recess:
    faces_m = piece.faces_m.copy()
    if piece.built_in == "top":
        faces_m[:, ::2] += np.outer((1, -1), np.minimum(_RIM_WIDTH_M, piece.size_m[::2] / 4))
    low, high = ((faces_m - counter.faces_m.mean(0)) / counter.size_m).clip(-0.5, 0.5).round(5).tolist()
    return tuple(low), tuple(high)
