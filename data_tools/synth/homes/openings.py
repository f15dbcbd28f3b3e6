"""Where a room's doors, passages and windows go, and the rooms that lie beyond them."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import shapely

from data_tools.houses import Room
from data_tools.synth.furniture.openings import PROUD_M
from data_tools.synth.placing import Furnisher, Item
from data_tools.synth.shells import Wall
from data_tools.synth.stock import Piece

CASING_M = 0.07  # around an open doorway
_DOOR_CLEAR_M = 0.75
_HIGH_SILL_M = 1.07  # clears a worktop or a bath
_WINDOW_DEPTH_M = 0.32  # of the wall around a window
_OVERLAP_M = 0.006  # of a frame over the edge of its hole
_TRIES = 12

type OpeningKind = Literal["shut", "window", "doorway", "passage"]


@dataclass(frozen=True, eq=False)
class Opening:
    """A rectangular hole in a wall."""

    kind: OpeningKind
    wall: Wall
    along_m: tuple[float, float]
    y_m: tuple[float, float]
    depth_m: float  # the wall's thickness
    beyond: Room | None = None  # unless a door or a window fills it

    def point(self, out_m: float) -> np.ndarray:
        """In the plan, in front of its middle."""
        return self.wall.point(sum(self.along_m) / 2, out_m)


class Joiner:
    """Cuts a room's openings before it is furnished.

    While the room is furnished, an item that stands just proud of the wall, with the role "door" or "window", marks
    each opening. `items` swaps these for what is really there.
    """

    def __init__(self, f: Furnisher) -> None:
        self.openings: list[Opening] = []
        self._f, self._rng = f, f.rng
        self._real: dict[Item, Item | None] = {}
        self._built_on = [shapely.Polygon(f.room.outline_xz_m)]
        self._wall_m = f.rng.pick((0.12, 0.12, f.rng.uniform(0.12, 0.28)))
        self._door_look = int(f.rng.integers(2**31))

    def items(self) -> list[Item]:
        return [real for item in self._f.items if (real := self._real.get(item, item))]

    def shut_door(self, role: str = "door") -> bool:
        door = self._pick(role)
        if not door or not (found := self._mark(door, "door", 0, self._f.walls)):
            return False
        self._fill("shut", *found, door, 0, self._wall_m - 0.01)
        return True

    def open_door(self) -> bool:
        """The leaf swings into this room, or at times is out of sight in the next."""
        leaf, rng = self._pick("open_door"), self._rng
        if not leaf or not (doorway := self._walk_through("doorway", leaf, *leaf.size_m[:2])):
            return False
        width, _, thickness = leaf.size_m
        hinges = [(doorway.along_m[0], 1), (doorway.along_m[1], -1)]
        hinges.sort(key=lambda hinge: -abs(hinge[0] - doorway.wall.length / 2))  # doors open toward the nearer corner
        for along, toward in (hinges[0], hinges[0], hinges[1], hinges[1]) if rng.chance(0.85) else ():
            swing = np.radians(rng.triangular(50, 88, 110))
            hinge = doorway.wall.point(along + toward * 0.02, PROUD_M + 0.002 + thickness / 2 * abs(np.cos(swing)))
            reach = doorway.wall.point(toward * np.cos(swing), np.sin(swing)) - doorway.wall.start
            item = Item(replace(leaf, mirrored=False), hinge + reach * width / 2, np.arctan2(-reach[1], reach[0]), 0)
            if self._f.fits(item):
                self._f.build_in(item)
                break
        return True

    def passage(self) -> bool:
        """A gap with no door, from a doorway's width to most of a wall."""
        marker, rng, ceiling_m = self._pick("open_door"), self._rng, self._f.room.height_m
        height = min(rng.pick((2.05, 2.1, rng.uniform(2.1, 2.5))), ceiling_m - 0.12)
        return bool(marker and self._walk_through("passage", marker, rng.uniform(0.85, 2.2), height))

    def windows(self, count: int, high_sills: bool = False, french_chance: float = 0) -> None:
        """Mostly alike, with their heads level, in one or two of the walls that have no door."""
        f, rng = self._f, self._rng
        outer = [w for w in f.walls if w.length > 1 and all(w is not o.wall for o in self.openings)] or f.walls
        walls, look = [rng.pick(outer), rng.pick(outer)], int(rng.integers(2**31))
        head_m = min(rng.uniform(2.03, 2.2) + 0.6 * max(f.room.height_m - 2.6, 0), f.room.height_m - 0.14)
        sill_m, recess_m = _HIGH_SILL_M if high_sills else 0.45, rng.pick((0, rng.uniform(0.05, 0.2)))
        window = None
        for _ in range(_TRIES * count):
            if window is None or rng.chance(0.2):
                window = self._pick("french_window" if rng.chance(french_chance) else "window")
            if window is None:
                return
            is_french = window.model.role == "french_window"
            bottom_y = 0 if is_french else head_m - window.size_m[1]
            if (is_french or bottom_y >= sill_m) and (found := self._mark(window, "window", bottom_y, walls)):
                self._fill("window", *found, replace(window, appearance=look), recess_m, _WINDOW_DEPTH_M)
                if not (count := count - 1):
                    return
            else:
                window = None

    def _pick(self, role: str) -> Piece | None:
        """A built-in model, since only those are sure to cover their hole. It keeps its standard size."""
        piece = next((p for _ in range(_TRIES) if (p := self._f.pick(role)) and p.model.is_builtin), None)
        return piece and replace(piece, size_m=np.array(piece.model.size_m), appearance=self._door_look)

    def _spot(self, piece: Piece, role: str, bottom_y: float, walls: list[Wall]) -> tuple[Item, Wall, float] | None:
        """A marker on a free stretch of wall, that wall, and how far along it the marker's middle is."""
        width, height, depth = piece.size_m
        marker = replace(piece, model=piece.model.model_copy(update={"role": role}))
        for _ in range(_TRIES):
            wall = self._rng.pick(walls)
            if (slack := wall.length - width - 0.12) < 0 or bottom_y + height > self._f.room.height_m - 0.03:
                continue
            share = self._rng.beta(2.5, 2.5) if role == "window" else self._rng.beta(0.45, 0.45)
            along = 0.06 + width / 2 + slack * share
            approach = replace(marker, size_m=np.array([width + 0.1, height, 0.5]))
            if self._f.fits(Item(approach, wall.point(along, 0.26), wall.yaw, bottom_y)):
                return Item(marker, wall.point(along, PROUD_M - depth / 2), wall.yaw, bottom_y), wall, along
        return None

    def _mark(self, piece: Piece, role: str, bottom_y: float, walls: list[Wall]) -> tuple[Item, Wall, float] | None:
        """As `_spot`, where no other room is behind the wall."""
        if not (found := self._spot(piece, role, bottom_y, walls)):
            return None
        marker, wall, along = found
        behind = _behind(wall, along + np.array([-0.5, 0.5]) * piece.size_m[0], 0.01, _WINDOW_DEPTH_M)
        if not self._claim(behind, margin_m=0):
            return None
        self._f.build_in(marker, clear_m=0 if bottom_y else _DOOR_CLEAR_M)
        return found

    def _fill(
        self, kind: OpeningKind, marker: Item, wall: Wall, along: float, piece: Piece, recess_m: float, depth_m: float
    ) -> None:
        self._real[marker] = replace(marker, piece=piece, xz=marker.xz - wall.inward * recess_m)
        half = piece.size_m[0] / 2 - _OVERLAP_M
        y_m = (marker.bottom_y + _OVERLAP_M if marker.bottom_y else 0, marker.top_y - _OVERLAP_M)
        self.openings.append(Opening(kind, wall, (along - half, along + half), y_m, depth_m))

    def _walk_through(self, kind: OpeningKind, piece: Piece, width: float, height: float) -> Opening | None:
        """A hole with a corridor or a room beyond it."""
        f, rng = self._f, self._rng
        cased = replace(piece, size_m=np.array([width + 2 * CASING_M, height + CASING_M, 2 * PROUD_M]))
        for _ in range(4):
            if not (found := self._spot(cased, "door", 0, f.walls)):
                return None
            marker, wall, along = found
            span = (along - width / 2, along + width / 2)
            depth = rng.uniform(1.0, 1.6) if kind == "doorway" and rng.chance(0.5) else rng.uniform(2.2, 4.5)
            for reach in (2.5, 1.0, 0.3):
                sides = span + rng.uniform(0.15, reach, 2) * (-1, 1)
                area = _behind(wall, sides, self._wall_m, self._wall_m + depth)
                if self._claim(area, margin_m=0.1):
                    outline = area.exterior.coords[:-1]
                    beyond = Room(kind="beyond", outline_xz_m=outline, floor_y_m=0, height_m=f.room.height_m)
                    f.build_in(marker, _DOOR_CLEAR_M)
                    self._real[marker] = None
                    self.openings.append(Opening(kind, wall, span, (0, height), self._wall_m, beyond))
                    return self.openings[-1]
        return None

    def _claim(self, area: shapely.Polygon, margin_m: float) -> bool:
        is_free = bool((shapely.distance(area, self._built_on) > margin_m).all())
        self._built_on += [area] if is_free else []
        return is_free


def _behind(wall: Wall, along_m: np.ndarray, near_m: float, far_m: float) -> shapely.Polygon:
    """A rectangle that winds as rooms do. Its first side lies along the wall, and runs the other way."""
    start, end = along_m
    corners = ((end, near_m), (start, near_m), (start, far_m), (end, far_m))
    return shapely.Polygon([wall.point(along, -behind) for along, behind in corners])
