from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from data_tools.photos import resized
from data_tools.raycast import RayCaster
from f3dkit.export.filling import local_mean, smoothly_filled
from f3dkit.export.parts import scene_parts
from f3dkit.export.patterns import find_repeat, grain_like
from tests.f3dkit.test_materials import PICTURE, RUG, SOFA, SRGB, TABLE, WINDOW, furnished, lamplight, photo_of
from tests.f3dkit.test_room_export import WALL_COLOUR, kitchen, parts_of

DOWN, AHEAD = np.array([0, -1.0, 0]), np.array([0, 0, -1.0])


def texture_at(part, points, direction):
    """sRGB from 0 to 1, where the part is met by rays through these world points, as a renderer would look it up."""
    mesh = part.mesh.moved(part.T_world_part)
    hits = RayCaster(mesh).first_hits(points - direction, np.tile(direction, (len(points), 1)))
    assert (hits.face >= 0).all()
    weights = np.c_[1 - hits.barycentric.sum(1), hits.barycentric][..., None]
    u, v = (mesh.uv[mesh.faces[hits.face]] * weights).sum(1).T
    texture = part.materials[mesh.face_material[hits.face[0]]].texture
    return texture[((1 - v) * len(texture)).astype(int), (u * texture.shape[1]).astype(int)] / 255


def points_in(low, high):
    return np.random.default_rng(0).uniform(low, high, (600, 3))


def checks(points, axes=(0, 2), side_m=0.25):
    return np.where(np.floor(points[:, axes] / side_m).sum(1, keepdims=True) % 2, (0.75, 0.7, 0.6), (0.5, 0.4, 0.3))


def correlation(a, b):
    return np.corrcoef(a.ravel(), b.ravel())[0, 1]


@pytest.mark.parametrize(
    ("low", "high"),
    [((-1, 0, -2.2), (1, 0, -1.7)), ((0.4, 0, -3.8), (2, 0, -3)), ((-1, 0, -0.9), (1, 0, 0))],
    ids=["in view", "under the sofa", "out of view"],
)
def test_a_floors_pattern_is_rectified_and_goes_on(low, high):
    scene = furnished(SOFA, pitch=0.5)
    floor, points = parts_of(scene, photo_of(scene, {"floor": checks}, lamplight))["room-floor"], points_in(low, high)
    assert correlation(texture_at(floor, points, DOWN)[:, 0], checks(points)[:, 0]) > 0.7
    assert len(floor.mesh.faces) < 12


def test_a_tiled_wall_goes_on_behind_the_furniture():
    scene, points = furnished(SOFA), points_in((0.4, 0.1, -4), (2, 0.7, -4))
    wall = parts_of(scene, photo_of(scene, {"wall": lambda at: checks(at, (0, 1))}))["room-wall-2"]
    assert correlation(texture_at(wall, points, AHEAD)[:, 0], checks(points, (0, 1))[:, 0]) > 0.7


def test_objects_are_not_painted_on_the_room_and_a_hidden_wall_matches_the_others():
    room = [part for part in parts_of(*kitchen()).values() if part.index is None]
    for part in room:
        texels = part.materials[0].texture.reshape(-1, 3).astype(int)
        assert np.ptp(texels, axis=0).max() <= 2 and np.abs(texels[0] - WALL_COLOUR).max() < 50, part.name
    assert len({tuple(part.materials[0].colour) for part in room[1:-1]}) == 1


def test_clutter_of_no_class_and_shading_stay_off_the_floor_and_the_wall():
    scene, rng = furnished(TABLE), np.random.default_rng(0)
    photo = photo_of(scene, {"floor": lambda at: SRGB["floor"] * rng.normal(1, 0.03, (len(at), 1))}, lamplight)
    photo[30:70, 150:200], photo[170:200, 200:250], photo[90:150, 230:240] = (200, 20, 20), (20, 20, 160), 10
    parts = parts_of(scene, photo)
    for name, finish in (("room-floor", "floor"), ("room-wall-2", "wall")):
        assert np.abs(parts[name].materials[0].texture / 255 - SRGB[finish]).max() < 0.15
    assert parts["room-floor"].materials[0].texture[..., 1].std() > 1, "the carpet keeps its grain"


def test_an_accent_wall_keeps_its_own_paint():
    scene, blue = furnished(walls=[[(-0.8, -1), (-0.8, -4)], [(-0.8, -4), (3, -4)]]), (0.2, 0.35, 0.6)
    parts = parts_of(scene, photo_of(scene, {"wall": lambda at: np.where(at[:, :1] < -0.79, blue, SRGB["wall"])}))
    colours = [parts[f"room-wall-{number}"].materials[0].colour for number in (1, 2)]
    np.testing.assert_allclose(colours, [blue, SRGB["wall"]], atol=0.06)


def quarters(centre):
    """Red, green, blue and yellow, about a point of a wall."""
    colours = np.array([(0.7, 0.2, 0.2), (0.2, 0.6, 0.2), (0.2, 0.2, 0.7), (0.7, 0.7, 0.2)])
    return lambda points: colours[(points[:, :2] > centre[:2]) @ (1, 2)]


