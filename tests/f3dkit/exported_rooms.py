"""A room for the tests of the formats, and a way to see what a file's meshes look like."""

from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np

from data_tools.meshes import Material, Mesh, join
from data_tools.raycast import RayCaster
from data_tools.synth.designs import Design
from f3dkit.export.parts import scene_parts
from f3dkit.export.world import T_world_camera
from f3dkit.scene import Support
from tests.f3dkit.test_room_export import room_scene

AWKWARD = 'Ma "salle" à <b>&\'#\\ 客厅\n\x1b\udcff'  # the last is a byte that a file's name may hold
AWKWARD_IN_XML = AWKWARD[:-2] + "\ufffd" * 2
L_ROOM = [(-2, 1), (-2, -4), (1, -4), (1, -2.5), (2.5, -2.5), (2.5, 1), (-2, 1)]
FLOOR = Support("floor")
THINGS = [  # class, centre, size and turn; kind; support
    (("table", (-0.6, 0.37, -2.4), (1.3, 0.74, 0.8), 0.3), "legged", FLOOR),
    (("chair", (-0.45, 0.45, -1.95), (0.45, 0.9, 0.5), np.pi + 0.3), "dining", FLOOR),  # tucked under the table
    (("lamp", (-0.8, 0.99, -2.45), (0.3, 0.5, 0.3), 0), "table", Support("object", 0)),
    (("door", (-2, 1.02, -1.5), (0.9, 2.04, 0.08), np.pi / 2), "flush", Support("wall", 0)),
    (("window", (-0.6, 1.6, -4), (1.2, 1.0, 0.1), 0), "casement", Support("wall", 1)),
    (("chair", (1.5, 0.45, 0.2), (0.45, 0.9, 0.5), 2), "dining", FLOOR),  # it matches the other
    ((AWKWARD, (1.6, 0.3, -1.8), (0.6, 0.6, 0.6), 0), None, FLOOR),  # a free-form dome
]


def room_with(things, corners=L_ROOM):
    """It is turned against the camera."""
    scene = room_scene(pairwise(corners), [pose for pose, _, _ in things], pitch=0.25, turn=0.4)
    designs = [kind and Design(pose[0], kind) for pose, kind, _ in things]
    objects = replace(scene.objects, design=designs, support=[support for _, _, support in things])
    objects.voxels[:] = np.linalg.norm((np.indices((32,) * 3).T - (15.5, 0, 15.5)) / (16, 32, 16), axis=-1) < 1
    camera = replace(scene.camera, cx=170, cy=110, fy=200)
    return replace(scene, objects=objects.with_voxels_of_meshes(), camera=camera)


@cache
def painted_room():
    """The scene, and its parts: the floor and the walls have four colours each, and the dome goes from red to blue."""
    scene, parts = room_with(THINGS), []
    quarters = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 0)]], np.uint8)
    for part in scene_parts(scene):
        if part.name.startswith(("room-floor", "room-wall")):
            texture = quarters.repeat(100, 0).repeat(70, 1)
            part = replace(part, materials=(replace(part.materials[0], texture=texture),))
        elif part.name.startswith(AWKWARD):
            rise = part.mesh.vertices[:, 1] / 0.6 + 0.5
            part = replace(part, colours=np.c_[1 - rise, np.full(len(rise), 0.2), rise].clip(0, 1))
        parts.append(part)
    return scene, parts


def rays_round_camera(scene):
    directions = np.random.default_rng(0).normal(size=(20_000, 3))
    return T_world_camera(scene)[:3, 3], directions / np.linalg.norm(directions, axis=1, keepdims=True)


def appearance(mesh, origin, rays, vertex_colours=None):
    """The distance and the sRGB colour that each ray meets. Vertex colours that aren't NaN win."""
    hits = RayCaster(mesh).first_hits(origin, rays)
    weights, corners = np.c_[1 - hits.barycentric.sum(1), hits.barycentric][..., None], mesh.faces[hits.face]
    colours, uv = np.zeros((len(rays), 3)), (weights * mesh.uv[corners]).sum(1) % 1
    for number, material in enumerate(mesh.materials):
        at, texture = mesh.face_material[hits.face] == number, material.texture
        if texture is None:
            colours[at] = material.colour
        else:
            columns, rows = (uv[at] * 0.9999 * texture.shape[1::-1]).astype(int).T
            colours[at] = texture[::-1][rows, columns] / 255
    if vertex_colours is not None:
        blended = (weights * vertex_colours[corners]).sum(1)
        colours = np.where(np.isnan(blended), colours, blended)
    return hits.distance, colours


def assert_looks_like_the_room(mesh: Mesh):
    """From the camera's place, in every direction. The mesh is in the world frame."""
    scene, parts = painted_room()
    looks = [tuple(Material(colour=own.colour, texture=own.texture) for own in part.materials) for part in parts]
    whole = join([replace(p.mesh.moved(p.T_world_part), materials=own) for p, own in zip(parts, looks, strict=True)])
    vertex_colours = [np.full(p.mesh.vertices.shape, np.nan) if p.colours is None else p.colours for p in parts]
    origin, rays = rays_round_camera(scene)
    distances_m, colours = appearance(whole, origin, rays, np.concatenate(vertex_colours))
    shown_m, shown = appearance(mesh, origin, rays)
    agrees = (np.abs(shown_m - distances_m) < 0.005) & (np.abs(shown - colours).max(1) < 0.08)
    faces = RayCaster(whole).first_hits(origin, rays).face
    owners = np.repeat(np.arange(len(parts)), [len(part.mesh.faces) for part in parts])[faces]
    shares = {part.name: agrees[owners == number].mean() for number, part in enumerate(parts) if number in owners}
    assert len(shares) >= len(parts) - 1 and min(shares.values()) > 0.9, shares
