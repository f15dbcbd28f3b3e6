"""A scene as MJCF, for MuJoCo: STEM.xml, and its meshes and textures in STEM.assets."""

from functools import cache
from xml.etree.ElementTree import Element

import numpy as np

from data_tools.frames import wxyz_from_matrix
from data_tools.store.bundles import Bundle, Content, portable
from f3dkit.export.cameras import T_CAMERA_OPENGL, PlacedCamera, placed_cameras
from f3dkit.export.mjcf.assets import Assets
from f3dkit.export.mjcf.bodies import T_ZUP_YUP, Body, scene_bodies
from f3dkit.export.mjcf.convex import is_box, with_volume
from f3dkit.export.mjcf.standing import make_stand
from f3dkit.export.part import Part
from f3dkit.export.text import distinct, element, legal_text, xml_bytes
from f3dkit.export.texturing import textured_primitives
from f3dkit.scene import Scene

_VISUAL, _COLLISION = "f3dkit_visual", "f3dkit_collision"  # a robot's file often has classes of the plain names
_MAX_RENDER_SIDE = 1920  # pixels
_SENSOR_WIDTH_M = 0.036  # any would do
_SHELF_RGBA = (0.6, 0.6, 0.6, 0.4)


def mjcf_content(scene: Scene, parts: list[Part], title: str) -> Content:
    bodies, cameras, assets = scene_bodies(scene, parts), placed_cameras(scene), Assets()
    shelves, excluded = make_stand(scene, bodies)
    labels = [body.part.name for body in bodies] + [f"{shelf.part.name}-shelf" for shelf in shelves]
    names = dict(zip(bodies + shelves, distinct(map(legal_text, labels)), strict=True))

    root = _settings(title, cameras[0])
    world = element(root, "worldbody")
    element(world, "geom", name="room-ground", class_=_COLLISION, type="plane", size=(0, 0, 1))
    for camera in cameras:
        _add_camera(world, camera)
    for body, primitives in zip(bodies, textured_primitives(parts), strict=True):
        own, T_body_part = _add_body(world, body, names[body], assets), body.T_body_part
        for primitive in primitives:
            mesh, material = assets.add_mesh(primitive, T_body_part), assets.add_material(primitive.material)
            element(own, "geom", class_=_VISUAL, mesh=mesh, material=material)
    for shelf in shelves:  # shown, so that nothing seems to float
        for geom in _add_body(world, shelf, names[shelf], assets):
            geom.attrib |= element(None, "geom", group=2, rgba=_SHELF_RGBA).attrib
    if excluded:
        contact = element(root, "contact")
        for one, other in sorted(sorted(names[body] for body in pair) for pair in excluded):
            element(contact, "exclude", body1=one, body2=other)
    root.append(assets.element)

    @cache
    def bundle(stem: str) -> Bundle:
        files = assets.files_in(f"{portable(stem)}.assets")
        return Bundle(xml_bytes(root), files)

    return bundle


def _settings(title: str, camera: PlacedCamera) -> Element:
    """The physics are MuJoCo's defaults. Groups 2 and 3 are the usual ones for what is shown and what collides."""
    root, picture = element(None, "mujoco", model=title), camera.intrinsics.fitted(_MAX_RENDER_SIDE)
    visual = element(root, "visual")
    element(visual, "global", offwidth=picture.width, offheight=picture.height)
    element(visual, "headlight", ambient=(0.55,) * 3, diffuse=(0.45,) * 3, specular=(0.1,) * 3)  # colours are albedos
    defaults = element(root, "default")
    shown = element(defaults, "default", class_=_VISUAL)
    element(shown, "geom", type="mesh", group=2, contype=0, conaffinity=0, density=0)
    element(element(defaults, "default", class_=_COLLISION), "geom", group=3)
    return root


def _pose(T_parent_own: np.ndarray) -> dict[str, np.ndarray]:
    return {"pos": T_parent_own[:3, 3], "quat": wxyz_from_matrix(T_parent_own[:3, :3])}


def _add_camera(world: Element, camera: PlacedCamera) -> None:
    lens = camera.intrinsics
    element(
        world,
        "camera",
        name=camera.name,
        **_pose(T_ZUP_YUP @ camera.T_world_camera @ T_CAMERA_OPENGL),
        resolution=(lens.width, lens.height),
        sensorsize=(_SENSOR_WIDTH_M, _SENSOR_WIDTH_M * lens.height / lens.width),
        focalpixel=(lens.fx, lens.fy),
        principalpixel=(lens.width / 2 - lens.cx, lens.height / 2 - lens.cy),
    )


def _add_body(world: Element, body: Body, name: str, assets: Assets) -> Element:
    own = element(world, "body", name=name, **_pose(body.T_world_body))
    if inertial := body.inertial:
        element(own, "freejoint", name=name)
        inertia = inertial.inertia_kg_m2[(0, 1, 2, 0, 0, 1), (0, 1, 2, 1, 2, 2)]
        element(own, "inertial", pos=inertial.centre_m, mass=round(inertial.mass_kg, 4), fullinertia=inertia)
    for piece in body.pieces:
        if is_box(piece) and np.ptp(piece, axis=0).min() > 1e-4:
            element(own, "geom", class_=_COLLISION, type="box", pos=piece.mean(0), size=np.ptp(piece, axis=0) / 2)
        else:
            element(own, "geom", class_=_COLLISION, type="mesh", mesh=assets.add_hull(with_volume(piece), name))
    return own
