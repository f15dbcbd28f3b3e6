"""The floor, the walls and the ceiling, with their textures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from data_tools.meshes import Material, Mesh
from f3dkit.export.colours import are_within, dominant_colour, to_srgb
from f3dkit.export.evidence import Evidence, showing
from f3dkit.export.filling import smoothly_filled
from f3dkit.export.materials import PbrMaterial, finish_material, likeliest_albedo, usual_albedo
from f3dkit.export.panels import Panel
from f3dkit.export.part import Part
from f3dkit.export.rectifying import Rectangle, rectified
from f3dkit.export.surfaces import grid_faces
from f3dkit.export.textures import plain_texture, room_texture
from f3dkit.export.visibility import MISFIT_PX, eroded, grown
from f3dkit.export.world import T_world_camera
from f3dkit.scene import Scene

_MAX_SIDE, _MAX_WINDOW = 1536, {"floor": 200_000, "wall": 100_000, "ceiling": 40_000}  # texels
_MIN_PIXELS = 60  # of the evidence's maps, to tell a colour from
_MIN_OUTSIDE_BOXES = 0.2  # the share of a surface's pixels that is enough to do without those in objects' 2D boxes
_SAME_PAINT = np.array([1.0, 0.4, 0.13])  # how far light alone changes a wall's lightness, warmth and tint
_MIN_ACCENT_SHARE = 0.15  # of the walls' pixels in one view, for a wall to have a paint of its own


@dataclass(frozen=True, eq=False)
class _Paint:
    albedo: np.ndarray
    pixels: int  # that show it


def panel_mesh(panel: Panel) -> Mesh:
    """In the world frame, with a texture spanning it."""
    uv = (panel.points - panel.points.min(0)) / np.ptp(panel.points, axis=0)
    return Mesh.of(panel.in_world(panel.points), panel.faces, Material(panel.kind), uv)


def panel_parts(scene: Scene, views: Sequence[Evidence], panels: list[Panel]) -> list[Part]:
    T_scene_world, parts = np.linalg.inv(T_world_camera(scene)), []
    masks = [_clear_pixels(views, len(scene.objects) + number) for number in range(len(panels))]
    paints = [_paint(clear, panel.kind) for panel, clear in zip(panels, masks, strict=True)]
    walls = [paint for panel, paint in zip(panels, paints, strict=True) if panel.kind == "wall"]
    for panel, clear, paint in zip(panels, masks, paints, strict=True):
        albedo = _wall_albedo(paint, walls, len(views)) if panel.kind == "wall" else paint.albedo
        rectangle = Rectangle(T_scene_world @ panel.T_world_panel, panel.points.min(0), np.ptp(panel.points, axis=0))
        surface = rectified(clear, rectangle, _MAX_SIDE, _MAX_WINDOW[panel.kind])
        texture = room_texture(surface, albedo, panel.kind == "floor") if surface else plain_texture(albedo)
        material = replace(finish_material(panel.name, panel.kind, albedo), texture=texture)
        parts.append(Part(panel.name, panel_mesh(panel), (material,), np.eye(4)))
    return parts


def layout_mesh(scene: Scene) -> Mesh:
    """The layout depth in the camera frame, with the photo as its texture."""
    rows, columns = scene.layout_depth_m.shape
    points = scene.camera.resized(columns, rows).rays() * scene.layout_depth_m[..., None]
    uv = np.dstack(np.meshgrid((np.arange(columns) + 0.5) / columns, 1 - (np.arange(rows) + 0.5) / rows))
    faces = grid_faces(np.ones((rows - 1, columns - 1), bool))
    return Mesh.of(points.reshape(-1, 3), faces, Material("wall"), uv.reshape(-1, 2))


def layout_part(scene: Scene, views: Sequence[Evidence], mesh: Mesh) -> Part:
    """With no planes to rectify, its texture is the photo with the objects painted out."""
    texture = plain_texture(usual_albedo("wall"))
    if views and (is_clear := _outside_boxes(views[0], _is_room(views[0]))).any():
        texture = smoothly_filled(np.rint(255 * to_srgb(views[0].albedo)).astype(np.uint8), is_clear)
    material = PbrMaterial("room", texture.mean((0, 1)) / 255, texture=texture)
    return Part("room", mesh.moved(T_world_camera(scene)), (material,), np.eye(4))


def _is_room(evidence: Evidence) -> np.ndarray:
    return evidence.is_inside & ~grown(evidence.is_object, MISFIT_PX)


def _outside_boxes(evidence: Evidence, mask: np.ndarray) -> np.ndarray:
    outside = mask & ~evidence.in_boxes(range(len(evidence.boxes)))
    return outside if outside.sum() >= _MIN_OUTSIDE_BOXES * mask.sum() else mask


def _clear_pixels(views: Sequence[Evidence], mesh: int) -> dict[Evidence, np.ndarray]:
    """Where each view should show a panel and nothing else, from the best view on."""
    return {
        view: _outside_boxes(view, _is_room(view) & eroded(view.seen.mesh == mesh, MISFIT_PX))
        for view in showing(views, mesh)
    }


def _paint(clear: dict[Evidence, np.ndarray], kind: str) -> _Paint:
    if (pixels := sum(map(np.count_nonzero, clear.values()))) < _MIN_PIXELS:
        return _Paint(usual_albedo(kind), 0)
    albedo = np.concatenate([view.albedo[mask] for view, mask in clear.items()])
    return _Paint(likeliest_albedo(kind, dominant_colour(albedo)), pixels)


def _wall_albedo(wall: _Paint, walls: list[_Paint], view_count: int) -> np.ndarray:
    """Walls that only the light sets apart get one paint, and so does any of which too little is seen."""
    albedos, pixels = np.array([own.albedo for own in walls]), np.array([own.pixels for own in walls])
    shared = are_within(albedos[:, None], albedos, _SAME_PAINT) * pixels
    main, own = shared[shared.sum(1).argmax()], shared[walls.index(wall)]
    is_accent = (
        not main[walls.index(wall)]
        and (own * (main == 0)).sum() * np.sqrt(view_count) > _MIN_ACCENT_SHARE * pixels.sum()
    )
    weights = own * (main == 0) if is_accent else main
    return np.average(albedos, 0, weights) if weights.any() else wall.albedo
