"""Putting pieces in a room so that nothing floats, overlaps or passes through a wall."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from data_tools.frames import axis_rotation
from data_tools.houses import Placement, Room
from data_tools.seeding import Random
from data_tools.settings import Split
from data_tools.synth.shells import SKIRTING_M, Wall, walls_of
from data_tools.synth.stock import Piece, Stock

_CORNERS = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
_RUG_M = 0.03  # anything lower than this can be stood on
_OVER_SILL_M = 0.45  # how far up a window a thing in front of it may reach
_HUNG_ROLES, _HUNG_GAP_M = ("picture", "wall_mirror"), 0.02
_WELCOME_AT_WINDOWS = ("curtain", "lamp", "plant")


@dataclass(frozen=True, eq=False)
class Item:
    piece: Piece
    xz: np.ndarray  # of its centre
    yaw: float
    bottom_y: float

    @property
    def size_m(self) -> np.ndarray:
        return self.piece.size_m

    @property
    def top_y(self) -> float:
        return self.bottom_y + self.size_m[1]

    @cached_property
    def centre(self) -> np.ndarray:
        return np.array([self.xz[0], self.bottom_y + self.size_m[1] / 2, self.xz[1]])

    @cached_property
    def rotation(self) -> np.ndarray:
        return axis_rotation("y", self.yaw)

    @cached_property
    def footprint(self) -> shapely.Polygon:
        return shapely.polygons(self.to_plan(_CORNERS * self.size_m[::2]))

    def to_plan(self, own_xz: np.ndarray | tuple[float, float]) -> np.ndarray:
        return self.xz + np.asarray(own_xz) @ self.rotation[::2, ::2].T

    def in_front(self, reach_m: float) -> shapely.Polygon:
        """The floor that someone needs to use it."""
        width, _, depth = self.size_m
        return shapely.polygons(self.to_plan(_CORNERS * (width * 0.9, reach_m) + (0, (depth + reach_m) / 2)))

    def to_model(self, points_world: np.ndarray) -> np.ndarray:
        return (points_world - self.centre) @ self.rotation / self.piece.stretch

    def placement(self) -> Placement:
        return Placement(
            model_id=self.piece.model.id,
            rotation_wxyz=(np.cos(self.yaw / 2), 0, np.sin(self.yaw / 2), 0),
            centre_m=self.centre.tolist(),
            size_m=self.size_m.tolist(),
            mirrored=self.piece.mirrored,
            appearance=self.piece.appearance,
        )


class Furnisher:
    """Each method places one piece and returns it, or returns None if there is no piece or no room for it."""

    def __init__(self, room: Room, stock: Stock, split: Split, rng: Random) -> None:
        self.room, self.rng, self.items = room, rng, list[Item]()
        self.walls = list(walls_of(room))
        self._stock, self._split = stock, split
        self._area = shapely.Polygon(room.outline_xz_m)
        shapely.prepare(self._area)
        self._kept_clear: list[tuple[Item, shapely.Polygon]] = []
        self._daylit: list[tuple[float, shapely.Polygon]] = []

    def pick(self, *roles: str) -> Piece | None:
        return self._stock.pick(self.rng.pick(roles), self._split, self.rng)

    def with_role(self, *roles: str) -> list[Item]:
        return [item for item in self.items if item.piece.model.role in roles]

    def random_spot(self, from_walls_m: float) -> np.ndarray:
        """That far from every wall; or in a narrow room, as far as there is space for."""
        while (inner := self._area.buffer(-from_walls_m)).is_empty:
            from_walls_m *= 0.7
        while True:
            xz = self.rng.point_in(inner.bounds)
            if shapely.contains_xy(inner, *xz):
                return xz

    def at(
        self, piece: Piece | None, xz: np.ndarray, yaw: float, bottom_y: float = 0, beside: Item | None = None
    ) -> Item | None:
        """`beside` is a companion, whose clear space this piece may use. A picture needs wall behind all of it."""
        if piece is None:
            return None
        item = Item(piece, xz, yaw, bottom_y)
        if piece.model.role in _HUNG_ROLES:
            back_corners = shapely.points(item.to_plan(_CORNERS[:2] * piece.size_m[::2]))
            if shapely.distance(self._area.exterior, back_corners).max() > _HUNG_GAP_M:
                return None
        return self._add(item, companion=beside)

    def against_wall(
        self, piece: Piece | None, bottom_y: float = 0, gap_m: float = 0, clear_m: float = 0, wall: Wall | None = None
    ) -> Item | None:
        """Back to a wall, keeping `clear_m` free in front. With no gap, it is fixed to the wall."""
        if piece is None:
            return None
        width, _, depth = piece.size_m
        for _ in range(25):
            chosen = wall or self.rng.pick(self.walls)
            if (slack := chosen.length - width - 0.06) < 0:
                continue
            along = 0.03 + width / 2 + slack * np.clip(self.rng.uniform(-0.1, 1.1), 0, 1)
            out = depth / 2 + (gap_m + SKIRTING_M if gap_m else 0.001)
            item = Item(piece, chosen.point(along, out), chosen.yaw, bottom_y)
            zone = item.in_front(clear_m)
            if (not clear_m or self._is_walkable(zone)) and self._add(item):
                self._kept_clear += [(item, zone)] if clear_m else []
                return item
        return None

    def in_the_open(self, piece: Piece | None, margin_m: float, bottom_y: float = 0) -> Item | None:
        """With `margin_m` of free floor all round, usually square to the room."""
        if piece is None:
            return None
        for _ in range(30):
            xz = self.random_spot(from_walls_m=margin_m)
            square = self.rng.pick(self.walls).yaw + self.rng.normal(0, 0.03)
            item = Item(piece, xz, square if self.rng.chance(0.85) else self.rng.uniform(0, 2 * np.pi), bottom_y)
            if (not margin_m or self._is_walkable(item.footprint.buffer(margin_m, quad_segs=1))) and self._add(item):
                return item
        return None

    def on_top(self, piece: Piece | None, support: Item, facing_front: bool = False) -> Item | None:
        """On a level part of the support's real surface, found by dropping rays on it."""
        if piece is None:
            return None
        is_soft = support.piece.model.role in ("bed", "sofa")
        for _ in range(8):
            slack = np.maximum(support.size_m - piece.size_m, 0)[::2] / 2
            turn = self.rng.normal(0, 0.1) if facing_front else self.rng.uniform(0, 2 * np.pi)
            item = Item(piece, support.to_plan(self.rng.uniform(-slack, slack)), support.yaw + turn, support.top_y)
            probes = item.to_plan(np.r_[_CORNERS, _CORNERS / 2, [(0, 0)]] * piece.size_m[::2])
            origins = support.to_model(np.insert(probes, 1, support.top_y + 0.01, axis=1))
            hits = self._stock.caster(support.piece.model.id).first_hits(origins, np.array([0.0, -1, 0]))
            heights = support.top_y + 0.01 - hits.distance * support.size_m[1]
            if (hits.face >= 0).all() and np.ptp(heights) < (0.04 if is_soft else 0.004):
                resting = Item(piece, item.xz, item.yaw, float(heights.min()))
                if self._add(resting, nested_in=support):
                    return resting
        return None

    def seat_at(self, chair: Piece | None, table: Item, side: float, offset_m: float) -> Item | None:
        """Slide a chair under a table until they would touch. `side` is its bearing from the table's front."""
        if chair is None:
            return None
        outward = np.array([np.sin(side), np.cos(side)])
        across = np.array([outward[1], -outward[0]]) * offset_m
        start = np.abs(outward) @ table.size_m[::2] / 2 + np.hypot(*chair.size_m[::2]) / 2
        tucked = self.rng.chance(0.65)
        yaw = table.yaw + side + np.pi + self.rng.normal(0, 0.06 if tucked else 0.4)
        travel = self.rng.uniform(0.3, 0.55) + 0.5 * (table.size_m[2] > 1.15) if tucked else self.rng.uniform(0, 0.25)
        for distance in np.arange(start - travel, start + 0.1, 0.06):
            item = Item(chair, table.to_plan(outward * distance + across), yaw, 0)
            if not self._solids_meet(item, table):
                return self._add(item, nested_in=table)
        return None

    def build_in(self, item: Item, clear_m: float = 0) -> None:
        """Add a door or a window, unchecked, since it may lie in the wall. Tall things keep away from a window."""
        self.items.append(item)
        if clear_m:
            self._kept_clear.append((item, item.in_front(clear_m)))
        if item.piece.model.role == "window":
            self._daylit.append((item.bottom_y + _OVER_SILL_M, item.in_front(0.35)))

    def _add(self, item: Item, companion: Item | None = None, nested_in: Item | None = None) -> Item | None:
        if not self.fits(item, companion, nested_in):
            return None
        self.items.append(item)
        return item

    def fits(self, item: Item, companion: Item | None = None, nested_in: Item | None = None) -> bool:
        if item.top_y > self.room.height_m + 1e-9 or not self._area.contains(item.footprint):
            return False
        neighbours = [other for other in self.items if other is not nested_in and _share_height(item, other)]
        obstacles = [other.footprint for other in neighbours]
        if item.bottom_y == 0 and item.top_y > _RUG_M:
            obstacles += [zone for owner, zone in self._kept_clear if owner not in (companion, nested_in)]
            if item.piece.model.category not in _WELCOME_AT_WINDOWS:
                obstacles += [zone for highest_y, zone in self._daylit if item.top_y > highest_y]
        return not _meets(item.footprint, obstacles)

    def _is_walkable(self, zone: shapely.Geometry) -> bool:
        standing = [item.footprint for item in self.items if item.bottom_y == 0 and item.top_y > _RUG_M]
        return self._area.contains(zone) and not _meets(zone.buffer(-0.04), standing)

    def _solids_meet(self, a: Item, b: Item) -> bool:
        for inner, outer in ((a, b), (b, a)):
            grid = self._stock.solid(outer.piece.model.id)[0]
            points = (
                self._stock.solid(inner.piece.model.id)[1] * inner.piece.stretch
            ) @ inner.rotation.T + inner.centre
            for lift in (-0.012, 0.012):  # so that a thin top can't pass between two layers of points
                cells = np.floor((outer.to_model(points + np.array((0, lift, 0))) + 0.5) * len(grid)).astype(int)
                if grid[tuple(cells[((cells >= 0) & (cells < len(grid))).all(1)].T)].any():
                    return True
        return False


def _share_height(a: Item, b: Item) -> bool:
    if (a.top_y <= _RUG_M) != (b.top_y <= _RUG_M):
        return False
    return a.bottom_y < b.top_y and b.bottom_y < a.top_y


def _meets(shape: shapely.Geometry, others: Collection[shapely.Geometry]) -> bool:
    return bool(others) and bool(shapely.intersects(shape, others).any())
