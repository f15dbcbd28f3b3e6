"""Rooms made by hand, in plan coordinates: metres right and ahead of the camera."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from data_tools.frames import Camera, axis_rotation, transform, wxyz_from_matrix
from data_tools.synth.designs import Design, kinds_of
from f3dkit.scene import Intervals, Plane, Scene, SceneObjects, View
from f3dkit.scene.panorama import panorama_camera, project

EYE_M, CEILING_M = 1.5, 2.5
LENS = Camera.centred(320, 240, 220)


def in_camera(x, y, height_m):
    return np.array([x, EYE_M - height_m, y], float)


def thing(category, x, y, size_m, facing_deg=0, bottom_m=0.0, kind=None, **attributes):
    """At 0° it faces the way that the camera looks from, and it turns anticlockwise."""
    kinds = kinds_of(category)
    design = Design(category, kind or kinds[0].name, attributes) if kinds else None
    rotation = np.diag([1.0, -1, -1]) @ axis_rotation("y", np.radians(facing_deg))
    return category, in_camera(x, y, bottom_m + size_m[1] / 2), wxyz_from_matrix(rotation), size_m, design


def room(corners, things=(), closed=True, reach=0.2):
    """One level photo. The corners run clockwise, and each interval is a factor of exp(reach) either way."""
    planes = [Plane("floor", [0, -1, 0], EYE_M), Plane("ceiling", [0, 1, 0], CEILING_M - EYE_M)]
    for left, right in pairwise([*corners, *corners[:closed]]):
        ends = np.array([in_camera(*left, 0), in_camera(*right, 0)])
        normal = np.cross(ends[1] - ends[0], (0, -1, 0)) / np.linalg.norm(ends[1] - ends[0])
        planes.append(Plane("wall", normal.tolist(), float(-normal @ ends[0]), ends.tolist()))
    objects, count = SceneObjects.none(), len(things)
    if things:
        names, centres, rotations, sizes, designs = map(np.array, zip(*things, strict=True))
        sizes, grids = sizes.astype(float), np.ones((count, 32, 32, 32), np.float16)
        pose = centres, rotations, sizes
        objects = SceneObjects(names, np.full(count, 0.9), np.zeros((count, 4)), *pose, grids, sizes, designs)
    factors = np.exp([-reach, reach])
    distances_m = np.linalg.norm(objects.translation_m, axis=1)
    intervals = Intervals(distances_m[:, None] * factors, objects.size_m[..., None] * factors)
    return Scene(LENS, "given", objects, np.ones((6, 8), np.float32), (0.0, -1.0, 0.0), tuple(planes), intervals)


def as_panorama(scene):
    camera = panorama_camera(512, 256)
    box_2d = np.tile(project(camera, scene.objects.translation_m), 2) + np.array([-4, -4, 4, 4])
    return replace(scene, camera=camera, projection="equirectangular", objects=replace(scene.objects, box_2d=box_2d))


def as_scan(scene, places):
    """With further photos, each at an x, a y and degrees to the right, and looking a little down."""
    views = [View("photo-0.jpg", LENS, np.eye(4))]
    for number, (x, y, right_deg) in enumerate(places, 1):
        rotation = axis_rotation("y", np.radians(right_deg)) @ axis_rotation("x", -0.35)
        views.append(View(f"photo-{number}.jpg", LENS, transform(rotation, in_camera(x, y, EYE_M))))
    return replace(scene, views=tuple(views))


def flat():
    """An L-shaped room with 60 things, in a scan of 12 photos."""
    door, window, wall_unit, chair = (0.9, 2.05, 0.1), (1.4, 1.2, 0.1), (0.6, 0.7, 0.33), (0.45, 0.9, 0.5)
    things = [
        thing("door", -3, -0.9, door, 90, kind="panelled", side="left"),
        thing("door", 0.6, -2, (1.5, 2.05, 0.1), 180, kind="double"),
        thing("door", 6, -0.6, (1.4, 2.05, 0.1), -90, kind="sliding"),
        thing("window", -0.4, 6, window, 0, 0.9),
        thing("window", -3, 2.4, window, 90, 0.9),
        thing("window", 4.6, 2, window, 0, 1.0),
        thing("curtain", -1.35, 5.9, (0.4, 2.2, 0.1)),
        thing("curtain", 0.55, 5.9, (0.4, 2.2, 0.1)),
        thing("radiator", -0.4, 5.92, (1.0, 0.6, 0.1), 0, 0.15),
        thing("bed", -1.95, 4.6, (1.6, 1.0, 2.1), 90),
        *(thing("nightstand", -2.8, y, (0.45, 0.5, 0.4), 90) for y in (3.52, 5.68)),
        *(thing("lamp", -2.8, y, (0.25, 0.4, 0.25), 90, 0.5) for y in (3.52, 5.68)),
        thing("wardrobe", 1.7, 5.1, (1.7, 2.1, 0.6), -90),
        thing("desk", 1.68, 3.5, (1.3, 0.75, 0.64), -90),
        thing("monitor", 1.8, 3.5, (0.55, 0.4, 0.18), -90, 0.75),
        thing("chair", 1.15, 3.5, (0.6, 1.0, 0.6), 75, kind="swivel", arms=True),
        thing("sofa", -2.2, 1.5, (2.5, 0.85, 1.6), 90, kind="chaise", side="left"),
        thing("rug", -0.9, 1.7, (2.0, 0.01, 1.9)),
        thing("table", -1.0, 1.9, (0.7, 0.42, 0.7), kind="pedestal", top="round"),
        thing("plant", -1.0, 1.9, (0.2, 0.3, 0.2), 0, 0.42),
        thing("chair", -0.2, 2.9, (0.8, 0.85, 0.8), -30, kind="armchair"),
        thing("ottoman", -0.1, 1.2, (0.45, 0.4, 0.45), kind="round"),
        thing("cabinet", 1.0, 1.6, (1.4, 0.5, 0.4), -90),
        thing("television", 1.0, 1.6, (1.1, 0.7, 0.2), -90, 0.5),
        thing("bookshelf", -1.4, -1.84, (1.6, 2.0, 0.32), 180),
        thing("plant", -2.65, 3.0, (0.45, 1.3, 0.45)),
        thing("lamp", -2.75, -0.05, (0.35, 1.6, 0.35), kind="floor"),
        *(thing("picture", -2.98, y, (0.5, 0.4, 0.03), 90, 1.4) for y in (0.6, 1.2, 4.6)),
        thing("mirror", 1.98, 2.4, (0.5, 1.5, 0.03), -90, 0.3),
        thing("refrigerator", 2.4, 1.65, (0.7, 1.8, 0.7)),
        thing("counter", 4.38, 1.7, (3.24, 0.9, 0.6)),
        thing("stove", 3.3, 1.7, (0.6, 0.92, 0.6)),
        thing("sink", 4.6, 1.7, (0.8, 0.4, 0.5), 0, 0.7, bowls=2),
        thing("washer", 5.4, 1.7, (0.6, 0.85, 0.58)),
        thing("counter", 5.7, 0.85, (1.1, 0.9, 0.6), -90),
        thing("microwave", 5.75, 0.7, (0.5, 0.3, 0.38), -90, 0.9),
        *(thing("cabinet", x, 1.83, wall_unit, 0, 1.45, "wall") for x in (3.06, 5.68)),
        thing("cabinet", 5.83, 1.3, wall_unit, -90, 1.45, "wall"),
        thing("table", 3.4, -0.5, (1.9, 0.75, 0.9)),
        *(thing("chair", x, 0.05, chair) for x in (2.8, 3.4, 4.0)),
        *(thing("chair", x, -1.05, chair, 180) for x in (2.8, 3.4, 4.0)),
        thing("chair", 2.3, -0.5, chair, 90),
        thing("chair", 4.55, -0.5, chair, -100),
        *(thing("lamp", x, -0.5, (0.3, 0.7, 0.3), 0, 1.8, "pendant") for x in (3.0, 3.8)),
        thing("lamp", -0.3, 4.2, (0.4, 0.12, 0.4), 0, 2.38, "ceiling"),
        thing("dresser", 3.0, -1.78, (1.4, 0.8, 0.44), 180),
        thing("stool", 5.1, 0.6, (0.35, 0.65, 0.35), seat="round"),
        thing("toilet", 5.6, -1.65, (0.4, 0.76, 0.7), 180),
        thing("bathtub", 4.5, -1.7, (1.5, 0.55, 0.6), 180),
        thing("fireplace", 0.3, 4.9, (1.0, 1.1, 0.4), -90),
    ]
    scene = room([(-3, -2), (-3, 6), (2, 6), (2, 2), (6, 2), (6, -2)], things)
    places = [(0, 0, turn) for turn in (-60, -130, 80)] + [(0.6, 2.8, turn) for turn in (-20, -80, -150)]
    return as_scan(scene, places + [(1.7, 0.5, turn) for turn in (70, 110, 200)] + [(5, 0, -100), (-0.6, 5.2, 160)])
