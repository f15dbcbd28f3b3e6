"""A scene as a picture: its shapes over the photo, beside the same from above."""

import io
import textwrap
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, PngImagePlugin

from data_tools.cuboids import CORNERS, projected_edges
from data_tools.frames import move_points
from data_tools.photos import fitted
from f3dkit.export.drawing import colour_of, draw_labels, font, shaded, sheet
from f3dkit.export.shell import room_shell
from f3dkit.export.summary import printable
from f3dkit.export.surfaces import meshes_in_camera
from f3dkit.export.world import T_world_camera
from f3dkit.scene import Scene

_SIDE = 720  # pixels along the photo's longer side
_MIN_PLAN_SIDE = 480
_OPACITY = 0.7
_MAX_NAMED = 8  # with more objects, those on the photo are only numbered
_LEGEND_ROW_PX = 22
_MAX_WALL_REACH_M = 8  # the top view isn't widened for walls further away

Bounds = tuple[np.ndarray, float]  # a square of the floor: its least world x and z, and its side


def picture_bytes(scene: Scene, pixels: np.ndarray, note: str = "") -> bytes:
    left = over_photo(scene, pixels, _SIDE)
    picture = sheet([[left, from_above(scene, max(left.height, _MIN_PLAN_SIDE), plan_bounds([scene]))]])
    if len(scene.objects) > _MAX_NAMED:
        picture = sheet([[picture], [_legend(scene, picture.width)]])
    notes = [note, *(warning.message for warning in scene.warnings)]
    if lines := [line for text in notes for line in textwrap.wrap(printable(text), picture.width // 8)]:
        banner = Image.new("RGB", (picture.width, 19 * len(lines) + 4), "white")
        ImageDraw.Draw(banner).text((4, 3), "\n".join(lines), "firebrick", font(14))
        picture = sheet([[banner], [picture]])
    signature = PngImagePlugin.PngInfo()
    signature.add_text("Software", "f3dkit")
    picture.save(file := io.BytesIO(), "PNG", pnginfo=signature, compress_level=2)
    return file.getvalue()


def _captions(scene: Scene) -> list[str]:
    objects = scene.objects
    return [
        " ".join(category[:30].split()) + f" {score:.2f}" * (score < 1)
        for category, score in zip(objects.category.tolist(), objects.score.tolist(), strict=True)
    ]


def _numbers(scene: Scene) -> list[str]:
    return [str(index + 1) for index in range(len(scene.objects))]


def _legend(scene: Scene, width: int) -> Image.Image:
    """Each object's number and caption, down as many columns as fit."""
    captions, face, indent = _captions(scene), font(14), 32
    column_width = indent + max(map(face.getlength, captions)) + 16
    rows = int(np.ceil(len(captions) / max(1, width // column_width)))
    places = np.transpose(np.divmod(np.arange(len(captions)), rows)) * (column_width, _LEGEND_ROW_PX)
    places += (indent / 2, _LEGEND_ROW_PX / 2)
    image = Image.new("RGB", (width, rows * _LEGEND_ROW_PX), "white")
    draw_labels(image, _numbers(scene), places, face)
    for (x, y), caption in zip(places, captions, strict=True):
        ImageDraw.Draw(image).text((x + indent / 2, y), caption, "black", face, "lm")
    return image


def scaled_photo(pixels: np.ndarray, side: int) -> Image.Image:
    return Image.fromarray(fitted(pixels, side))


def over_photo(scene: Scene, pixels: np.ndarray, side: int) -> Image.Image:
    objects, camera, image = scene.objects, scene.camera.fitted(side), scaled_photo(pixels, side)
    shapes = shaded(meshes_in_camera(scene), np.zeros(3), camera.rays())
    image.paste(shapes, mask=shapes.getchannel("A").point(lambda alpha: alpha * _OPACITY))
    draw = ImageDraw.Draw(image)
    for index, box in enumerate(objects.cuboids()):
        for edge in projected_edges(box, camera):
            draw.line(edge.ravel().clip(-1e4, 1e4).tolist(), colour_of(index))
    labels = _numbers(scene)
    if len(objects) <= _MAX_NAMED:
        labels = [f"{number} {caption}" for number, caption in zip(labels, _captions(scene), strict=True)]
    centres = objects.box_2d.reshape(-1, 2, 2).mean(1) * camera.width / scene.camera.width
    draw_labels(image, labels, centres, font(max(10, side // 55)))
    return image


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
    draw_labels(image, _numbers(scene), centres, face)
    return image
