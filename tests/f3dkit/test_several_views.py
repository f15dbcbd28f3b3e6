"""Colours, textures and the room's shell, for panoramas and scans."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
import shapely

from data_tools.frames import Camera, axis_rotation, transform
from data_tools.meshes import join
from data_tools.raycast import RayCaster
from f3dkit.export.colours import to_linear, to_srgb
from f3dkit.export.materials import usual_albedo
from f3dkit.export.parts import scene_parts
from f3dkit.export.survey import MAX_CHOSEN, Survey
from f3dkit.export.visibility import Occluders
from f3dkit.export.world import T_world_camera
from f3dkit.scene import View
from f3dkit.scene.panorama import panorama_camera, rays_through
from tests.f3dkit.test_materials import PICTURE, SOFA, SRGB, furnished
from tests.f3dkit.test_room_export import EYE, cast, room_scene
from tests.f3dkit.test_textures import AHEAD, DOWN, checks, correlation, points_in, quarters, texture_at

# World x and z, clockwise from above. The wing at the far right is round a corner from the first camera.
CORNERS = [(-2, 2), (-2, -4), (5, -4), (5, -1.5), (1, -1.5), (1, 2)]
CLOSED = list(pairwise([*CORNERS, CORNERS[0]]))
HIDDEN_SOFA = ("sofa", (3.8, 0.42, -2), (1.9, 0.84, 0.9), np.pi), SOFA[1]
BEHIND_PICTURE = ("picture", (-0.9, 1.5, 1.985), (1.4, 0.9, 0.03), np.pi), PICTURE[1]
BLUE = (0.2, 0.35, 0.6)
CAMERA = Camera.centred(200, 150, 130)
STANDS = [
    (0, 0, 0),
    (0, 0, 1.2),
    (-1, -1, 3.1),
    (0, -3, -1.6),
    (2, -3.5, -2),
    (4.5, -3.5, 2),
    (0, -2, 0.2),
]  # x, z, turn


def colours_along(scene, paints, origin, rays):
    """sRGB of what rays of the world meet. A paint is a finish's colour, or a function of points."""
    whole = join([part.mesh.moved(part.T_world_part) for part in scene_parts(scene)])
    hits = RayCaster(whole).first_hits(origin, rays)
    points, srgb = origin + rays * hits.distance[:, None], np.zeros(rays.shape)
    for number, material in enumerate(whole.materials):
        paint = (SRGB | paints).get((material.finish or "").partition(":")[0], (0.5, 0.3, 0.2))
        at = whole.face_material[hits.face] == number
        srgb[at] = paint(points[at]) if callable(paint) else paint
    return srgb


def scanned(scene, paints, stands=STANDS):
    """Each view has another exposure and white balance."""
    rng, views = np.random.default_rng(0), []
    for number, (x, z, turn) in enumerate(stands):
        pose = transform(axis_rotation("y", turn) @ axis_rotation("x", np.pi - 0.3), np.array([x, 1.5, z]))
        linear = to_linear(colours_along(scene, paints, *CAMERA.world_rays(pose))).reshape(150, 200, 3)
        pixels = np.rint(255 * to_srgb(linear * rng.uniform(0.4, 1) * rng.uniform(0.85, 1, 3))).astype(np.uint8)
        views.append(View(f"{number}.jpg", CAMERA, np.linalg.solve(T_world_camera(scene), pose), pixels))
    return replace(scene, views=tuple(views))


def by_name(scene, pixels=None):
    return {part.name: part for part in scene_parts(scene, pixels)}


def test_a_scan_colours_what_is_round_a_corner_and_evens_out_exposure():
    paints = {"wall": lambda at: np.where(at[:, :1] > 4.99, BLUE, SRGB["wall"]), "fabric": (0.6, 0.2, 0.2)}
    parts = by_name(scanned(furnished(HIDDEN_SOFA, walls=CLOSED), paints))
    found = [parts[name].materials[0].colour for name in ("room-wall-3", "room-wall-1", "room-wall-4", "room-floor")]
    found += [own.colour for own in parts["sofa-1"].materials if own.name == "sofa-1:fabric"]
    np.testing.assert_allclose(found, [BLUE, SRGB["wall"], SRGB["wall"], SRGB["floor"], paints["fabric"]], atol=0.07)


def test_a_scans_floor_is_put_together_from_its_views():
    def paint(points):
        """No one view's pattern would give the other half of the room."""
        return np.where(points[:, :1] < 1, checks(points), checks(points, side_m=0.2))

    floor = by_name(scanned(furnished(walls=CLOSED), {"floor": paint}))["room-floor"]
    for low, high in (((-1.5, 0, -3), (0, 0, -1.8)), ((2, 0, -3), (3, 0, -2))):
        points = points_in(low, high)
        assert correlation(texture_at(floor, points, DOWN)[:, 0], paint(points)[:, 0]) > 0.7


