"""A scene as a picture: its shapes over the photo, with its floor plan."""

import io
import textwrap
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw, PngImagePlugin

from data_tools.cuboids import CORNERS
from data_tools.frames import move_points
from f3dkit.export.drawing import colour_of, draw_labels, font, shaded, sheet
from f3dkit.export.overlays import MAX_NAMED, captions, numbers, over_photo, over_views, scaled_photo  # noqa: F401
from f3dkit.export.plan_image import plan_image
from f3dkit.export.shell import room_shell
from f3dkit.export.summary import printable
from f3dkit.export.surfaces import meshes_in_camera
from f3dkit.export.world import T_world_camera
from f3dkit.plan.drawing.cameras import view_letter
from f3dkit.scene import Scene

_SIDE = 720  # pixels along the photo's longer side
_MIN_PLAN_HEIGHT = 540
_PANORAMA_WIDTH, _PANORAMA_PLAN_HEIGHT = 1152, 720
_SCAN_PLAN_SIZE = (1000, 900)
_VIEW_SIZE, _VIEW_GRID = (296, 222), (4, 2)  # of a scan's photos: the pixels of each, and the most rows and columns
_LEGEND_ROW_PX = 22
_MAX_WALL_REACH_M = 8  # the top view isn't widened for walls further away

Bounds = tuple[np.ndarray, float]  # a square of the floor: its least world x and z, and its side


def picture_bytes(scene: Scene, pixels: np.ndarray, note: str = "", units: str = "metric") -> bytes:
    if scene.views:
        picture = _beside([plan_image(scene, _SCAN_PLAN_SIZE, units), _views(scene, pixels)])
    elif scene.projection == "equirectangular":
        plan = plan_image(scene, (_PANORAMA_WIDTH, _PANORAMA_PLAN_HEIGHT), units)
        picture = sheet([[over_photo(scene, pixels, _PANORAMA_WIDTH)], [_centred(plan, _PANORAMA_WIDTH, plan.height)]])
    else:
        left = over_photo(scene, pixels, _SIDE)
        picture = _beside([left, plan_image(scene, (_SIDE, max(left.height, _MIN_PLAN_HEIGHT)), units)])
    if len(scene.objects) > (0 if scene.views else MAX_NAMED):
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


def _centred(image: Image.Image, width: int, height: int) -> Image.Image:
    page = Image.new("RGB", (width, height), "white")
    page.paste(image, ((width - image.width) // 2, (height - image.height) // 2))
    return page


def _beside(images: Sequence[Image.Image]) -> Image.Image:
    height = max(image.height for image in images)
    return sheet([[_centred(image, image.width, height) for image in images]])


def _views(scene: Scene, first_pixels: np.ndarray) -> Image.Image:
    """As many as fit, evenly chosen, each with the letter that its camera has on the plan."""
    views, (most_rows, most_columns) = [replace(scene.views[0], pixels=first_pixels), *scene.views[1:]], _VIEW_GRID
    chosen = np.linspace(0, len(views) - 1, min(len(views), most_rows * most_columns), dtype=int).tolist()
    tiles = over_views(scene, [views[index] for index in chosen], _VIEW_SIZE)
    for index, tile in zip(chosen, tiles, strict=True):
        name = printable(f"{view_letter(index)}  {views[index].file}")
        ImageDraw.Draw(tile).text((4, 2), name, "white", font(13), stroke_width=2, stroke_fill="black")
    columns = -(-len(tiles) // most_rows)
    tiles += [Image.new("RGB", (1, 1), "white")] * (-len(tiles) % columns)
    return sheet([tiles[start : start + columns] for start in range(0, len(tiles), columns)])


def _legend(scene: Scene, width: int) -> Image.Image:
    """Each object's number and caption, down as many columns as fit."""
    words, face, indent = captions(scene), font(14), 32
    column_width = indent + max(map(face.getlength, words)) + 16
    rows = int(np.ceil(len(words) / max(1, width // column_width)))
    places = np.transpose(np.divmod(np.arange(len(words)), rows)) * (column_width, _LEGEND_ROW_PX)
    places += (indent / 2, _LEGEND_ROW_PX / 2)
    image = Image.new("RGB", (width, rows * _LEGEND_ROW_PX), "white")
    draw_labels(image, numbers(scene), places, face)
    for (x, y), caption in zip(places, words, strict=True):
        ImageDraw.Draw(image).text((x + indent / 2, y), caption, "black", face, "lm")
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
    """The meshes themselves, on a given stretch of floor, for comparing scenes."""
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
