"""A home's walls, floors, ceilings and cameras."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from xml.etree.ElementTree import Element

import numpy as np
import shapely

from data_tools.frames import Camera, move_points
from data_tools.houses import Room, Shot
from data_tools.meshes import Material, Mesh, triangulate
from data_tools.render.cameras import camera_pose
from data_tools.sources.assembly import HouseBuilder, room_on
from data_tools.sources.items import Reading
from data_tools.sources.notes import Harmless
from data_tools.sources.sweethome.document import Home, metres, number
from data_tools.sources.sweethome.pieces import T_world_piece

_ARC_STEP = np.radians(7.5)
_APART_M = 0.001  # keeps surfaces out of one another's plane
_MIN_ROOM_M2 = 2.0


@dataclass(frozen=True, eq=False)
class Span:
    """A straight piece of wall. Its own frame runs along it, up, and to its right in the plan."""

    start: np.ndarray  # (x, z)
    end: np.ndarray
    floor_y: float
    top_y: tuple[float, float]  # at each end
    thickness: float

    @property
    def length(self) -> float:
        return float(np.linalg.norm(self.end - self.start))

    @property
    def T_world_span(self) -> np.ndarray:
        (x, z), (dx, dz) = self.start, (self.end - self.start) / self.length
        return np.array([[dx, 0, -dz, x], [0, 1, 0, 0], [dz, 0, dx, z], [0, 0, 0, 1]])

    @property
    def line(self) -> shapely.LineString:
        return shapely.LineString([self.start, self.end])

    def top_near(self, point: shapely.Point) -> float:
        return float(np.interp(self.line.project(point), (0, self.length), self.top_y))


def add_walls(home: Home, builder: HouseBuilder, reading: Reading) -> list[Span]:
    walls, openings = {}, []
    for wall in home.shown("wall"):
        with reading.skipping("wall", f"{wall.get('id')} in {home.path}"):
            walls[wall] = _spans(home, wall)
    for piece in home.pieces():
        if piece.tag == "doorOrWindow" or piece.get("doorOrWindow") == "true":
            with reading.skipping("opening", f"{piece.get('name')!r} in {home.path}"):
                openings.append(_opening(home, piece))
    everything = [span for spans in walls.values() for span in spans]
    for wall, spans in walls.items():
        with reading.skipping("wall", f"{wall.get('id')} in {home.path}"):
            sides = [home.paint(wall, side, reading) for side in ("leftSide", "rightSide")]
            below_m = metres(home.level(wall), "floorThickness", 0) + _APART_M  # it passes through its floor
            for span in spans:
                face = _face(span, below_m, everything) - shapely.union_all([_hole(span, box) for box in openings])
                builder.shell += _extruded(span, face, sides)
    return everything


def add_rooms(home: Home, walls: list[Span], builder: HouseBuilder, reading: Reading) -> None:
    stairwells = []
    for piece in (piece for piece in home.pieces() if piece.get("staircaseCutOutShape")):
        with reading.skipping("opening", f"{piece.get('name')!r} in {home.path}"):
            stairwells.append(_opening(home, piece))
    for index, room in enumerate(home.shown("room")):
        with reading.skipping("room", f"{room.get('name', index)} in {home.path}"):
            points = [(metres(point, "x"), metres(point, "y")) for point in room.findall("point")]
            if len(points) < 3 or not (area := shapely.Polygon(points).buffer(0)).area > 0:
                raise Harmless("it has no area")
            _add_room(home, room, area, walls, stairwells, builder, reading)

    # Walls may enclose a space that was never drawn as a room. It gets a floor, as the ground would give it.
    for floor_y in sorted({span.floor_y for span in walls}):
        own = [span for span in walls if span.floor_y == floor_y]
        solid = shapely.union_all([span.line.buffer(span.thickness / 2, cap_style="square") for span in own])
        for space in (shapely.Polygon(ring) for part in shapely.get_parts(solid) for ring in part.interiors):
            inside = space.representative_point()
            if space.area > _MIN_ROOM_M2 and not any(
                r.holds((inside.x, floor_y + 0.5, inside.y)) for r in builder.rooms
            ):
                builder.rooms.append(room_on("room", space, floor_y, max(max(span.top_y) for span in own)))
                plan, faces = triangulate(space)
                builder.shell.append(Mesh.of(np.insert(plan, 1, floor_y - _APART_M, 1), faces, Material("floor")))


def stored_shots(home: Home, rooms: list[Room], reading: Reading) -> list[Shot]:
    """The points of view that the designer stored indoors."""
    shots = []
    for index, element in enumerate(home.root.findall("observerCamera[@attribute='storedCamera']")):
        with reading.skipping("camera", f"{element.get('name')!r} in {home.path}"):
            position = np.array([metres(element, axis) for axis in "xzy"])
            if any(room.holds(position) for room in rooms) and 0.1 < (angle := number(element, "fieldOfView")) < 2.5:
                pose = camera_pose(position, -number(element, "yaw"), number(element, "pitch"), 0)
                camera = Camera.centred(640, 480, 320 / float(np.tan(angle / 2)))
                shots.append(Shot(name=f"stored-{index}", camera=camera, T_world_camera=pose.tolist()))
    return shots


def _spans(home: Home, wall: Element) -> list[Span]:
    start, end = (complex(metres(wall, f"x{side}"), metres(wall, f"y{side}")) for side in ("Start", "End"))
    if abs(end - start) < _APART_M:
        return []
    arc = np.clip(number(wall, "arcExtent", 0), -6.2, 6.2)
    shares = np.linspace(0, 1, max(int(np.ceil(abs(arc) / _ARC_STEP)), 1) + 1)
    along = np.expm1(1j * arc * shares) / np.expm1(1j * arc) if abs(arc) > 1e-6 else shares
    points = (start + (end - start) * along).astype(complex).view(float).reshape(-1, 2)
    floor_y, height = home.elevation_m(wall), metres(wall, "height", home.wall_height_m)
    tops = floor_y + np.interp(shares, (0, 1), (height, metres(wall, "heightAtEnd", height)))
    thickness = max(metres(wall, "thickness"), _APART_M)
    return [Span(a, b, floor_y, top, thickness) for (a, b), top in zip(pairwise(points), pairwise(tops), strict=True)]


def _face(span: Span, below_m: float, everything: list[Span]) -> shapely.Geometry:
    """The wall in its own frame, running on into the corner where it meets another."""
    overshoots = []
    for tip in (span.start, span.end):
        reach = 0.0
        for other in everything:
            if (
                other.floor_y == span.floor_y
                and min(np.hypot(*(tip - other.start)), np.hypot(*(tip - other.end))) < 0.01
            ):
                cosine = abs(span.T_world_span[:3, 0] @ other.T_world_span[:3, 0])
                reach = max(reach, other.thickness / 2 * np.tan(np.arccos(min(cosine, 1)) / 2) - _APART_M / 2)
        overshoots.append(reach)
    first, last, bottom = -overshoots[0], span.length + overshoots[1], span.floor_y - below_m
    return shapely.Polygon([(first, bottom), (last, bottom), (last, span.top_y[1]), (first, span.top_y[0])]).buffer(0)


def _opening(home: Home, piece: Element) -> np.ndarray:
    """(2 heights, 4, 3) corners of the part of a piece that lies in a wall: an open door's leaf does not."""
    width, height, depth = (metres(piece, side) for side in ("width", "height", "depth"))
    left, top, back = (number(piece, name, 0) for name in ("wallLeft", "wallTop", "wallDistance"))
    x = (np.array([left, left + number(piece, "wallWidth", 1)]) - 0.5) * width
    x *= -1 if piece.get("modelMirrored") == "true" else 1
    y = (1 - np.array([top + number(piece, "wallHeight", 1), top])) * height
    z = (np.array([back, back + number(piece, "wallThickness", 1)]) - 0.5) * depth
    corners = [[(x[i], level, z[k]) for i, k in ((0, 0), (1, 0), (1, 1), (0, 1))] for level in y]
    return move_points(T_world_piece(home, piece), np.array(corners))


