"""Fitting units along walls: finding free stretches, sizing pieces to fill them, and setting sinks in worktops."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import shapely

from data_tools.synth.furniture.kitchens import cut_out_z
from data_tools.synth.furniture.plumbing import INSET_DECK_M, INSET_DEPTH_M, INSET_RIM_M
from data_tools.synth.placing import Furnisher, Item
from data_tools.synth.shells import Wall
from data_tools.synth.stock import Piece

JOINT_M = 0.002  # between neighbours, which the furnisher doesn't let touch
_AROUND_OPENINGS_M = 0.05
_DRAWS = 32  # how many models are looked at to find one of the right width
_PROBE_STEP_M = 0.01
_BEHIND_DISHWASHER_M = 0.035


@dataclass(frozen=True, eq=False)
class Stretch:
    """Part of a wall, in metres from its start."""

    wall: Wall
    start: float
    end: float

    @property
    def length(self) -> float:
        return self.end - self.start

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2

    def part(self, start: float, length: float) -> Stretch:
        return Stretch(self.wall, start, start + length)

    def end_part(self, length: float, at_start: bool) -> Stretch:
        return self.part(self.start if at_start else self.end - length, length)

    def widened(self, margin_m: float) -> Stretch:
        return Stretch(self.wall, self.start - margin_m, self.end + margin_m)

    def floor(self, depth_m: float, from_m: float = 0) -> shapely.Polygon:
        """The plan of what lies before it."""
        corners = ((self.start, from_m), (self.end, from_m), (self.end, depth_m), (self.start, depth_m))
        return shapely.Polygon([self.wall.point(*corner) for corner in corners])

    def without(self, obstacles: Iterable[shapely.Geometry], depth_m: float) -> list[Stretch]:
        """The parts that have `depth_m` of free floor before them."""
        floor, direction = self.floor(depth_m, JOINT_M), (self.wall.end - self.wall.start) / self.wall.length
        overlaps = shapely.get_parts(shapely.intersection(floor, list(obstacles)))
        along = [(shapely.get_coordinates(o) - self.wall.start) @ direction for o in overlaps if o.area > 1e-7]
        free, start = [], self.start
        for low, high in [*sorted((float(a.min()), float(a.max())) for a in along), (self.end, self.end)]:
            if low > start + 0.01:
                free.append(Stretch(self.wall, start, low))
            start = max(start, high)
        return free


def whole_walls(f: Furnisher) -> list[Stretch]:
    """In random order."""
    return [Stretch(f.walls[index], 0, f.walls[index].length) for index in f.rng.permutation(len(f.walls))]


def free_parts(
    f: Furnisher, stretch: Stretch, depth_m: float, y: tuple[float, float], also: Sequence[shapely.Geometry] = ()
) -> list[Stretch]:
    """Where something of that depth and range of height would meet no item, no wall, and nothing in `also`."""
    openings = f.with_role("door", "window")
    obstacles = [
        item.footprint.buffer(_AROUND_OPENINGS_M, join_style="mitre") if item in openings else item.footprint
        for item in f.items
        if item.bottom_y < y[1] and y[0] < item.top_y
    ]
    obstacles += [zone for _, zone in f._kept_clear] if y[0] == 0 else []
    outside = stretch.floor(depth_m, JOINT_M).difference(shapely.Polygon(f.room.outline_xz_m))
    return stretch.without([*obstacles, *also, outside], depth_m)


def is_free(f: Furnisher, stretch: Stretch, depth_m: float, y: tuple[float, float]) -> bool:
    return sum(part.length for part in free_parts(f, stretch, depth_m, y)) > stretch.length - JOINT_M


def keep_clear(f: Furnisher, item: Item, depth_m: float, elbow_m: float = 0) -> None:
    """Reserve the floor before an item, and `elbow_m` of that at its sides."""
    half, _, front = item.size_m / 2
    corners = np.array([(-half, front), (half, front), (half, front + depth_m), (-half, front + depth_m)])
    f._kept_clear.append((item, shapely.Polygon(item.to_plan(corners))))
    if elbow_m:
        f._kept_clear.append((item, item.footprint.buffer(elbow_m, join_style="mitre")))


def resized(piece: Piece, width: float | None = None, height: float | None = None, depth: float | None = None) -> Piece:
    """With its model's own size where none is given."""
    size = [
        own if given is None else given for own, given in zip(piece.model.size_m, (width, height, depth), strict=True)
    ]
    return replace(piece, size_m=np.array(size))


def matching(f: Furnisher, appearance: int, *roles: str) -> Piece | None:
    """At its model's own size, in the finishes that `appearance` seeds."""
    piece = f.pick(*roles)
    return piece and replace(resized(piece), appearance=appearance)


