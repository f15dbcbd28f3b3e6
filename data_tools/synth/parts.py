"""A small modelling kit. Every part is a closed loft, in metres, with +y up and +z the front."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cache, lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from data_tools.frames import axis_rotation, move_points, transform
from data_tools.meshes import Material, Mesh
from data_tools.seeding import Random

Span = float | tuple[float, float]  # a range, or a length centred on zero
Point = Sequence[float] | np.ndarray


_AXES = np.eye(3)
_UP = _AXES[1]
_NEXT_AXIS, _LAST_AXIS = np.array((1, 2, 0)), np.array((2, 0, 1))
_LEAST_HALF_M = 1e-4


class _Part(NamedTuple):
    """Lighter than a Mesh, since a model has a hundred of them."""

    finish: str
    vertices: np.ndarray
    faces: np.ndarray
    uv: np.ndarray


class Parts:
    def __init__(self) -> None:
        self._parts: list[_Part] = []

    def mesh(self) -> Mesh:
        """All parts, with one material per finish."""
        finishes, vertices, faces, uv = zip(*self._parts, strict=True)
        names, face_counts = sorted(set(finishes)), list(map(len, faces))
        first_vertex = np.cumsum([0, *map(len, vertices[:-1])], dtype=np.int32)
        return Mesh(
            np.concatenate(vertices, dtype=np.float32),
            np.concatenate(faces) + first_vertex.repeat(face_counts)[:, None],
            np.concatenate(uv, dtype=np.float32),
            np.array(list(map(names.index, finishes)), np.int32).repeat(face_counts),
            tuple(map(Material, names)),
        )

    def box(self, finish: str, x: Span, y: Span, z: Span, radius: float = 0) -> None:
        """A cuboid, with its edges rounded to `radius`. A picture's uv spans its front."""
        centre, half = _centre_and_half(x, y, z)
        corner, outward, faces, uv = _box_template(3 if radius else 1)
        if radius:
            radius = min(radius, *half)
            vertices = corner * (half - radius) + outward * radius
            uv = vertices[:, :2] / half[:2] / 2 + 0.5
        else:
            vertices = corner * half
        self._parts.append(_Part(finish, vertices + centre, faces, uv))

    def cushion(
        self, finish: str, x: Span, y: Span, z: Span, plump: float = 0.5, wrinkles: Random | None = None
    ) -> None:
        """A superellipsoid: a box at `plump` 0, with a lens's profile at 1."""
        centre, half = _centre_and_half(x, y, z)
        rings = _cushion_template(plump, bool(wrinkles)) * half
        if wrinkles:
            waves = np.sin(rings @ wrinkles.normal(0, 7, (3, 6)) + wrinkles.uniform(0, 6, 6))
            rings += waves.reshape(*rings.shape[:2], 3, 2).sum(-1) * wrinkles.uniform(0.003, 0.011)
        self.loft(finish, rings + centre)

    def rod(self, finish: str, start: Point, end: Point, radius: float, taper: float = 1, sides: int = 8) -> None:
        """A straight bar whose radius at `end` is `taper` times that at `start`. Four sides make it square."""
        self.tube(finish, [start, end], np.array([radius, radius * taper]), sides)

    def post(self, finish: str, x: float, z: float, height: float, radius: float, sides: int = 4) -> None:
        """An upright rod that stands on the floor."""
        self.rod(finish, (x, 0, z), (x, height, z), radius, sides=sides)

    def tube(self, finish: str, path: Sequence[Point], radius: float | np.ndarray, sides: int = 8) -> None:
        """A bar bent through the points of `path`."""
        points = np.array(path, float)
        steps = unit(points[1:] - points[:-1])
        steps = np.concatenate([steps[:1], steps, steps[-1:]])
        tangents = unit(steps[:-1] + steps[1:])
        across = np.abs(tangents).max(0).argmin()
        right = unit(_AXES[across] - tangents * tangents[:, across, None])
        polygon = _polygon(sides)
        ring = polygon[:, :1] * right[:, None] + polygon[:, 2:] * cross(tangents, right)[:, None]
        self.loft(finish, points[:, None] + ring * np.reshape(radius, (-1, 1, 1)) / np.cos(np.pi / sides))

    def lathe(
        self,
        finish: str,
        profile: Sequence[tuple[float, float]],
        at: Point = (0, 0, 0),
        depth_ratio: float = 1,
        sides: int = 20,
    ) -> None:
        """A solid turned about the vertical, from (radius, y) pairs. `depth_ratio` makes it oval."""
        radius, y = np.array(profile).T[..., None, None]
        outline = _polygon(sides) * (1, 1, depth_ratio)
        self.loft(finish, radius * outline + y * _UP + at)

    def curved_wall(
        self, finish: str, radii: tuple[float, float], arc: float, thickness: float, y: tuple[float, float], dip: float
    ) -> None:
        """Part of an oval wall that wraps `arc` radians around the back; its ends are `dip` lower."""
        rings = []
        for share in np.linspace(-1, 1, 11):
            direction = np.array([np.sin(share * arc / 2), 0, -np.cos(share * arc / 2)])
            outer, top = direction * (radii[0], 0, radii[1]), y[1] - dip * share**2
            section = ((0, y[0]), (0, top - 0.01), (thickness / 2, top), (thickness, top - 0.01), (thickness, y[0]))
            rings.append([outer - direction * inset + np.array((0, height, 0)) for inset, height in section])
        self.loft(finish, np.array(rings))

    def loft(self, finish: str, rings: np.ndarray, uv: np.ndarray | None = None) -> None:
        """Skin (R, S, 3) convex rings and cap both ends."""
        vertices, faces = rings.reshape(-1, 3), _loft_faces(*rings.shape[:2])
        flat_uv = np.zeros((len(vertices), 2)) if uv is None else uv.reshape(-1, 2)
        self._parts.append(_Part(finish, vertices, _facing_out(vertices, faces), flat_uv))

    def both_sides(self) -> AbstractContextManager[None]:
        """Parts added inside are also mirrored left to right."""
        return self.copies([np.eye(4), np.diag([-1.0, 1, 1, 1])])

    def both_ends(self) -> AbstractContextManager[None]:
        """Parts added inside are also mirrored front to back."""
        return self.copies([np.eye(4), np.diag([1.0, 1, -1, 1])])

    def around(self, count: int) -> AbstractContextManager[None]:
        """Parts added inside are repeated around the vertical axis."""
        turns = [axis_rotation("y", 2 * np.pi * step / count) for step in range(count)]
        return self.copies([transform(turn, np.zeros(3)) for turn in turns])

    def along(self, xs: Sequence[float] | np.ndarray) -> AbstractContextManager[None]:
        """Parts added inside are repeated, moved by each of `xs`."""
        return self.copies([transform(_AXES, x * _AXES[0]) for x in xs])

    def at(self, origin: Point, axis: str = "x", radians: float = 0) -> AbstractContextManager[None]:
        """Parts added inside are turned, then moved to `origin`. A negative turn about x leans them back."""
        return self.copies([transform(axis_rotation(axis, radians), np.array(origin))])

    def scaled(self, x: float = 1, y: float = 1, z: float = 1) -> AbstractContextManager[None]:
        """Parts added inside are stretched about the origin."""
        return self.copies([np.diag([x, y, z, 1])])

    @contextmanager
    def copies(self, transforms: Sequence[np.ndarray]) -> Iterator[None]:
        first = len(self._parts)
        yield
        if not (parts := self._parts[first:]):
            return
        vertices = np.concatenate([part.vertices for part in parts], dtype=np.float32)
        moved = [(move_points(T, vertices), -1 if np.linalg.det(T[:3, :3]) < 0 else 1) for T in transforms]
        spans = pairwise(accumulate((len(part.vertices) for part in parts), initial=0))
        self._parts[first:] = [
            _Part(part.finish, points[start:end], part.faces[:, ::winding], part.uv)
            for part, (start, end) in zip(parts, spans, strict=True)
            for points, winding in moved
        ]


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.sqrt((vectors * vectors).sum(-1, keepdims=True))


def cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """As np.cross, in a quarter of its time for a few vectors."""
    return a.take(_NEXT_AXIS, -1) * b.take(_LAST_AXIS, -1) - a.take(_LAST_AXIS, -1) * b.take(_NEXT_AXIS, -1)


def _centre_and_half(*spans: Span) -> tuple[np.ndarray, np.ndarray]:
    ends = [span if isinstance(span, tuple) else (-span / 2, span / 2) for span in spans]
    return np.array([(a + b) / 2 for a, b in ends]), np.array([max(abs(b - a) / 2, _LEAST_HALF_M) for a, b in ends])


def _facing_out(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """By the sign of the volume that they enclose."""
    a, b, c = vertices.take(faces.T, axis=0)
    return faces[:, ::-1] if np.vdot(a, cross(b, c)) < 0 else faces


def _circle(angles: np.ndarray) -> np.ndarray:
    return np.stack([np.cos(angles), np.zeros_like(angles), np.sin(angles)], axis=-1)


@cache
def _polygon(sides: int) -> np.ndarray:
    return _circle((np.arange(sides) + 0.5) * 2 * np.pi / sides)


@lru_cache(maxsize=64)
def _cushion_template(plump: float, is_wrinkled: bool) -> np.ndarray:
    """Rings within [-1, 1]³."""
    outline = _circle(np.linspace(0, 2 * np.pi, 32 if is_wrinkled else 16, endpoint=False))
    outline /= (np.abs(outline) ** 8).sum(-1, keepdims=True) ** (1 / 8)
    up = np.linspace(-np.pi / 2, np.pi / 2, 9)
    reach, rise = np.cos(up).clip(0) ** plump, np.sign(up) * np.abs(np.sin(up)) ** plump
    if is_wrinkled:  # more rings across the top, to carry the folds
        reach, rise = np.r_[reach[:-1], np.linspace(reach[-2], 0, 8)[1:]], np.r_[rise[:-1], np.ones(7)]
    return reach[:, None, None] * outline + rise[:, None, None] * _UP


@cache
def _box_template(steps: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each vertex's corner of a rounded box and its direction from there; the faces; and the corners' uv."""
    quarter = np.linspace(0, np.pi / 2, steps)
    around = np.concatenate([quarter + turn * np.pi / 2 for turn in range(4)])
    up = np.r_[quarter - np.pi / 2, quarter][:, None, None]
    corner_xz = np.repeat([(1.0, 0, 1), (-1, 0, 1), (-1, 0, -1), (1, 0, -1)], steps, axis=0)
    corner_y = np.repeat([(0, -1, 0), (0, 1, 0)], steps, axis=0)[:, None]
    corner, outward = (corner_xz + corner_y).reshape(-1, 3), np.cos(up) * _circle(around) + np.sin(up) * _UP
    return (
        corner,
        outward.reshape(-1, 3),
        _facing_out(corner, _loft_faces(2 * steps, 4 * steps)),
        corner[:, :2] / 2 + 0.5,
    )


@cache
def _loft_faces(ring_count: int, sides: int) -> np.ndarray:
    here = np.arange(ring_count * sides).reshape(ring_count, sides)
    beside = np.roll(here, -1, axis=1)
    fan = np.stack([np.zeros(sides - 2, int), np.arange(1, sides - 1), np.arange(2, sides)], axis=1)
    lower = np.stack([here[:-1], beside[:-1], beside[1:]], axis=-1).reshape(-1, 3)
    upper = np.stack([here[:-1], beside[1:], here[1:]], axis=-1).reshape(-1, 3)
    return np.concatenate([lower, upper, fan[:, ::-1], fan + here[-1, 0]], dtype=np.int32)
