"""Settling and editing, on rooms whose truth is known."""

import json
from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pytest
import shapely

from data_tools.cuboids import CORNERS
from data_tools.errors import InputError
from data_tools.frames import matrix_from_wxyz, move_points
from data_tools.seeding import Random
from data_tools.synth.designs import Design
from data_tools.taxonomy import TAXONOMY
from data_tools.voxels import voxelize
from f3dkit.export.shell import room_shell
from f3dkit.export.world import T_world_camera
from f3dkit.scene import Intervals, Scene, Support, shares_inside_others
from f3dkit.scene.settling import settle
from tests.f3dkit.test_room_export import L_SHAPE, room_scene

CORNERS_OF_ROOM = [(-2.5, -1), (-2.5, -5), (2.5, -5), (2.5, -1)]  # world x and z; the far wall is number 1
FLOOR, FAR_WALL = Support("floor"), Support("wall", 1)
CHAIR_M = (0.45, 0.9, 0.5)


def thing(name, centre, size, turn=0.0, score=0.9, **attributes):
    """`name` is a class, which is a solid box, or "class/kind"."""
    category, _, kind = name.partition("/")
    return (category, centre, size, turn), score, Design(category, kind, attributes) if kind else None


def furnished(*things, outline=CORNERS_OF_ROOM):
    poses, scores, designs = zip(*things, strict=True)
    scene = room_scene(list(pairwise(outline)), poses)
    boxes = np.tile((100.0, 100, 200, 200), (len(things), 1))
    objects = replace(scene.objects, score=np.array(scores), box_2d=boxes, design=np.fromiter(designs, object))
    reach = np.array([0.8, 1.25])
    intervals = Intervals(
        np.linalg.norm(objects.translation_m, axis=1)[:, None] * reach, objects.size_m[..., None] * reach
    )
    return replace(scene, objects=objects.with_voxels_of_meshes(), intervals=intervals)


def corners(scene):
    """(N, 8, 3) in the world."""
    return np.array([move_points(T_world_camera(scene) @ box, CORNERS) for box in scene.objects.cuboids()])


def bounds(scene):
    """(N, 3) the least and (N, 3) the most x, y and z."""
    return corners(scene).min(1), corners(scene).max(1)


def near(value, within=2e-3):
    return pytest.approx(value, abs=within)


def study():
    return furnished(
        thing("lamp/table", (0.4, 1.08, -4.55), (0.25, 0.5, 0.25)),
        thing("desk/writing", (0, 0.42, -4.6), (1.4, 0.75, 0.6), 0.08),
        thing("picture/canvas", (-1.5, 1.6, -4.85), (0.6, 0.4, 0.03), 0.2),
        thing("lamp/table", (0, 2.2, -3.5), (0.4, 0.4, 0.4)),
        thing("cabinet", (1.6, 1.8, -4.7), (0.8, 0.7, 0.35)),
    )


def random_room(seed):
    rng = Random(seed)
    names = ["bed/divan", "sofa/corner", "table/legged", "desk/writing", "wardrobe", "cabinet", "lamp/table", "picture"]
    things = []
    for name in [*rng.permutation(names)[:5], "chair/dining", "chair/swivel", "plant"]:
        size = np.array(
            [rng.uniform(low, low + (high - low) / 3) for low, high in TAXONOMY[name.split("/")[0]].size_range_m]
        )
        centre = rng.uniform(-2, 2), size[1] / 2 + rng.uniform(-0.05, 0.1), rng.uniform(-4.8, -2)
        things.append(thing(str(name), centre, size, rng.uniform(-3, 3), score=1.0))
    return furnished(*things, outline=L_SHAPE if seed % 2 else CORNERS_OF_ROOM)


def test_the_share_inside_others_matches_a_test_of_every_cell():
    rng = Random(0)
    scene = furnished(
        *(thing("box", rng.uniform(0, 0.5, 3), rng.uniform(0.4, 1, 3), rng.uniform(0, 3)) for _ in range(4))
    )
    grids = rng.random((4, 5, 5, 5)) < 0.5
    grids[3] = False
    objects = replace(scene.objects, voxels=grids.astype(np.float16))
    rotations, naive = matrix_from_wxyz(objects.rotation_wxyz), np.zeros(4)
    cells = [[(np.array(c) + 0.5) / 5 - 0.5 for c in product(range(5), repeat=3) if grid[c]] for grid in grids]
    for row in range(3):
        for cell in cells[row]:
            point = rotations[row] @ (cell * objects.size_m[row]) + objects.translation_m[row]
            local = [rotations[o].T @ (point - objects.translation_m[o]) / objects.size_m[o] for o in range(4)]
            is_inside = any(np.abs(local[o] - own).max() < 0.1 for o in range(4) if o != row for own in cells[o])
            naive[row] += is_inside / len(cells[row])
    assert naive[:3].min() > 0.05
    np.testing.assert_allclose(shares_inside_others(objects), naive)


