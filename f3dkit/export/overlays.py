"""A scene's shapes, drawn over its photo, its panorama or its views."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from data_tools.cuboids import CORNERS, EDGES, projected_edges
from data_tools.frames import Camera, move_points
from data_tools.meshes import Material, Mesh
from data_tools.photos import fitted, resized
from f3dkit.export.drawing import Shader, colour_of, draw_labels, font
from f3dkit.export.shell import room_shell
from f3dkit.export.surfaces import meshes_in_camera
from f3dkit.export.world import T_world_camera
from f3dkit.plan.shapes import rectangle
from f3dkit.scene import Scene, View, panorama

MAX_NAMED = 8  # with more objects, those on the photo are only numbered
_OPACITY = 0.7
_RECESS_M = 0.1
_EDGE_POINTS = 24  # a straight edge is a curve in a panorama
_MIN_SHOWN_SHARE = 0.002  # of a view, for an object to be numbered in it


def captions(scene: Scene) -> list[str]:
    objects = scene.objects
    return [
        " ".join(category[:30].split()) + f" {score:.2f}" * (score < 1)
        for category, score in zip(objects.category.tolist(), objects.score.tolist(), strict=True)
    ]


def numbers(scene: Scene) -> list[str]:
    return [str(index + 1) for index in range(len(scene.objects))]


def scaled_photo(pixels: np.ndarray, side: int) -> Image.Image:
    return Image.fromarray(fitted(pixels, side))


def over_photo(scene: Scene, pixels: np.ndarray, side: int) -> Image.Image:
    """Or over the panorama."""
    objects, camera, image = scene.objects, scene.camera.fitted(side), scaled_photo(pixels, side)
    is_panorama = scene.projection == "equirectangular"
    rays = _panorama_rays(camera) if is_panorama else camera.rays()
    _blend(image, Shader(meshes_in_camera(scene)).render(np.zeros(3), rays)[0])
    draw = ImageDraw.Draw(image)
    for index, box in enumerate(objects.cuboids()):
        for edge in _curved_edges(box, camera) if is_panorama else projected_edges(box, camera):
            draw.line(edge.ravel().clip(-1e4, 1e4).tolist(), colour_of(index))
    labels = numbers(scene)
    if len(objects) <= MAX_NAMED:
        labels = [f"{number} {caption}" for number, caption in zip(labels, captions(scene), strict=True)]
    centres = objects.box_2d.reshape(-1, 2, 2).mean(1) * camera.width / scene.camera.width
    if is_panorama:
        centres[:, 0] %= camera.width  # a box across the seam ends beyond the right side
    draw_labels(image, labels, centres, font(int(np.clip(side // 55, 10, 13))))
    return image


def over_views(scene: Scene, views: Sequence[View], size: tuple[int, int]) -> list[Image.Image]:
    """Each as large as fits that width and height. A view that has lost its photo is grey."""
    shader, images = Shader(meshes_in_camera(scene), _wall_screens(scene)), []
    for view in views:
        shape = np.array([view.camera.width, view.camera.height])
        camera = view.camera.resized(*(shape * (size / shape).min()).round().clip(min=1).astype(int).tolist())
        image = Image.new("RGB", (camera.width, camera.height), "gainsboro")
        if view.pixels is not None:
            image = Image.fromarray(resized(view.pixels, camera.width, camera.height))
        origin, rays = camera.world_rays(view.T_scene_camera)
        shapes, owners = shader.render(origin, rays.reshape(camera.height, camera.width, 3))
        _blend(image, shapes)
        rows, columns = np.nonzero(owners >= 0)
        counts, *sums = (np.bincount(owners[rows, columns], own, len(scene.objects)) for own in (None, columns, rows))
        is_shown = counts > _MIN_SHOWN_SHARE * owners.size
        labels = [number * shown for number, shown in zip(numbers(scene), is_shown.tolist(), strict=True)]
        draw_labels(image, labels, np.transpose(sums) / counts.clip(min=1)[:, None], font(10))
        images.append(image)
    return images


def _wall_screens(scene: Scene) -> list[Mesh]:
    """In the scene's frame. Each stands a little behind its wall, so as not to hide what is set into that."""
    if (shell := room_shell(scene)) is None:
        return []
    T_camera_world, screens = np.linalg.inv(T_world_camera(scene)), []
    for wall in shell.walls:
        corners = np.c_[rectangle(0, 0, wall.length_m, shell.height_m), np.full(4, -_RECESS_M)]
        screen = Mesh.of(corners, np.array([(0, 1, 2), (0, 2, 3)]), Material())
        screens.append(screen.moved(T_camera_world @ wall.T_world_wall))
    return screens


def _blend(image: Image.Image, shapes: Image.Image) -> None:
    image.paste(shapes, mask=shapes.getchannel("A").point(lambda alpha: alpha * _OPACITY))


def _panorama_rays(camera: Camera) -> np.ndarray:
    """From one row's and one column's, which is much faster than from every pixel."""
    x, y = np.arange(camera.width) + 0.5, np.arange(camera.height) + 0.5
    level = panorama.rays_through(camera, np.c_[x, np.full_like(x, camera.cy)]).astype(np.float32)
    _, down, ahead = panorama.rays_through(camera, np.c_[np.full_like(y, camera.cx), y]).astype(np.float32).T
    rays = ahead[:, None, None] * level
    rays[..., 1] = down[:, None]
    return rays


def _curved_edges(box: np.ndarray, camera: Camera) -> list[np.ndarray]:
    """An edge across the seam is given twice, once for each side."""
    starts, ends = move_points(box, CORNERS)[EDGES.T]
    curves = panorama.project(camera, np.linspace(starts, ends, _EDGE_POINTS, axis=1))
    curves[..., 0] = np.unwrap(curves[..., 0], period=camera.width)
    turns = curves[:, -1, 0] // camera.width
    return [*curves, *(curves - np.outer(turns, (camera.width, 0))[:, None])[turns != 0]]