@pytest.mark.parametrize(
    ("thing", "finish"),
    [(PICTURE, "art"), ((PICTURE[0], None), ""), (WINDOW, "glass")],
    ids=["picture", "box", "window"],
)
def test_a_picture_or_a_view_is_rectified_the_right_way_round(thing, finish):
    scene, centre = furnished(thing), np.array(thing[0][1])
    part = next(iter(parts_of(scene, photo_of(scene, {finish: quarters(centre)})).values()))
    for offset in [(-0.3, -0.25, 0), (0.3, -0.25, 0), (-0.3, 0.25, 0), (0.3, 0.25, 0)]:
        point = centre + np.array([offset])
        np.testing.assert_allclose(texture_at(part, point, AHEAD), quarters(centre)(point), atol=0.06)
    assert part.materials[-1].glows == (thing is WINDOW)


def test_a_rug_goes_on_under_furniture_as_its_mirror_image():
    def bands(points):
        return np.where(abs(points[:, :1] + 0.5) < 0.8, (0.2, 0.2, 0.6), (0.3, 0.3, 0.3))

    box = ("ottoman", (-1.3, 0.25, -2.4), (0.7, 0.5, 0.6), 0), None
    scene, points = furnished(RUG, box), points_in((-1.6, 0, -2.7), (-1, 0, -2.1))
    rug = parts_of(scene, photo_of(scene, {"carpet": bands, "": (0.9, 0.1, 0.1)}))["rug-1"]
    assert np.median(np.abs(texture_at(rug, points, DOWN) - bands(points)).max(1)) < 0.06
    assert rug.materials[-1].texture[..., 0].max() < 130, "none of the ottoman's red"


def test_a_larger_photo_gives_finer_textures_up_to_a_limit():
    scene, sides = furnished(PICTURE), []
    photo = photo_of(scene, {"art": quarters(np.array(PICTURE[0][1]))})
    for zoom in (1, 4, 13):
        camera = scene.camera.resized(320 * zoom, 240 * zoom)
        larger = replace(scene, camera=camera, objects=replace(scene.objects, box_2d=scene.objects.box_2d * zoom))
        texture = scene_parts(larger, resized(photo, camera.width, camera.height))[0].materials[-1].texture
        assert texture[len(texture) // 4, len(texture) // 4].argmax() == 2
        sides.append(texture.shape[1])
    assert sides[0] == pytest.approx(np.ptp(scene.objects.box_2d[0, ::2]), rel=0.15)
    assert sides[1] == pytest.approx(4 * sides[0], rel=0.02) and 600 < sides[2] <= 640


def test_with_no_planes_the_layout_shows_the_photo_without_its_objects():
    scene = furnished(SOFA)
    photo = photo_of(scene)
    room = parts_of(replace(scene, planes=(), layout_depth_m=np.full((6, 8), 5, np.float32)), photo)["room"]
    red, _, blue = room.materials[0].texture.astype(int).T
    assert (blue - red).max() < 10 < np.ptp(red)


@pytest.mark.parametrize("degrees", [0, 4, 45])
def test_a_repeat_is_found_and_spread_in_step_even_when_askew(degrees):
    y, x = np.mgrid[:200, :260]
    turned = (x + 1j * y) * np.exp(1j * np.radians(degrees)) * 2 * np.pi / 24
    detail = (0.2 * (np.cos(turned.real) + np.cos(turned.imag))).astype(np.float32)
    image = np.dstack([128 * (1 + detail)] * 3).astype(np.uint8)
    window, is_known = np.s_[40:150, 30:170], np.ones((110, 140), bool)
    is_known[:30, :40] = False
    spread = find_repeat(detail[window] * is_known, is_known).spread(image[window], (40, 30), (200, 260))
    assert correlation(spread, image) > 0.9


def test_noise_has_no_repeat_and_its_grain_keeps_contrast_and_direction():
    noise = np.random.default_rng(0).standard_normal((150, 20), np.float32)
    detail, is_known = np.array(Image.fromarray(0.05 * noise).resize((200, 150))), np.ones((150, 200), bool)
    grain = grain_like(detail, is_known)
    assert find_repeat(detail, is_known) is None and grain.std() == pytest.approx(detail.std(), rel=0.1)
    assert np.diff(grain, axis=0).std() > 5 * np.diff(grain, axis=1).std()


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (37, 22)])
def test_filling_keeps_what_is_known_and_takes_nothing_from_the_gaps(shape):
    rng = np.random.default_rng(0)
    is_known = rng.random(shape) < 0.3
    is_known[0, 0] = True
    image = np.where(is_known[..., None], rng.integers(100, 120, (*shape, 3)), 255).astype(np.uint8)
    filled = smoothly_filled(image, is_known)
    np.testing.assert_array_equal(filled[is_known], image[is_known])
    for result in (filled, local_mean(image, is_known, 5)):
        assert 99.9 < result.min() <= result.max() < 120


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("size", [(4, 3), (33, 700), (1501, 9)])
@pytest.mark.parametrize("levels", [(0, 1), (255, 256), (0, 256)], ids=["black", "white", "noise"])
def test_any_photo_gives_real_colours(size, levels):
    scene = furnished(TABLE, PICTURE, RUG, WINDOW)
    photo = np.random.default_rng(0).integers(*levels, (*size[::-1], 3), np.uint8)
    for own in (scene, replace(scene, planes=())):
        parts = scene_parts(replace(own, camera=scene.camera.resized(*size)), photo)
        colours = np.array([material.colour for part in parts for material in part.materials])
        assert ((colours >= 0) & (colours <= 1)).all()