def _hole(span: Span, opening: np.ndarray) -> shapely.Geometry:
    """In the wall's own frame; empty for an opening that is elsewhere, or that only stands across the wall."""
    corners = move_points(np.linalg.inv(span.T_world_span), opening)
    low, high, (along, _, across) = corners.min((0, 1)), corners.max((0, 1)), corners[0, 1] - corners[0, 0]
    if abs(along) < abs(across) or low[2] >= span.thickness / 2 or high[2] <= -span.thickness / 2:
        return shapely.Polygon()
    return shapely.box(low[0], low[1], high[0], high[1])


def _extruded(span: Span, face: shapely.Geometry, sides: list[tuple[Material | None, np.ndarray]]) -> list[Mesh]:
    (points, faces), half, parts = triangulate(face), span.thickness / 2, []
    for (material, tile_m), offset in zip(sides, (-half, half), strict=True):
        parts.append(Mesh.of(np.insert(points, 2, offset, 1), faces, material or Material("wall"), points / tile_m))
    for ring in map(shapely.get_coordinates, shapely.get_rings(shapely.get_parts(face))):
        ends = np.stack([ring[:-1], ring[:-1], ring[1:], ring[1:]], axis=1).reshape(-1, 2)
        quads = np.arange(0, len(ends), 4)[:, None, None] + [(0, 1, 2), (2, 1, 3)]
        parts.append(Mesh.of(np.c_[ends, np.resize((-half, half), len(ends))], quads.reshape(-1, 3), Material("wall")))
    return [part.moved(span.T_world_span) for part in parts]


