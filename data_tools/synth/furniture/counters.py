"""Counters built to measure, around their sinks and appliances. The carcass's face is at z = 0."""

from collections.abc import Iterator
from itertools import compress, groupby, pairwise

import numpy as np

from data_tools.synth.choices import Choices
from data_tools.synth.furniture import bathrooms, cabinetry, kitchens
from data_tools.synth.furniture.blocks import SLIVER_M, Block, joined_to_first, remainder
from data_tools.synth.furniture.cabinetry import DOOR_STYLES, FRONT_M, HANDLE_M, Interval, UnitKind
from data_tools.synth.furniture.casework import BOARD_M
from data_tools.synth.furniture.kind import NO_OR_YES, Kind
from data_tools.synth.furniture.measures import measures
from data_tools.synth.parts import Parts

_PLINTH_M, _TOE_SPACE_M = 0.1, 0.06
_HIGHEST_BAY_M = 0.2  # a recess that starts lower reaches the floor
_LEAST_UNIT_M = 0.2  # what is narrower or lower gets a plain front
_SINK_MARGIN_M = 0.04  # of a sink's unit, on each side
_UNITS: dict[str, UnitKind] = {"top": "drawer_over_doors", "all": "drawers", "none": "doors"}  # by its drawers


def run(p: Parts, rng: Choices) -> None:
    _counter(p, rng, measures(rng, 2.2, 0.91, 0.63), worktop_m=0.035, unit_m=0.75)


def island(p: Parts, rng: Choices) -> None:
    size = measures(rng, 1.7, 0.91, 0.95)
    overhang_m = min(0.3, size[2] / 3) if rng.attribute("overhang", size[2] > 0.85) else 0.03
    _counter(p, rng, size, worktop_m=0.035, unit_m=0.75, back_overhang_m=overhang_m, end_overhang_m=0.02)


def vanity(p: Parts, rng: Choices) -> None:
    _counter(p, rng, measures(rng, 1.0, 0.85, 0.54), worktop_m=0.025, unit_m=0.7, end_overhang_m=0.01)


def _counter(
    p: Parts,
    rng: Choices,
    size: tuple[float, float, float],
    worktop_m: float,
    unit_m: float,
    back_overhang_m: float = 0,
    end_overhang_m: float = 0,
) -> None:
    width, height, depth = size
    whole = ((-width / 2, width / 2), (0, height), (FRONT_M + HANDLE_M - depth, FRONT_M + HANDLE_M))
    x, underside = (end_overhang_m - width / 2, width / 2 - end_overhang_m), height - worktop_m
    rear, cuts = whole[2][0] + back_overhang_m, list(_cuts(rng, whole))
    solids = (
        ("cabinet", (x, (0, _PLINTH_M), (rear + BOARD_M, -_TOE_SPACE_M))),
        ("cabinet", (x, (_PLINTH_M, underside), (rear, 0))),
        ("countertop", (whole[0], (underside, height), whole[2])),
    )
    # The plinth's back is never cut, so that it ties together what stands on either side of a stove.
    pieces: list[tuple[str, Block]] = [("cabinet", (x, (0, _PLINTH_M), (rear, rear + BOARD_M)))]
    pieces += [(finish, piece) for finish, solid in solids for piece in remainder(solid, cuts)]
    pieces = list(compress(pieces, joined_to_first([piece for _, piece in pieces])))
    for finish, piece in pieces:
        p.box(finish, piece[0], piece[1], piece[2])
    _span_the_box(p, whole, np.array([piece for _, piece in pieces]))

    style, kind = rng.attribute("fronts", DOOR_STYLES[0]), _UNITS[rng.attribute("drawers", "top")]
    for face_x, top in _faces(x, underside, cuts):
        y = (_PLINTH_M, top - 0.005)
        if min(face_x[1] - face_x[0], top - _PLINTH_M - _LEAST_UNIT_M) < _LEAST_UNIT_M:
            cabinetry.front(p, "slab", face_x, y)
            continue
        for unit_x, has_sink in _units(face_x, unit_m, [cut[0] for cut in cuts]):
            cabinetry.base_fronts(p, style, "sink" if has_sink and kind == _UNITS["top"] else kind, unit_x, y)


def _cuts(rng: Choices, whole: Block) -> Iterator[Block]:
    """The recesses in metres. One that reaches the floor is a bay, and is open to the front."""
    bounds = np.array(whole)
    for recess in rng.recesses:
        spans = bounds[:, :1] + (np.sort(np.transpose(recess)).clip(-0.5, 0.5) + 0.5) * np.diff(bounds)
        if (np.diff(spans) > SLIVER_M).all():
            x, y, z = map(tuple, spans.tolist())
            yield (x, (0, y[1]), (z[0], whole[2][1])) if y[0] < _HIGHEST_BAY_M else (x, y, z)


def _span_the_box(p: Parts, whole: Block, pieces: np.ndarray) -> None:
    """Where recesses took the whole of the top or a side, an end panel stands in, or the rest would be stretched."""
    (left, right), y, z = whole
    spanned = np.c_[pieces[..., 0].min(0), pieces[..., 1].max(0)]
    if np.abs(spanned - whole).max() > SLIVER_M:
        tie = pieces[0].tolist()
        p.box("cabinet", (left, right), (0, _PLINTH_M), tuple(tie[2]))
        with p.both_sides():
            p.box("cabinet", (right - BOARD_M / 2, right), y, z)


def _faces(x: Interval, underside: float, cuts: list[Block]) -> Iterator[tuple[Interval, float]]:
    """Each stretch of the carcass's face that the cuts leave, and how high it reaches."""
    breaking = [cut for cut in cuts if cut[2][1] > -SLIVER_M]

    def top_of(span: Interval) -> float:
        return min([underside, *(y[0] for (left, right), y, _ in breaking if left < sum(span) / 2 < right)])

    edges = sorted({*x, *(edge for cut in breaking for edge in cut[0] if x[0] < edge < x[1])})
    for top, group in groupby(pairwise(edges), top_of):
        spans = list(group)
        if top > _HIGHEST_BAY_M and spans[-1][1] - spans[0][0] > BOARD_M:
            yield (spans[0][0], spans[-1][1]), top


def _units(x: Interval, unit_m: float, sinks: list[Interval]) -> Iterator[tuple[Interval, bool]]:
    """Each unit's range of x, and whether a sink is over it. A sink gets its own unit where there is room."""
    sinks, edges = [sink for sink in sinks if x[0] < sum(sink) / 2 < x[1]], list(x)
    for left, right in sinks:
        for edge in (left - _SINK_MARGIN_M, right + _SINK_MARGIN_M):
            if x[0] < edge < x[1] and min(abs(edge - other) for other in edges) > _LEAST_UNIT_M:
                edges.append(edge)
    for start, end in pairwise(sorted(edges)):
        for unit in pairwise(np.linspace(start, end, max(1, round((end - start) / unit_m)) + 1).tolist()):
            yield unit, any(left < sum(unit) / 2 < right for left, right in sinks)


_FRONTS = {"fronts": DOOR_STYLES, "drawers": (*_UNITS,)}
_ISLANDS = (kitchens.island, kitchens.butcher_block)
KINDS = (
    Kind("counter", "run", run, _FRONTS, families=(kitchens.base_run, kitchens.sink_run)),
    Kind("counter", "island", island, _FRONTS | {"overhang": NO_OR_YES}, families=_ISLANDS),
    Kind("counter", "vanity", vanity, _FRONTS, families=(bathrooms.vanity, bathrooms.washstand)),
)
