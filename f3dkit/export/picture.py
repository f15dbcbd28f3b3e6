"""A scene as a picture: its shapes over the photo, the same from above, and the empty room's depth."""

import warnings
from pathlib import Path

import cv2
import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from data_tools.frames import matrix_from_wxyz, transform
from data_tools.meshes import Mesh, join
from data_tools.render.raycast import RayCaster
from data_tools.store.files import atomic
from f3dkit.export.surfaces import object_mesh
from f3dkit.scene import Scene

_SIDE = 640  # pixels along the photo's longer side
_PLAN_SIDE = 400
_COLOURS = colormaps["tab10"](np.arange(10))[:, :3]


def write_picture(scene: Scene, pixels: np.ndarray, path: Path, note: str = "") -> Path:
    objects = scene.objects
    meshes = [object_mesh(objects, index).moved(objects.T_camera_object(index)) for index in range(len(objects))]
    figure = Figure(figsize=(14, 5), layout="tight")
    over_photo, from_above, layout = figure.subplots(1, 3, width_ratios=(1.5, 1, 0.8))
    _draw_over_photo(over_photo, scene, pixels, meshes)
    _draw_from_above(from_above, scene, meshes)
    near_m, far_m = np.percentile(scene.layout_depth_m, (1, 99))
    extent = (0, scene.camera.width, scene.camera.height, 0)
    depth = layout.imshow(
        scene.layout_depth_m, cmap="viridis_r", vmin=near_m, vmax=far_m, extent=extent, interpolation="bilinear"
    )
    figure.colorbar(depth, ax=layout, location="bottom", label="metres", shrink=0.8)
    layout.set(title="Depth of the empty room", xticks=(), yticks=())
    if note:
        figure.suptitle(note, color="firebrick", parse_math=False)
    with atomic(path) as partial, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # a category in a script that the font lacks
        figure.savefig(partial, dpi=100, metadata={"Software": "f3dkit"})
    return path


def _draw_over_photo(axes: Axes, scene: Scene, pixels: np.ndarray, meshes: list[Mesh]) -> None:
    full = scene.camera
    camera = full.resized(*(round(side * _SIDE / max(full.width, full.height)) for side in (full.width, full.height)))
    extent = (0, full.width, full.height, 0)
    axes.imshow(cv2.resize(pixels, (camera.width, camera.height), interpolation=cv2.INTER_AREA), extent=extent)
    axes.imshow(_shaded(meshes, np.zeros(3), camera.rays()) * (1, 1, 1, 0.72), extent=extent)
    for index, (x1, y1, x2, y2) in enumerate(scene.objects.box_2d):
        colour = _COLOURS[index % len(_COLOURS)]
        axes.add_patch(Rectangle((x1, y1), x2 - x1, y2 - y1, fill=False, color=colour))
        label = f"{index + 1} {scene.objects.category[index][:30]} {scene.objects.score[index]:.2f}"
        backing = {"color": colour, "pad": 1}
        axes.text(
            max(x1, 0), max(y1, 0), label, color="white", size=8, va="top", bbox=backing, parse_math=False, clip_on=True
        )
    axes.set(title="Shapes over the photo", xticks=(), yticks=(), xlim=extent[:2], ylim=extent[2:])


def _draw_from_above(axes: Axes, scene: Scene, meshes: list[Mesh]) -> None:
    """In a level frame under the camera: x right, y down and z ahead."""
    T_level_camera = transform(_level_from_camera(scene), np.zeros(3))
    meshes = [mesh.moved(T_level_camera) for mesh in meshes]
    points = np.concatenate([[(-1, 0, 0), (1, 0, 2)], *(mesh.vertices for mesh in meshes)])
    middle, reach = (points.min(0) + points.max(0)) / 2, np.ptp(points[:, ::2], axis=0).max() / 2 + 0.3
    steps = np.linspace(-reach, reach, _PLAN_SIDE)
    x, z = np.meshgrid(middle[0] + steps, middle[2] - steps)
    origins = np.stack([x, np.full_like(x, points[:, 1].min() - 1), z], axis=-1)
    extent = (x.min(), x.max(), z.min(), z.max())
    axes.imshow(_shaded(meshes, origins, np.array([0.0, 1, 0])), extent=extent, zorder=2)
    camera = scene.camera
    for side in (-camera.cx, camera.width - camera.cx):
        axes.plot([0, 50 * side / camera.fx], [0, 50], color="grey", linewidth=0.8)
    for index, mesh in enumerate(meshes):
        centre = mesh.vertices.mean(0)
        axes.text(centre[0], centre[2], str(index + 1), ha="center", va="center", size=8)
    ticks = {
        name: np.arange(np.ceil(low), high) for name, low, high in (("xticks", *extent[:2]), ("yticks", *extent[2:]))
    }
    axes.set(title="From above, in metres", **ticks, xlim=extent[:2], ylim=extent[2:])
    axes.grid(color="0.88")


def _level_from_camera(scene: Scene) -> np.ndarray:
    """Without a predicted `up`, the objects' own up axes say where it is."""
    ups = np.r_[matrix_from_wxyz(scene.objects.rotation_wxyz)[:, :, 1], [(0, -0.01, 0)]]
    down = -np.array(scene.up or ups.sum(0))
    right = np.cross(down, (0, 0, 1))
    axes = np.array([right, down, np.cross(right, down)])
    return axes / np.linalg.norm(axes, axis=1, keepdims=True)


def _shaded(meshes: list[Mesh], origins: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """RGBA for (H, W, 3) rays, with each mesh in its own colour."""
    origins, directions = np.broadcast_arrays(origins, directions)
    rgba = np.zeros((*origins.shape[:2], 4))
    if meshes:
        whole = join(meshes)
        face = (
            RayCaster(whole).first_hits(origins.reshape(-1, 3), directions.reshape(-1, 3)).face.reshape(rgba.shape[:2])
        )
        hit = face[face >= 0]
        a, b, c = whole.vertices[whole.faces[hit]].transpose(1, 0, 2)
        normal = np.cross(b - a, c - a)
        light = 0.7 + 0.4 * normal @ (-0.35, -0.8, -0.48) / np.linalg.norm(normal, axis=1).clip(min=1e-12)
        colour = _COLOURS[whole.face_material[hit] % len(_COLOURS)] * 0.8 + 0.2
        rgba[face >= 0] = np.c_[colour * light[:, None], np.ones(len(hit))].clip(0, 1)
    return rgba
