"""The plan's geometry and its answers, against slow and obvious references."""

import json
import subprocess
import sys
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import shapely
from click.testing import CliRunner

from data_tools.errors import InputError
from data_tools.frames import move_points
from f3dkit.cli.measure import measure
from f3dkit.export.shell import PLAN_AXES
from f3dkit.export.world import T_world_camera
from f3dkit.plan import fit, floor_areas, floor_plan, gap, trial, wall_stretches
from f3dkit.plan.documents import plan_document
from f3dkit.plan.units import length_text, parsed_length_m
from f3dkit.scene.scaling import zoomed
from tests.f3dkit.plan_scenes import CEILING_M, as_panorama, as_scan, in_camera, room, thing

BOX = [(-2, -1), (-2, 4), (2, 4), (2, -1)]
L_SHAPE = [(-2, -1), (-2, 6), (1, 6), (1, 3), (4, 3), (4, -1)]
DOOR, WINDOW = thing("door", -2, 0, (0.9, 2, 0.1), 90), thing("window", 0, 4, (1.2, 1, 0.1), 0, 0.9)


def bedroom():
    bed, shelf = thing("bed", 1, 2.5, (1.6, 0.5, 2), -90), thing("cabinet", 1.85, 2.5, (1, 0.5, 0.3), -90, 1.6, "wall")
    return room(BOX, [bed, DOOR, WINDOW, shelf, thing("rug", -0.5, 2, (1, 0.01, 1))])


def cluttered(seed):
    rng = np.random.default_rng(seed)
    places = (
        rng.uniform((-1.4, 1.2), (0.4, 5.3), (3, 2)).tolist() + rng.uniform((1.5, -0.5), (3.4, 2.4), (2, 2)).tolist()
    )
    things = [
        thing("crate", *place, rng.uniform(0.3, (0.9, 1.8, 0.9)), rng.uniform(0, 180), rng.choice([0, 0, 0.6]))
        for place in places
    ]
    return room(L_SHAPE, [*things, DOOR])


def is_in_sight(scene, points_m):
    """Steps along each ray from each camera."""
    targets, is_seen = np.array([in_camera(x, y, 0) for x, y in points_m]), np.zeros(len(points_m), bool)
    for view in scene.viewpoints():
        own = move_points(view.T_camera_scene, targets)
        pixels = view.camera.project(own)
        is_clear = (own[:, 2] > 0) & ((pixels > 0) & (pixels < (view.camera.width, view.camera.height))).all(1)
        steps = np.linspace(view.T_scene_camera[:3, 3], targets[is_clear], 300)
        is_open = shapely.contains_xy(shapely.Polygon(L_SHAPE), steps[..., 0], steps[..., 2])
        for box in scene.objects.cuboids()[:-1]:
            is_open &= np.abs(move_points(np.linalg.inv(box), steps)).max(-1) > 0.5
        is_seen[is_clear] |= is_open.all(0)
    return is_seen


@pytest.mark.parametrize(
    "sort", [replace, as_panorama, lambda scene: as_scan(scene, [(3.7, -0.8, -50), (-1.8, 5.8, 160)])]
)
def test_seen_floor_is_what_rays_reach(sort):
    scene = sort(cluttered(1))
    plan, points_m = floor_plan(scene), np.random.default_rng(0).uniform((-2.5, -1.5), (4.5, 6.5), (1200, 2))
    points_m = points_m[~shapely.dwithin(plan.seen.boundary, shapely.points(points_m), 0.04)]
    expected = is_in_sight(scene, points_m)
    assert 0.03 < expected.mean() < 0.6
    np.testing.assert_array_equal(shapely.contains_xy(plan.seen, *points_m.T), expected)


def test_walls_round_a_corner_or_behind_the_camera_are_unseen():
    plan = floor_plan(as_panorama(room([*L_SHAPE[:2], (3, 6), (3, 4), (1, 4), (1, -1)])))
    np.testing.assert_allclose(plan.seen_wall_lengths_m, [7, 3.5, 0, 0, 5, 3], atol=0.05)  # the corner is at 1:4
    np.testing.assert_allclose(floor_plan(room(BOX)).seen_wall_lengths_m, [1.25, 4, 1.25, 0], atol=0.05)


def test_an_open_rooms_walls_end_with_the_photo():
    [wall] = floor_plan(room([(-9, 4), (9, 4)], [WINDOW], closed=False)).walls
    np.testing.assert_allclose(wall.ends_m, [(-4 * 160 / 220, 4), (4 * 160 / 220, 4)], atol=0.05)
    np.testing.assert_allclose(wall.to_plan(np.c_[wall.openings_m[0], (0, 0)]), [(-0.6, 4), (0.6, 4)], atol=1e-6)


