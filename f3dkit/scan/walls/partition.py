"""Lines cut the plan into cells. An integer program chooses those that are the room.

It gains each cell's evidence of being inside, and pays for each metre of wall and for each corner.
"""

from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise

import numpy as np
import shapely
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

_CORNER_COST, _SLANTED_CORNER_COST = 0.05, 0.12  # in square metres of sure evidence
_MARGIN_M = 1
_NODE_LIMIT = 200  # of the search, which as a rule ends at its first


def chosen_floor(
    lines: np.ndarray, places_m: np.ndarray, gains_m2: np.ndarray, wall_costs: Callable[[np.ndarray], np.ndarray]
) -> shapely.Geometry:
    """`lines` is (L, 2) angles and offsets, with the main angle first. The evidence lies at (N, 2) places.

    `wall_costs` prices (E, 2, 2) segments.
    """
    normals = np.c_[np.cos(lines[:, 0]), np.sin(lines[:, 0])]
    cells, is_outer = _cells(normals, lines[:, 1], places_m)
    sides = shapely.get_coordinates(shapely.centroid(cells)) @ normals.T > lines[:, 1]
    codes, place_codes = (own @ (1 << np.arange(len(lines))) for own in (sides, places_m @ normals.T > lines[:, 1]))
    order = np.argsort(codes)
    owners = order[np.searchsorted(codes[order], place_codes).clip(max=len(cells) - 1)]
    gains = np.bincount(owners, gains_m2 * (codes[owners] == place_codes), len(cells))

    edges, corners = defaultdict(list), defaultdict(list)
    for index, cell in enumerate(cells):
        for start, end in pairwise(map(tuple, shapely.get_coordinates(cell))):
            edges[min(start, end), max(start, end)].append(index)
            corners[start].append(index)
    walls = {ends: pair for ends, pair in edges.items() if len(pair) == 2}
    crossings = [around for around in corners.values() if len(around) == 4]
    is_slanted = np.abs(np.sin(2 * (lines[:, 0] - lines[0, 0]))) > 1e-6
    corner_costs = [
        _SLANTED_CORNER_COST if (sides[around].any(0) & ~sides[around].all(0) & is_slanted).any() else _CORNER_COST
        for around in crossings
    ]
    # Neighbours lie on opposite sides of just one line, so their signs alternate. Two cells then add up to zero
    # unless a wall parts them, and so do the four round a crossing unless it is a corner.
    groups, signs = [*walls.values(), *crossings], 1 - 2 * (sides.sum(1) % 2)
    rows, members = np.repeat(np.arange(len(groups)), list(map(len, groups))), np.concatenate(groups)
    sums = sparse.csr_array((signs[members], (rows, members)), (len(groups), len(cells)))
    slack = sparse.eye_array(len(groups))
    result = milp(
        np.r_[-gains, wall_costs(np.array(list(walls))), corner_costs],
        integrality=np.r_[np.ones(len(cells)), np.zeros(len(groups))],
        bounds=Bounds(0, np.r_[~is_outer, np.full(len(groups), 2)]),
        constraints=LinearConstraint(sparse.block_array([[sums, slack], [-sums, slack]]), lb=0),
        options={"node_limit": _NODE_LIMIT, "mip_rel_gap": 1e-3},
    )
    return shapely.union_all(cells[result.x[: len(cells)] > 0.5])


def _cells(normals: np.ndarray, offsets_m: np.ndarray, places_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Polygons, and which of them reach the frame around everything."""
    frame = shapely.box(*places_m.min(0) - _MARGIN_M, *places_m.max(0) + _MARGIN_M)
    along, reach_m = normals[:, ::-1] * (-1, 1), 2 * np.abs(frame.bounds).sum()
    segments = shapely.linestrings((normals * offsets_m[:, None])[:, None] + [[-reach_m], [reach_m]] * along[:, None])
    cells = shapely.get_parts(shapely.polygonize([shapely.union_all([frame.exterior, *segments])]))
    cells = cells[shapely.contains(frame, shapely.centroid(cells))]
    return cells, shapely.dwithin(cells, frame.exterior, 1e-6)