def test_each_thing_comes_to_its_support():
    scene = settle(study())
    low, high = bounds(scene)
    assert scene.objects.support.tolist() == [Support("object", 1), FLOOR, FAR_WALL, Support("ceiling"), FAR_WALL]
    assert low[0, 1] == near(high[1, 1]) and low[1, 1] == near(0) and high[3, 1] == near(2.5)
    assert low[[1, 2, 4], 2] == near(-5), "against the wall"
    assert (high - low)[[1, 2, 4]] == near(scene.objects.size_m[[1, 2, 4]]), "square to it"
    assert [scene.objects.design[row].kind for row in (0, 3)] == ["table", "pendant"]


@pytest.mark.parametrize("seed", range(8))
def test_any_room_ends_up_clear_and_stays_so(seed):
    before = random_room(seed)
    scene = settle(before)
    objects, (low, high) = scene.objects, bounds(scene)
    assert objects.category.tolist() == before.objects.category.tolist(), "given boxes are all kept"
    assert shares_inside_others(before.objects).max() > 0.02 > shares_inside_others(objects).max()
    assert low[:, 1].min() > -1e-6 and high[:, 1].max() < 2.5 + 1e-6
    walls = shapely.LineString(L_SHAPE if seed % 2 else CORNERS_OF_ROOM)
    assert not any(
        shapely.multipoints(own[:, ::2]).convex_hull.buffer(-1e-3).intersects(walls) for own in corners(scene)
    )
    assert all(
        (low[row, 1] < 1e-6) == (support == FLOOR)
        for row, support in enumerate(objects.support)
        if support.on != "wall"
    )
    for row in np.flatnonzero(objects.design):
        mesh = objects.modelled_mesh(row)
        assert (objects.voxels[row] == voxelize(mesh.vertices / objects.size_m[row], mesh.faces)).all()
    assert scene.intervals.size_m == near(objects.size_m[..., None] * (0.8, 1.25))
    assert scene.intervals.distance_m[:, 1] == near(1.25 * np.linalg.norm(objects.translation_m, axis=1))
    assert (corners(settle(before)) == corners(scene)).all()
    assert corners(settle(scene)) == near(corners(scene), 0.02)


def test_matching_chairs_stay_tucked_under_their_table_and_alike():
    table = thing("table/legged", (0, 0.375, -3.2), (1.8, 0.75, 0.9), apron=False)
    chairs = [thing("chair/dining", (x, 0.45, z), CHAIR_M, np.pi, arms=False) for x, z in ((-0.3, -2.7), (0.3, -2.98))]
    before = furnished(table, *chairs)
    scene = settle(before)
    low, high = bounds(scene)
    assert shares_inside_others(before.objects)[2] > 0.02 and shares_inside_others(scene.objects).max() < 0.005
    assert corners(scene)[1] == near(corners(before)[1]) and (low[1:, 2] < high[0, 2] - 0.1).all()
    assert (scene.objects.size_m[1:] == CHAIR_M).all()


def test_a_table_may_stand_in_the_corner_of_an_l():
    before = furnished(
        thing("sofa/corner", (0, 0.4, -3.5), (2.8, 0.8, 2.2), side="right"),
        thing("table/legged", (-0.5, 0.2, -2.9), (0.9, 0.4, 0.6)),
    )
    assert corners(settle(before)) == near(corners(before))


def test_the_less_sure_gives_way_and_the_doubtful_moves_nothing():
    def shifts_m(*scores):
        before = furnished(
            *(
                thing("ottoman", (x, 0.2, -3), (0.6, 0.4, 0.5 + x / 9), score=s)
                for x, s in zip((-0.26, 0.26), scores, strict=True)
            )
        )
        return np.abs(corners(settle(before)) - corners(before)).max((1, 2))

    assert np.diff(shifts_m(0.95, 0.45)) > 0 > np.diff(shifts_m(0.45, 0.95))
    assert shifts_m(0.95, 0.3)[0] < 1e-6 < shifts_m(0.95, 0.45)[0]


def test_a_bed_that_passes_through_a_wall_loses_its_hidden_end_rather_than_its_image():
    before = furnished(thing("bed", (0, 0.3, -4.1), (1.6, 0.6, 2.3)))
    (low, high), (old_low, old_high) = bounds(settle(before)), bounds(before)
    assert low[0, 2] == near(-5) and 0 <= high[0, 2] - old_high[0, 2] < 0.08 and low[0, 0] == near(old_low[0, 0], 0.03)