@pytest.mark.parametrize("side", ["left", "right"])
def test_a_footprint_is_the_meshs_own(side):
    sofa = thing("sofa", 0.3, 2, (2.4, 0.85, 1.6), 25, kind="chaise", side=side)
    scene = room(BOX, [sofa, thing("table", -1, 1, (1, 0.7, 1), kind="pedestal", top="round")])
    for index, piece in enumerate(floor_plan(scene).pieces):
        mesh = scene.objects.modelled_mesh(index).moved(T_world_camera(scene) @ scene.objects.T_camera_object(index))
        shadow = shapely.union_all(shapely.polygons((mesh.vertices @ PLAN_AXES.T)[mesh.faces]), grid_size=1e-3)
        assert shadow.difference(piece.footprint).area < 0.01 and shadow.area > 0.9 * piece.footprint.area


def test_gaps_to_walls_and_between_things():
    plan = floor_plan(bedroom())
    lengths_m = {"wall-1": 2, "wall-2": 0.7, "room-wall-3": 0, "Cabinet": 1.1, "door-2": np.hypot(1.95, 1.25)}
    assert {name: gap(plan, "bed-1", name).length_m for name in lengths_m} == pytest.approx(lengths_m, abs=1e-6)
    assert gap(plan, "wall-1", "wall-3").length_m == pytest.approx(4)
    assert (gap(plan, "bed", "cabinet").horizontal_m, gap(plan, "bed", "cabinet").vertical_m) == pytest.approx((0, 1.1))
    for names, message in [(("bed-2", "door"), "nearest names are 'bed-1'"), (("wall", "bed"), "any of 'wall-1'")]:
        with pytest.raises(InputError, match=message):
            gap(plan, *names)
    with pytest.raises(InputError, match="twice"):
        gap(plan, "bed", "bed-1")


def test_a_gaps_interval_holds_nine_in_ten_of_rooms_drawn_from_the_scenes_intervals():
    size_m = np.array([0.8, 0.8, 0.5])
    scene = room(BOX, [thing("crate", -1, 1.5, size_m), thing("crate", 0.9, 3.2, size_m, 30)])
    plan, rng, lengths_m = floor_plan(scene), np.random.default_rng(0), []
    own = plan.uncertainty
    np.testing.assert_allclose(np.hypot(own.scale, np.c_[own.distance, own.size]), 0.2)
    for _ in range(300):
        slides, growths = (np.exp(rng.normal(0, reach / 1.645)) for reach in (own.distance, own.size))
        objects = scene.objects
        objects = replace(objects, translation_m=objects.translation_m * slides[:, None], size_m=size_m * growths)
        drawn = zoomed(
            replace(scene, objects=objects, intervals=None, planes=()), np.exp(rng.normal(0, own.scale / 1.645))
        )
        lengths_m.append(gap(floor_plan(drawn), "crate-1", "crate-2").length_m)
    least_m, most_m = gap(plan, "crate-1", "crate-2").interval_m
    assert 0.85 < np.mean((least_m < np.array(lengths_m)) & (np.array(lengths_m) < most_m)) < 0.95
    assert gap(floor_plan(replace(scene, intervals=None)), "crate-1", "wall-1").interval_m is None


def test_areas_add_up_and_rugs_and_high_things_take_no_floor():
    areas = floor_areas(floor_plan(as_panorama(bedroom())))
    assert (areas.room_m2, areas.taken_m2) == pytest.approx((20, 3.2))
    assert areas.unknown_m2 == pytest.approx(2 * 0.7, abs=1e-3)  # behind the bed
    assert areas.free_interval_m2[0] < areas.free_m2 == pytest.approx(15.4, abs=1e-3)
    assert floor_areas(floor_plan(room(BOX[:3], closed=False))).unknown_m2 is None


def test_stretches_leave_out_furniture_doors_and_low_windows():
    def found(name, *height_m):
        stretches = wall_stretches(floor_plan(as_panorama(bedroom())), *height_m)[name]
        return [(own.state, round(own.start_m, 2), round(own.end_m, 2)) for own in stretches]

    assert found("wall-1") == [("free", 0, 0.55), ("free", 1.45, 5)]
    assert found("wall-2") == [("free", 0, 1.4), ("unknown", 2.6, 4)]
    assert found("wall-2", 0.8) == [("free", 0, 2), ("unknown", 2, 4)]
    assert found("wall-3") == [("unknown", 0, 0.7), ("free", 2.3, 5)]
    with pytest.raises(InputError, match="positive height"):
        found("wall-3", 0)


def test_a_piece_fits_a_niche_of_just_its_size_but_not_a_doorway():
    plan = floor_plan(as_panorama(room([(-2, -0.5), (-2, 0.5), (1, 0.5), (1, -0.5)], [DOOR])))
    snug = fit(plan, (2.1, 1, 1))
    assert (snug.verdict, snug.is_sure) == ("fits", False)
    np.testing.assert_allclose(snug.placements[0].centre_m, (-0.05, 0), atol=1e-3)
    assert fit(plan, (2.15, 1, 1)).verdict == fit(plan, (0.3, CEILING_M + 0.1, 0.3)).verdict == "no"
    assert fit(plan, (1, 1, 0.5)).is_sure and fit(plan, (4, 1, 2)).is_sure
    assert trial(plan, (0.5, 1, 0.5), (-1.2, 0), 0).blocked_by == ["door-1"]