def test_gains_undo_each_views_exposure_and_few_views_are_chosen():
    scene = furnished(walls=CLOSED)
    scan = scanned(scene, {}, [*STANDS[:1] * 12, *STANDS])
    T_scene_world = np.linalg.inv(T_world_camera(scene))
    survey = Survey.of(scan.views, Occluders([part.mesh.moved(T_scene_world) for part in scene_parts(scene)]))
    floors = np.array([to_linear(view.pixels[-1, 100] / 255) for view in scan.views[:13]])
    assert np.ptp(np.log(floors), axis=0).min() > 0.5 > 10 * np.ptp(np.log(floors * survey.gains()[:13]), axis=0).max()
    chosen = survey.best_views()
    assert 4 <= len(chosen) <= MAX_CHOSEN and sum(number <= 12 for number in chosen) <= 1


def test_a_camera_in_the_doorway_sees_into_the_room_and_one_in_the_next_room_does_not():
    scene = furnished(walls=CLOSED)
    for z, shows in ((2.3, True), (4, False)):
        view = scanned(scene, {"floor": BLUE}, [(0, 1.9, 0)]).views[0]
        moved = np.linalg.solve(T_world_camera(scene), transform(np.eye(3), np.array([0, 0, z - 1.9])))
        view = replace(view, T_scene_camera=moved @ T_world_camera(scene) @ view.T_scene_camera)
        colour = by_name(replace(scene, views=(view,)))["room-floor"].materials[0].colour
        assert (colour[2] > colour[0]) == shows


def test_a_panoramas_picture_is_whole_across_the_seam():
    scene, centre = furnished(BEHIND_PICTURE, SOFA, walls=CLOSED, pitch=0), np.array(BEHIND_PICTURE[0][1])
    camera, paint = panorama_camera(640, 320), quarters(centre)
    rays = rays_through(camera, np.mgrid[:320, :640][::-1].reshape(2, -1).T + 0.5) @ T_world_camera(scene)[:3, :3].T
    pixels = np.rint(255 * colours_along(scene, {"art": paint}, EYE, rays)).astype(np.uint8).reshape(320, 640, 3)
    parts = by_name(replace(scene, camera=camera, projection="equirectangular"), pixels)
    points = centre + [(x, y, 0) for x in (-0.6, -0.2, 0.2, 0.6) for y in (-0.3, 0.3)]
    np.testing.assert_allclose(texture_at(parts["picture-1"], points, -AHEAD), paint(points), atol=0.06)
    ratios = parts["room-floor"].materials[0].colour / SRGB["floor"]
    assert np.ptp(ratios) < 0.03 and 0.8 < ratios.mean() < 1, "a floor is taken to get more light than a wall"


@pytest.mark.parametrize("sort", [{}, {"projection": "equirectangular"}, {"views": (View("a", CAMERA, np.eye(4)),)}])
def test_without_photos_every_surface_has_its_usual_colour(sort):
    scene = replace(furnished(SOFA, (PICTURE[0], None), walls=CLOSED), **sort)
    colours = {own.name: own.colour for part in scene_parts(scene, None) for own in part.materials}
    for name, finish in (("sofa-1:fabric", "fabric"), ("picture-2:surface", "hard"), ("room-wall-4", "wall")):
        np.testing.assert_allclose(colours[name], to_srgb(usual_albedo(finish)))
    assert len(scene_parts(replace(scene, planes=()))) == (2 if sort else 3)


def star(rng):
    """A polygon that is far from convex, clockwise from above, and seldom centred on the camera."""
    turns = np.linspace(0, 2 * np.pi, rng.integers(4, 14), endpoint=False)
    return np.c_[np.cos(turns), np.sin(turns)] * rng.uniform(1, 5, (len(turns), 1)) + rng.uniform(-2, 2, 2)


@pytest.mark.parametrize("seed", range(8))
def test_a_closed_room_of_any_shape_is_tight_and_faces_inward(seed):
    rng = np.random.default_rng(seed)
    corners = star(rng)[:: -1 if seed % 2 else 1]
    parts = by_name(room_scene(pairwise([*corners, corners[0]])))
    places = rng.uniform(-7, 7, (3000, 2))
    is_inside = shapely.contains_xy(shapely.Polygon(corners), *places.T)
    origins = np.insert(places, 1, 1.2, axis=1)
    names, is_front = cast(parts, origins[is_inside], rng.normal(size=(is_inside.sum(), 3)))
    assert (names != "").all() and is_front.all() and len(parts) == len(corners) + 2
    np.testing.assert_array_equal(cast(parts, origins, DOWN)[0] == "room-floor", is_inside)


@pytest.mark.parametrize("missing", range(len(CLOSED)))
def test_a_scans_open_room_has_its_own_walls_and_a_floor_before_them(missing):
    walls = CLOSED[missing + 1 :] + CLOSED[:missing]
    parts = by_name(replace(room_scene(walls), views=(View("a", CAMERA, np.eye(4)),)))
    assert len(parts) == len(walls) + 2
    inside = np.array([(-1.5, 1, 1.5), (-1.5, 1, -3.5), (4.5, 1, -3.5), (4.5, 1, -2), (0.5, 1, 1.5)]) + 0.003
    assert (cast(parts, inside, DOWN)[0] == "room-floor").all()
    if missing not in (3, 4):  # the two walls of the inner corner
        assert cast(parts, np.array([(3.0, 1, 0.5)]), DOWN)[0] == ""