def _add_room(
    home: Home,
    room: Element,
    area: shapely.Geometry,
    walls: list[Span],
    stairwells: list[np.ndarray],
    builder: HouseBuilder,
    reading: Reading,
) -> None:
    level, floor_y = home.level(room), home.elevation_m(room)
    flat_y = floor_y + metres(level, "height", home.wall_height_m)
    follows_walls = home.is_on_top_level(room) and room.get("ceilingFlat") != "true"
    guides = [span for span in walls if span.floor_y == floor_y and follows_walls]

    def ceiling_y(point: shapely.Point) -> float:
        return min(guides, key=lambda span: span.line.distance(point)).top_near(point) if guides else flat_y

    def add(height: Callable[[shapely.Point], float], part: str) -> None:
        y = height(area.representative_point())
        wells = [shapely.Polygon(box[0, :, ::2]) for box in stairwells if box[0, 0, 1] + 0.3 < y < box[1, 0, 1] + 0.05]
        material, tile_m = home.paint(room, part, reading)
        builder.shell.append(_slab(area - shapely.union_all(wells), height, material or Material(part), tile_m))

    if room.get("floorVisible") != "false":
        add(lambda _: floor_y, "floor")
        add(lambda _: floor_y - metres(level, "floorThickness", 0.12) + _APART_M, "ceiling")  # seen from below
    if room.get("ceilingVisible") != "false":
        add(ceiling_y, "ceiling")
    top_y = max(map(ceiling_y, shapely.points(shapely.get_coordinates(area))))
    builder.rooms.append(room_on(room.get("name") or "room", area, floor_y, top_y))


def _slab(
    area: shapely.Geometry, height: Callable[[shapely.Point], float], material: Material, tile_m: np.ndarray
) -> Mesh:
    points, faces = triangulate(area)
    heights = [height(point) for point in shapely.points(points)]
    return Mesh.of(np.insert(points, 1, heights, 1), faces, material, points / tile_m)