@pytest.mark.parametrize(("score", "count"), [(0.6, 1), (0.3, 2), (1.0, 2)])
def test_only_a_found_and_fairly_sure_repeat_is_dropped(score, count):
    sofas = (
        thing("sofa", (0, 0.4, -3), (2.2, 0.8, 1), score=1.0),
        thing("sofa", (0, 0.4, -3.05), (2, 0.8, 0.9), score=score),
    )
    assert len(settle(furnished(*sofas)).objects) == count
    kept = settle(furnished(*sofas), min_score=0.05).objects
    assert len(kept) == 2 and (kept.score[1] < score) == (count == 1)


def test_what_is_seen_in_the_next_room_is_not_dragged_into_this_one():
    before = furnished(thing("sofa", (0, 0.4, -7), (2, 0.8, 0.9)), thing("chair", (1.8, 0.45, -5.2), CHAIR_M))
    scene = settle(before)
    assert corners(scene)[0] == near(corners(before)[0]) and bounds(scene)[1][1, 2] == near(-5, 0.01)


def test_a_run_of_cabinets_lines_up():
    low, high = bounds(
        settle(
            furnished(
                thing("counter", (-1.04, 0.45, -4.66), (1.2, 0.9, 0.62), 0.03),
                thing("cabinet", (0, 0.47, -4.72), (0.7, 0.94, 0.54)),
                thing("counter", (0.8, 0.44, -4.6), (1.0, 0.88, 0.66), -0.02),
                thing("cabinet", (1.65, 1.0, -4.7), (0.6, 2.0, 0.6)),
            )
        )
    )
    assert low[:, 2] == near(-5) and high[:, 2] == near(high[0, 2]) and low[1:, 0] == near(high[:-1, 0])
    assert high[:3, 1] == near(high[0, 1]) and high[3, 1] == near(2, 0.03)


@pytest.mark.parametrize("counter", ["counter", "counter/run"])
def test_a_counter_makes_room_for_its_sink_and_its_dishwasher(counter):
    before = furnished(
        thing(counter, (0, 0.45, -4.7), (2.4, 0.9, 0.6)),
        thing("sink/inset", (0.5, 0.8, -4.72), (0.6, 0.36, 0.45)),
        thing("washer", (-0.6, 0.41, -4.75), (0.6, 0.82, 0.5)),
    )
    scene = settle(before)
    low, high = bounds(scene)
    assert scene.objects.support.tolist() == [FLOOR, Support("object", 0), FLOOR]
    assert low[1, 1] < high[0, 1] - 0.05 < high[0, 1] < high[1, 1] and high[2, 2] == near(high[0, 2], 0.015)
    assert (shares_inside_others(scene.objects)[1:] < shares_inside_others(before.objects)[1:] / 2).all()
    assert scene.objects.voxels[0, :, -1].sum() < before.objects.voxels[0, :, -1].sum() or counter == "counter/run"
    assert corners(settle(scene)) == near(corners(scene))


def test_doors_and_windows_stay_in_their_walls_and_an_open_leaf_stands_on_the_floor():
    scene = settle(
        furnished(
            thing("door", (-2.45, 1.05, -3.6), (0.9, 2.04, 0.06), np.pi / 2 + 0.1),
            thing("window", (2.05, 1.6, -5.03), (1.2, 1.1, 0.1)),
            thing("door", (2.0, 1.02, -2.6), (0.8, 2.04, 0.04)),
        )
    )
    assert scene.objects.support.tolist() == [Support("wall", 0), FAR_WALL, FLOOR]
    assert [list(wall.openings) for wall in room_shell(scene).walls[:3]] == [[0], [1], []]
    assert bounds(scene)[0][0, 1] == near(0) and bounds(scene)[1][1, 0] <= 2.5 + 1e-6


def test_a_rug_lies_under_the_table_that_carries_a_lamp():
    scene = settle(
        furnished(
            thing("rug", (0, 0.01, -3), (2, 0.02, 1.5)),
            thing("table", (0, 0.2, -3), (1, 0.4, 0.6)),
            thing("lamp", (0, 0.6, -3), (0.2, 0.4, 0.2)),
        )
    )
    low, high = bounds(scene)
    assert scene.objects.support.tolist() == [FLOOR, Support("object", 0), Support("object", 1)]
    assert low[:, 1] == near([0, *high[:2, 1]], 1e-6) and high[0, 1] < 0.006 and scene.objects.size_m[0, 0] == 2


def test_a_scene_with_no_room_is_left_alone_and_one_with_no_walls_or_intervals_is_settled():
    roomless = replace(study(), planes=())
    assert settle(roomless) is roomless
    scene = settle(replace(study(), planes=study().planes[:2], intervals=None))
    assert scene.objects.support[:2].tolist() == [Support("object", 1), FLOOR] and scene.intervals is None