def test_a_long_piece_fits_only_on_the_diagonal():
    plan = floor_plan(as_panorama(room([(-1, -1), (-1, 1), (1, 1), (1, -1)])))
    [placement] = fit(plan, (2.6, 1, 0.2)).placements
    assert placement.wall is None and np.abs(placement.front) == pytest.approx([0.5**0.5] * 2)
    assert fit(plan, (2.65, 1, 0.2)).verdict == "no"


def test_unseen_floor_is_unknown_and_an_open_room_never_says_no():
    size_m = (1.5, 0.8, 1.5)
    assert fit(floor_plan(bedroom()), size_m).verdict == "unknown"
    assert fit(floor_plan(as_panorama(bedroom())), size_m).verdict == "fits"
    assert fit(floor_plan(room(BOX, closed=False)), (9, 1, 9)).verdict == "unknown"


def test_a_wall_along_the_line_of_sight_is_neither_free_nor_a_place_to_stand():
    plan = floor_plan(room([(-6, 8), (2, 8), (1, 4), (3, 4)], closed=False))
    assert {own.state for own in wall_stretches(plan)["wall-2"]} == {"unknown"}
    assert {own.wall for own in fit(plan, (1, 1, 0.4)).placements} == {"wall-1", "wall-3"}


def test_a_tall_piece_keeps_off_windows_if_it_can():
    places = fit(floor_plan(as_panorama(room(BOX, [WINDOW]))), (3, 2, 0.5)).placements
    assert [(own.wall, own.covers) for own in places][-1] == ("wall-2", ["window-1"]) and not places[0].covers


@pytest.mark.parametrize("seed", range(4))
def test_fit_agrees_with_trying_places_one_by_one(seed):
    plan, rng = floor_plan(as_panorama(cluttered(seed))), np.random.default_rng(seed)
    poses = list(product(np.mgrid[-1.5:3.6:0.5, -0.5:5.6:0.5].reshape(2, -1).T, (0, 45, 90)))
    for size_m in rng.uniform((0.5, 0.3, 0.5), (1.5, 2, 1)) * np.array([(1, 1, 1), (2, 1, 2), (3, 1, 3)]):
        answer, states = fit(plan, size_m), {trial(plan, size_m, *pose).state for pose in poses}
        assert bool(answer.placements) == (answer.verdict != "no")
        assert "free" not in states or answer.verdict == "fits"
        assert "unknown" not in states or answer.verdict != "no"
        for place in answer.placements:
            tried = trial(plan, size_m, place.centre_m, np.degrees(np.arctan2(*place.front[::-1])) + 90)
            assert tried.state == {"fits": "free", "unknown": "unknown"}[answer.verdict]


@pytest.mark.parametrize("size_m", [(1, 1), (1, 0, 1), (1, np.nan, 1), (180, 80, 90), "big", None])
def test_a_size_that_cant_be_is_refused(size_m):
    with pytest.raises(InputError, match="width, a height and a depth"):
        fit(floor_plan(room(BOX)), size_m)


def test_lengths_are_read_and_written_as_people_do():
    for text in ["1.8034", "180.34 CM", "1803.4mm", "71in", '71"', "5ft11", "5'-11\"", "5’ 11”"]:  # noqa: RUF001
        assert parsed_length_m(text, "metric") == pytest.approx(1.8034)
    assert parsed_length_m("71", "imperial") == pytest.approx(1.8034)
    assert [length_text(own, "imperial") for own in (1.8034, 1.825, 0.2)] == ["5'-11\"", "6'-0\"", '8"']
    for text in ["", "-1", "nan", "1,8", "2 yards"]:
        with pytest.raises(InputError, match="not a length"):
            parsed_length_m(text, "metric")


def test_scenes_without_a_room_or_objects_have_answers():
    bare = replace(bedroom(), planes=(), up=None, intervals=None)
    for scene in (bare, room([]), replace(room([]), planes=())):
        plan = floor_plan(scene)
        assert json.dumps(plan_document(plan), allow_nan=False) and fit(plan, (20, 1, 20)).verdict == "unknown"
    assert gap(floor_plan(bare), "bed", "cabinet").length_m == pytest.approx(1.1)


def test_the_command_answers_in_words_and_json(tmp_path):
    path = bedroom().save(tmp_path / "a.json")[0]

    def run(*arguments):
        return CliRunner().invoke(measure, [str(path), *arguments])

    words = run("--gap", "bed", "wall-1", "--fit", "12", "12", "12", "--units", "imperial").output
    assert "bed-1 to wall-1: 6'-7\"" in words and "1'-0\" deep fits" in words and "Free floor" not in words
    document = json.loads(run("--free", "--fit", "5", "1", "5", "--json", "-").output)
    assert document["floor"]["room_m2"] == 20 and document["fits"][0]["verdict"] == "no"
    before = path.read_bytes()
    assert run("--json", str(path)).exit_code == 2 and path.read_bytes() == before
    code = f"import sys, f3dkit.cli.measure as m; m.measure([{str(path)!r}], standalone_mode=False)"
    output = subprocess.check_output([sys.executable, "-c", f"{code}; assert 'torch' not in sys.modules"], text=True)
    assert "wall-4" in output
