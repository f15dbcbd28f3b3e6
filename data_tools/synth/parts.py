"""A small modelling kit. Every part is a closed loft, in metres, with +y up and +z the front."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import cache

import numpy as np

from data_tools.frames import axis_rotation, transform
from data_tools.meshes import Material, Mesh, join
from data_tools.seeding import Random

Span = float | tuple[float, float]  # a range, or a length centred on zero
Point = Sequence[float] | np.ndarray


class Parts:
    def __init__(self) -> None:
        self._parts: list[Mesh] = []

    def mesh(self) -> Mesh:
        """All parts, with one material per finish."""
        whole = join(self._parts)
        finishes, index = np.unique([str(material.finish) for material in whole.materials], return_inverse=True)
        materials = tuple(Material(finish) for finish in finishes.tolist())
        return replace(whole, face_material=index[whole.face_material].astype(np.int32), materials=materials)

    def box(self, finish: str, x: Span, y: Span, z: Span, radius: float = 0) -> None:
        """A cuboid, with its edges rounded to `radius`. A picture's uv spans its front."""
        centre, half = _centre_and_half(x, y, z)
        corner, outward = _box_template(3 if radius else 1)
        radius = min(radius, half.min())
        rings = corner * (half - radius) + outward * radius
        self.loft(finish, rings + centre, uv=rings[..., :2] / half[:2] / 2 + 0.5)

    def cushion(
        self, finish: str, x: Span, y: Span, z: Span, plump: float = 0.5, wrinkles: Random | None = None
    ) -> None:
        """A superellipsoid: a box at `plump` 0, with a lens's profile at 1."""
        centre, half = _centre_and_half(x, y, z)
        around = np.linspace(0, 2 * np.pi, 32 if wrinkles else 16, endpoint=False)
        up = np.linspace(-np.pi / 2, np.pi / 2, 9)
        outline = _circle(around)
        outline /= (np.abs(outline) ** 8).sum(-1, keepdims=True) ** (1 / 8)
        reach, rise = np.cos(up).clip(0) ** plump, np.sign(up) * np.abs(np.sin(up)) ** plump
        if wrinkles:  # more rings across the top, to carry the folds
            reach, rise = np.r_[reach[:-1], np.linspace(reach[-2], 0, 8)[1:]], np.r_[rise[:-1], np.ones(7)]
        rings = (reach[:, None, None] * outline + rise[:, None, None] * (0, 1, 0)) * half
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
        steps = _unit(np.diff(points, axis=0))
        tangents = _unit(np.r_[steps[:1], steps] + np.r_[steps, steps[-1:]])
        across = np.eye(3)[np.abs(tangents).max(0).argmin()]
        right = _unit(across - tangents * (tangents @ across)[:, None])
        angles = (np.arange(sides) + 0.5) * 2 * np.pi / sides
        ring = np.cos(angles)[:, None] * right[:, None] + np.sin(angles)[:, None] * np.cross(tangents, right)[:, None]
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
        outline = _circle((np.arange(sides) + 0.5) * 2 * np.pi / sides) * (1, 1, depth_ratio)
        self.loft(finish, radius * outline + y * np.array((0, 1, 0)) + at)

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
        inside_out = np.linalg.det(vertices[faces]).sum() < 0
        flat_uv = None if uv is None else uv.reshape(-1, 2)
        self._parts.append(Mesh.of(vertices, faces[:, ::-1] if inside_out else faces, Material(finish), flat_uv))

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

    def at(self, origin: Point, axis: str = "x", radians: float = 0) -> AbstractContextManager[None]:
        """Parts added inside are turned, then moved to `origin`. A negative turn about x leans them back."""
        return self.copies([transform(axis_rotation(axis, radians), np.array(origin))])

    @contextmanager
    def copies(self, transforms: Sequence[np.ndarray]) -> Iterator[None]:
        first = len(self._parts)
        yield
        self._parts[first:] = [part.moved(T) for part in self._parts[first:] for T in transforms]


def _centre_and_half(*spans: Span) -> tuple[np.ndarray, np.ndarray]:
    ends = np.array([span if isinstance(span, tuple) else (-span / 2, span / 2) for span in spans])
    return ends.mean(1), np.maximum(np.ptp(ends, axis=1) / 2, 1e-4)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def _circle(angles: np.ndarray) -> np.ndarray:
    return np.stack([np.cos(angles), np.zeros_like(angles), np.sin(angles)], axis=-1)


@cache
def _box_template(steps: int) -> tuple[np.ndarray, np.ndarray]:
    """For each vertex of a rounded box, the corner that it belongs to and its direction from there."""
    quarter = np.linspace(0, np.pi / 2, steps)
    around = np.concatenate([quarter + turn * np.pi / 2 for turn in range(4)])
    up = np.r_[quarter - np.pi / 2, quarter][:, None, None]
    corner_xz = np.repeat([(1, 0, 1), (-1, 0, 1), (-1, 0, -1), (1, 0, -1)], steps, axis=0)
    corner_y = np.repeat([(0, -1, 0), (0, 1, 0)], steps, axis=0)[:, None]
    return corner_xz + corner_y, np.cos(up) * _circle(around) + np.sin(up) * np.array((0, 1, 0))


@cache
def _loft_faces(ring_count: int, sides: int) -> np.ndarray:
    here = np.arange(ring_count * sides).reshape(ring_count, sides)
    beside = np.roll(here, -1, axis=1)
    fan = np.stack([np.zeros(sides - 2, int), np.arange(1, sides - 1), np.arange(2, sides)], axis=1)
    lower = np.stack([here[:-1], beside[:-1], beside[1:]], axis=-1).reshape(-1, 3)
    upper = np.stack([here[:-1], beside[1:], here[1:]], axis=-1).reshape(-1, 3)
    return np.concatenate([lower, upper, fan[:, ::-1], fan + here[-1, 0]])