def test_supports_follow_objects_that_are_chosen_or_edited_by_hand(tmp_path):
    scene, path = settle(study()), tmp_path / "room.json"
    assert scene.with_objects(np.array([2, 1, 4, 0])).objects.support[3] == Support("object", 1)
    assert scene.with_objects(np.array([1, 0])).objects.support[1] == Support("object", 0)
    assert scene.with_objects(np.arange(5) != 1).objects.support[0] is None
    scene.save(path)
    assert Scene.load(path).objects.support.tolist() == scene.objects.support.tolist()
    path.with_suffix(".npz").unlink()
    document = json.loads(path.read_text())

    def supports(rows, **fields):
        path.write_text(json.dumps(document | {"objects": [document["objects"][row] for row in rows]} | fields))
        return Scene.load(path, needs_arrays=False).objects.support.tolist()

    assert supports([0, 2, 1]) == [Support("object", 2), FAR_WALL, FLOOR]
    assert supports([0]) == [None] and supports([2, 0]) == [FAR_WALL, None]
    assert supports([2], planes=document["planes"][:3], room=None) == [None]


def test_an_edited_piece_keeps_its_support_its_back_and_what_it_carries():
    before = settle(study())
    scene = before.edited(1, size_m=(1.0, 0.9, 0.8)).edited(2, size_m=(1, 1, 0.05)).edited(3, size_m=(0.4, 0.8, 0.4))
    (low, high), (old_low, old_high) = bounds(scene), bounds(before)
    assert low[1, 1:] == near((0, -5)) and high[1, 1:] == near((0.9, -4.2))
    assert low[0, 1] == near(0.9) and high[0, 0] == near(high[1, 0]) and high[3, 1] == near(2.5)
    assert low[2, 2] == near(-5) and (low + high)[2, :2] == near((old_low + old_high)[2, :2])
    assert (scene.objects.voxels[1] != before.objects.voxels[1]).any() and (
        scene.objects.voxel_extent_m == scene.objects.size_m
    ).all()
    assert scene.intervals.size_m[1, 1] == near((0.9, 0.9)) and np.ptp(before.intervals.size_m[1, 1]) > 0.2
    assert (settle(before.edited(4, size_m=(2.2, 0.7, 0.35))).objects.size_m[4] == (2.2, 0.7, 0.35)).all()


def test_an_edit_changes_only_what_it_names():
    scene = furnished(thing("sofa/straight", (0, 0.4, -3), (1.5, 0.8, 0.9), arms="open"))
    whole = scene.objects.design[0].completed((1.5, 0.8, 0.9))
    assert scene.edited(0, size_m=(2.6, 0.8, 0.9)).objects.design[0].attributes == whole.attributes
    assert scene.edited(0, seats=np.int64(4)).objects.design[0].attributes == {**whole.attributes, "seats": 4}
    corner = scene.edited(0, kind="corner", side="left", seat_height=0.45).objects.design[0]
    assert (
        corner.attributes["side"] == "left"
        and "arms" not in corner.attributes
        and corner.lengths_m["seat_height"] == 0.45
    )


def test_a_sink_stays_in_its_recess_when_its_counter_grows():
    counter = thing("counter/run", (0, 0.45, -4.7), (2.4, 0.9, 0.6))
    before = settle(furnished(counter, thing("sink/inset", (0.5, 0.8, -4.72), (0.6, 0.36, 0.45))))
    scene = before.edited(0, size_m=(3, 1, 0.7))

    def recess_from_sink_m(own):
        box = T_world_camera(own) @ own.objects.cuboids()[0]
        return move_points(box, np.array(own.objects.design[0].recesses[0])) - corners(own)[1].mean(0)

    assert recess_from_sink_m(scene) == near(recess_from_sink_m(before))


@pytest.mark.parametrize(
    ("index", "change", "cause"),
    [
        (5, {}, "has 5 objects"),
        ("1", {}, "has 5 objects"),
        (1, {"size_m": (1, 0, 1)}, "desk-2.*size_m"),
        (1, {"size_m": (1, float("nan"), 1)}, "size_m"),
        (1, {"size_m": "big"}, "size_m"),
        (1, {"size_m": (1, 1)}, "size_m"),
        (1, {"kind": "swivel"}, "no kind 'swivel'"),
        (1, {"wings": True}, "no attribute 'wings'"),
        (0, {"shade": "globe"}, "shade.*is one of"),
        (4, {"doors": 2}, "Give it a kind"),
    ],
)
def test_a_bad_edit_is_refused_with_its_cause(index, change, cause):
    with pytest.raises(InputError, match=cause):
        study().edited(index, **change)
