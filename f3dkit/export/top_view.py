"""Scenes' meshes from above, all on the same stretch of floor, for comparing them."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from data_tools.cuboids import CORNERS
from data_tools.frames import move_points
from f3dkit.export.drawing import colour_of, draw_labels, font, shaded
from f3dkit.export.overlays import numbers
from f3dkit.export.shell import room_shell
from f3dkit.export.surfaces import meshes_in_camera
from f3dkit.export.world import T_world_camera
from f3dkit.scene import Scene

_MAX_WALL_REACH_M = 8  # the top view isn't widened for walls further away

Bounds = tuple[np.ndarray, float]  # a square of the floor: its least world x and z, and its side


def _wall_ends(scene: Scene) -> np.ndarray:
    """(N, 2, 3) in the world frame."""
    walls = shell.walls if (shell := room_shell(scene)) else []
    ends = [move_points(wall.T_world_wall, np.array([(0, 0, 0), (wall.length_m, 0, 0)])) for wall in walls]
    return np.reshape(ends, (-1, 2, 3))


def plan_bounds(scenes: Sequence[Scene]) -> Bounds:
    """Around the camera, the objects and the near walls of all the scenes."""
    points = [np.array([(-1, 0, 0), (1, 0, -2)])]
    for scene in scenes:
        ends, pose = _wall_ends(scene).reshape(-1, 3), T_world_camera(scene)
        points += [ends[np.linalg.norm(ends, axis=1) < _MAX_WALL_REACH_M]]
        points += [move_points(pose @ box, CORNERS) for box in scene.objects.cuboids()]
    xz = np.concatenate(points)[:, ::2]
    side_m = float(np.ptp(xz, axis=0).max()) + 0.7
    return (xz.min(0) + xz.max(0) - side_m) / 2, side_m


def from_above(scene: Scene, side: int, bounds: Bounds) -> Image.Image:
    (corner, side_m), pose, face = bounds, T_world_camera(scene), font(max(10, side // 42))
    image = Image.new("RGB", (side, side), (247, 247, 245))
    draw = ImageDraw.Draw(image)

    def place(points_world: np.ndarray) -> list[float]:
        return ((points_world[..., ::2] - corner) * side / side_m).ravel().tolist()

    step_m = 1 if side_m < 30 else 10 ** np.ceil(np.log10(side_m / 30))
    for metres in np.ceil(corner / step_m) * step_m + np.arange(0, side_m, step_m)[:, None]:
        x, y = place(np.insert(metres, 1, 0))
        draw.line([x, 0, x, side], "gainsboro")
        draw.line([0, y, side, y], "gainsboro")
        draw.text((3, y + 1), f"{0 - metres[1]:g} m", "gray", face)
    for column in (0, scene.camera.width):
        edge = pose[:3, :3] @ ((column - scene.camera.cx) / scene.camera.fx, 0, 1)
        draw.line(place(np.array([np.zeros(3), 2 * side_m * edge])), "darkgray")
    for ends in _wall_ends(scene):
        draw.line(place(ends), (70, 70, 70), 4)
    draw.circle(place(np.zeros(3)), 4, "black")

    # Upside down, since `shaded` lights from −y.
    meshes = [mesh.moved(np.diag([1, -1, 1, 1]) @ pose) for mesh in meshes_in_camera(scene)]
    xs, zs = np.meshgrid(*(corner[:, None] + (np.arange(side) + 0.5) * side_m / side))
    shapes = shaded(meshes, np.stack([xs, np.full_like(xs, -20), zs], axis=-1), np.array([0.0, 1, 0]))
    image.paste(shapes, mask=shapes)
    for index, box in enumerate(scene.objects.cuboids()):
        outline = move_points(pose @ box, np.array([(-1, 0, 1), (1, 0, 1), (1, 0, -1), (-1, 0, -1)]) / 2)
        draw.polygon(place(outline), outline=colour_of(index))
        draw.line(place(outline[:2]), colour_of(index), 3)  # the front
    centres = np.reshape(place(move_points(pose, scene.objects.translation_m)), (-1, 2))
    draw_labels(image, numbers(scene), centres, face)
    return image
