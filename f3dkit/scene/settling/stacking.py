"""Standing one piece on another: on its top, or on any of its shelves."""

from collections.abc import Iterator, Sequence

import numpy as np

from data_tools.raycast import RayCaster
from f3dkit.scene.settling.mounts import mount_costs
from f3dkit.scene.settling.piece import BASE, HIGH, LOW, Piece, Y
from f3dkit.scene.settling.resting import Rest, hold

# What things are put on, with the cost of an unusual place.
_CARRIERS = dict.fromkeys(("table", "desk", "nightstand", "dresser", "cabinet", "counter", "bookshelf"), 0.0) | (
    dict.fromkeys(("wardrobe", "refrigerator", "washer", "microwave", "fireplace", "stool", "ottoman", "stove"), 2.0)
)
_MIN_LEVEL_SHARE = 0.15  # of the carrier's footprint
_HEADROOM_SHARE = 0.7  # of the piece's height, that a shelf must have clear
_MAX_GAP_M = 0.8  # between the two footprints


def rests_on_others(piece: Piece, others: Sequence[Piece]) -> Iterator[Rest]:
    """At the right height. Each must still be moved over its carrier."""
    if (mount_cost := mount_costs(piece).get("surface")) is None:
        return
    for carrier in others:
        if carrier.category not in _CARRIERS:
            continue
        bounds_m = piece.bounds_along(carrier)
        if np.maximum(bounds_m[LOW] - carrier.faces_m[HIGH], carrier.faces_m[LOW] - bounds_m[HIGH]).max() > _MAX_GAP_M:
            continue
        for level_m in _levels_m(carrier, _HEADROOM_SHARE * piece.size_m[Y]):
            trial = piece.copy()
            trial.rests_on = carrier
            yield Rest(trial, "surface", mount_cost + _CARRIERS[carrier.category] + hold(trial, BASE, level_m))


def lower_onto_mesh(piece: Piece) -> None:
    """A surface below a carrier's top lies somewhere within a layer of its cells."""
    carrier = piece.rests_on
    if not isinstance(carrier, Piece) or not carrier.design or carrier.library_model or piece.set_into:
        return
    mesh, cell_m = carrier.design.mesh(carrier.exact_size_m), carrier.size_m[Y] / len(carrier.grid)
    x, _, z = piece.bounds_along(carrier).mean(0) - carrier.faces_m.mean(0)
    start_m = np.array([x, piece.faces_m[BASE] - carrier.faces_m[:, Y].mean() + cell_m, z])
    drop_m = RayCaster(mesh).first_hits(start_m, np.array([(0.0, -1, 0)])).distance[0] - cell_m
    if 1e-4 < drop_m <= cell_m:
        piece.faces_m[:, Y] -= drop_m


def _levels_m(carrier: Piece, headroom_m: float) -> np.ndarray:
    """The heights at which much of it faces up, with room above."""
    side, cell_m = len(carrier.grid), carrier.size_m[Y] / len(carrier.grid)
    columns = carrier.grid[::2, :, ::2]
    filled = columns.cumsum(1, dtype=np.int8)
    above = filled[:, (np.arange(side) + 1 + int(headroom_m / cell_m)).clip(max=side - 1)] - filled
    layers = np.flatnonzero((columns & (above == 0)).mean((0, 2)) >= _MIN_LEVEL_SHARE)
    return carrier.faces_m[BASE] + (layers + 1) * cell_m