def nearest_in_width(f: Furnisher, appearance: int, role: str, width_m: float) -> Piece | None:
    pieces = filter(None, (f.pick(role) for _ in range(_DRAWS)))
    piece = min(pieces, key=lambda piece: abs(np.log(piece.model.size_m[0] / width_m)), default=None)
    return piece and replace(piece, appearance=appearance)


def filling(piece: Piece, stretch: Stretch, bottom_y: float = 0, height: float | None = None, gap_m: float = 0) -> Item:
    """The piece as wide as the stretch, with its back to the wall. It isn't placed yet."""
    piece = resized(piece, stretch.length - 2 * JOINT_M, height)
    xz = stretch.wall.point(stretch.middle, piece.size_m[2] / 2 + gap_m + JOINT_M)
    return Item(piece, xz, stretch.wall.yaw, bottom_y)


def fill(
    f: Furnisher,
    piece: Piece | None,
    stretch: Stretch,
    bottom_y: float = 0,
    height: float | None = None,
    gap_m: float = 0,
) -> Item | None:
    if piece is None:
        return None
    item = filling(piece, stretch, bottom_y, height, gap_m)
    return f.at(item.piece, item.xz, item.yaw, bottom_y)


def cut_outs(f: Furnisher, counter: Item) -> list[tuple[float, float]]:
    """The ranges of its own x in which a counter's worktop has a hole."""
    z = sum(cut_out_z(-counter.size_m[2] / 2, counter.size_m[2] / 2)) / 2
    return _recesses(f, counter, np.array([0, 0.6, z / counter.size_m[2]]), np.array([0.0, -1, 0]))


def bays(f: Furnisher, counter: Item) -> list[tuple[float, float]]:
    """The ranges of its own x in which a counter has room for an appliance."""
    return _recesses(f, counter, np.array([0, 0, 0.6]), np.array([0.0, 0, -1]))


def _recesses(f: Furnisher, counter: Item, origin: np.ndarray, direction: np.ndarray) -> list[tuple[float, float]]:
    """Where a row of rays, from 0.1 outside the model's unit box, gets well into it."""
    half = counter.size_m[0] / 2
    xs = np.arange(0.02 - half, half - 0.02, _PROBE_STEP_M)
    origins = origin + np.outer(xs / counter.piece.stretch[0], (1, 0, 0))
    hits = f._stock.caster(counter.piece.model.id).first_hits(origins, direction)
    edges = np.flatnonzero(np.diff(np.r_[False, hits.distance > 0.28, False]))
    ranges = (xs[0] + (edges.reshape(-1, 2) - 0.5) * _PROBE_STEP_M).tolist()
    return [(low, high) for low, high in ranges if high - low > 0.2]


def set_in_sinks(f: Furnisher, counter: Item, sink: Piece | None) -> None:
    """One in each hole of the worktop, with its rim resting on that."""
    if sink is None:
        return
    hole_back, hole_front = cut_out_z(-counter.size_m[2] / 2, counter.size_m[2] / 2)
    back, front = hole_back - INSET_DECK_M, hole_front + INSET_RIM_M
    for left, right in cut_outs(f, counter):
        piece = resized(sink, width=right - left + 2 * INSET_RIM_M, depth=front - back)
        xz = counter.to_plan(((left + right) / 2, (back + front) / 2))
        f.items.append(Item(piece, xz, counter.yaw, counter.top_y - INSET_DEPTH_M))


def set_in_dishwashers(f: Furnisher, counter: Item, dishwasher: Piece | None) -> None:
    """One in each bay, its door just proud of the others."""
    if dishwasher is None:
        return
    for left, right in bays(f, counter):
        piece = resized(dishwasher, right - left, counter.top_y - 0.04)
        z = (piece.size_m[2] - counter.size_m[2]) / 2 + _BEHIND_DISHWASHER_M
        f.items.append(Item(piece, counter.to_plan(((left + right) / 2, z)), counter.yaw, 0))


def rest_on(f: Furnisher, piece: Piece | None, support: Item, own_xz: tuple[float, float]) -> None:
    """At a given place on the support's real surface, which may lie below the top of its box."""
    xz = support.to_plan(own_xz)
    origin = support.to_model(np.array([[xz[0], support.top_y + 0.01, xz[1]]]))
    hits = f._stock.caster(support.piece.model.id).first_hits(origin, np.array([0.0, -1, 0]))
    if piece and hits.face[0] >= 0:
        bottom_y = support.top_y + 0.01 - float(hits.distance[0]) * support.size_m[1]
        f._add(Item(piece, xz, support.yaw, bottom_y), nested_in=support)


def scatter(f: Furnisher, support: Item, mean_count: float, *roles: str) -> None:
    for _ in range(f.rng.poisson(mean_count)):
        if (piece := f.pick(*roles)) and piece.model.category != "lamp":
            f.on_top(piece, support, facing_front=f.rng.chance(0.7))
