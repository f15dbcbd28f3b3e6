"""Poses, walls and merged objects, from exact frames."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import shapely
from scipy.spatial.transform import Rotation
from shapely.affinity import rotate

from data_tools.cuboids import cuboid, cuboid_iou
from data_tools.errors import InputError
from data_tools.frames import axis_rotation, transform, wxyz_from_matrix
from data_tools.seeding import Random
from f3dkit.scan.objects.boxes import overlaps
from f3dkit.scan.objects.sightings import Sighting
from f3dkit.scan.objects.track import Track
from f3dkit.scan.objects.tracking import tracks_of
from f3dkit.scan.scanning import Scan
from f3dkit.scan.walls.neighbours import without_next_rooms
from f3dkit.scan.walls.outline import fit_outline
from f3dkit.scan.walls.ranges import BEARINGS, _quantiles
from f3dkit.scene.room import room_of
from tests.benchmarks.photographer import OPENGL
from tests.f3dkit.exact_rooms import CUT_CORNER, HEIGHT_M, L_SHAPE, RECTANGLE, frame_at, measured, walk_round


def relative_poses(frames, truly=False):
    poses = np.array([(frame.survey if truly else frame).T_world_camera for frame in frames])
    return np.linalg.inv(poses[0]) @ poses


def assert_placed(frames, within_m):
    errors = relative_poses(frames) - relative_poses(frames, truly=True)
    assert np.abs(errors[:, :3, 3]).max() < within_m and np.abs(errors[:, :3, :3]).max() < 0.03
    for frame in frames:  # upright, and over the floor
        np.testing.assert_allclose(frame.T_world_camera[1], frame.survey.T_world_camera[1], atol=within_m)


@pytest.mark.parametrize("corners_m", [RECTANGLE, L_SHAPE, CUT_CORNER])
@pytest.mark.parametrize("turn_deg", [0, 23])
def test_a_ring_of_photos_gives_the_room(corners_m, turn_deg):
    corners_m = (corners_m - 2) @ axis_rotation("y", np.radians(turn_deg))[::2, ::2] + 2
    outline = fit_outline([frame_at(corners_m, 2, 2, heading) for heading in range(0, 360, 45)])
    true, room = shapely.Polygon(corners_m), room_of(outline.planes())
    assert room.closed and len(room.outline) == len(corners_m) and room.area == pytest.approx(true.area, rel=0.03)
    assert outline.floor.hausdorff_distance(true) < 0.15 and room.height == pytest.approx(HEIGHT_M, abs=0.05)
    for wall in outline.planes()[2:]:
        assert outline.floor.contains(shapely.Point((np.mean(wall.ends, 0) + 0.1 * np.array(wall.normal))[::2]))


@pytest.mark.parametrize(
    ("annex", "camera_m", "is_kept"),
    [
        ([(5, 1, 5.2, 1.9), (5.2, 0, 8, 3)], (2, 2), False),  # a room, through a door
        ([(5, 1, 5.2, 1.9), (5.2, 0, 8, 3)], (6, 2), True),  # which a camera has entered
        ([(5, 0, 5.2, 1), (5.2, 0, 8, 3)], (2, 2), False),  # through a door in a corner
        ([(5, 1, 5.9, 3)], (2, 2), True),  # an alcove
        ([(5, 0, 8, 2)], (2, 2), True),  # an L's arm
    ],
)
def test_the_next_room_is_cut_off_at_its_doorway(annex, camera_m, is_kept):
    whole = shapely.union_all([shapely.Polygon(RECTANGLE), *(shapely.box(*own) for own in annex)]).simplify(0)
    whole, cameras = (rotate(own, 17, (0, 0)) for own in (whole, shapely.MultiPoint([(1, 1), camera_m])))
    walls = whole.exterior.buffer(0.3)
    floor = without_next_rooms(whole, shapely.get_parts(cameras), partial(shapely.contains_xy, walls))
    assert floor.area == pytest.approx(whole.area if is_kept else 20)


def test_the_walls_feet_correct_depths_that_are_off():
    gains = Random("gains").uniform(1.05, 1.12, 10)
    outline = fit_outline(walk_round(RECTANGLE, gains=gains))
    assert outline.floor.area == pytest.approx(20, rel=0.06)


def test_part_of_a_room_stays_open():
    outline = fit_outline([frame_at(RECTANGLE, 1.5, 1, heading) for heading in (20, 45)])
    room = room_of(outline.planes())
    assert not room.closed and room.area is None and len(room.outline) >= 3
    assert shapely.distance(shapely.LinearRing(RECTANGLE), shapely.points(outline.corners_m)).max() < 0.1


def test_photos_of_the_floor_alone_give_no_wall():
    outline = fit_outline([frame_at(10 * RECTANGLE, 20, 20 + step, 0, 60) for step in (0, 1)])
    assert not len(outline.corners_m) and not outline.sees_ceiling


def test_quantiles_by_bearing_are_numpys():
    rng = Random("quantiles")
    bearings, values, weights = rng.integers(5, 60, 900), rng.normal(size=900), rng.uniform(0.1, 1, 900)
    naive = [
        np.quantile(values[own], 0.4, weights=weights[own], method="inverted_cdf") if own.any() else np.nan
        for own in bearings == np.arange(BEARINGS)[:, None]
    ]
    np.testing.assert_allclose(_quantiles(bearings, values, weights, 0.4), naive)


@pytest.mark.parametrize(
    ("unit", "has_depth", "source"), [(1, False, "poses"), (37, False, "estimated"), (0.2, True, "depth")]
)
def test_poses_get_their_up_and_their_unit(unit, has_depth, source):
    frames, anyhow = walk_round(RECTANGLE), transform(Rotation.random(rng=3).as_matrix(), np.array([4, -7, 2]))
    frames = measured(frames) if has_depth else frames
    for frame in frames:
        frame.T_world_camera = anyhow @ frame.T_world_camera
        frame.eye_m[:] *= unit
    assert Scan(frames).place_by_poses("transforms.json", may_be_metric=True) == source
    assert_placed(frames, 0.06)


def test_poses_correct_each_photos_depth():
    frames = walk_round(RECTANGLE, gains=np.resize([0.88, 1.12], 10))
    Scan(frames).place_by_poses("transforms.json", may_be_metric=True)
    for frame in frames:
        assert np.abs(frame.maps.depth_m / frame.survey.offsets_m(56, 42)[1] - 1).mean() < 0.04


@pytest.mark.parametrize("mistake", [lambda pose: np.linalg.inv(pose @ OPENGL) @ OPENGL, lambda pose: pose @ OPENGL])
def test_poses_in_another_convention_are_refused(mistake):
    frames = [replace(frame, T_world_camera=mistake(frame.T_world_camera)) for frame in walk_round(RECTANGLE)]
    with pytest.raises(InputError, match=r"poses in walk\.json don't fit"):
        Scan(frames).place_by_poses("walk.json", may_be_metric=True)


def test_bare_photos_are_placed_and_another_rooms_is_named():
    frames = [replace(own, T_world_camera=np.eye(4)) for own in walk_round(RECTANGLE, 8, np.resize([0.93, 1.075], 8))]
    scan = Scan([*frames[:3], replace(frame_at(L_SHAPE, 1, 1, 30, wallpaper=1), name="other.jpg"), *frames[3:]])
    assert scan.place_by_matches() == "estimated"
    assert scan.frames == frames and len(scan.left_out) == 1 and scan.left_out[0].startswith("other.jpg")
    assert_placed(frames, 0.12)


def test_photos_that_share_nothing_are_refused():
    with pytest.raises(InputError, match="No two of the photos"):
        Scan([frame_at(RECTANGLE, 1, 1, 40, wallpaper=number) for number in range(3)]).place_by_matches()


def sighting(frame, category, centre_m, size_m, yaw=0.0, score=0.8, shows_face=True):
    box, shown = np.r_[centre_m, size_m, yaw], np.broadcast_to(shows_face, (2, 3))
    return Sighting(
        frame, category, score, box, score, shown, np.zeros((0, 3)), np.full(3, 0.2), None, None, np.ones(1)
    )


def test_overlaps_of_square_boxes_are_those_of_padded_cuboids():
    rng = Random("overlaps")
    boxes = np.c_[
        rng.normal(0, 0.3, (40, 3)), rng.uniform(0.3, 1.5, (40, 3)), 0.4 + rng.integers(4, size=40) * np.pi / 2
    ]
    padded = [cuboid(wxyz_from_matrix(axis_rotation("y", box[6])), box[:3], box[3:6] + 0.1) for box in boxes]
    np.testing.assert_allclose(overlaps(boxes[0], boxes)[0], [cuboid_iou(padded[0], own) for own in padded], atol=1e-6)


def test_each_object_appears_once_and_is_placed_better_than_by_one_photo():
    rng, size_m = Random("sightings"), (0.45, 0.9, 0.5)
    places_m = np.array([(0.55 * number, 0.45, 2) for number in range(4)])  # a row of chairs, side by side
    sightings = [
        sighting(
            frame, rng.pick(["chair"] * 4 + ["stool"]), place_m + rng.normal(0, 0.06, 3), size_m, rng.normal(0, 0.1)
        )
        for frame in range(9)
        for place_m in places_m
    ]
    tracks = sorted(tracks_of(sightings), key=lambda track: track.box[0])
    assert [track.category for track in tracks] == ["chair"] * 4
    errors_m = np.linalg.norm([track.box[:3] for track in tracks] - places_m, axis=1)
    own_errors_m = np.linalg.norm([own.box[:3] for own in sightings] - np.tile(places_m, (9, 1)), axis=1)
    assert errors_m.mean() < own_errors_m.mean() / 2


@pytest.mark.parametrize("turns", range(4))
def test_each_end_of_a_long_piece_comes_from_the_photo_that_shows_it(turns):
    left = sighting(0, "table", (-0.3, 0.4, 0), (2.4, 0.8, 1), shows_face=[(1, 1, 1), (0, 1, 1)], score=0.81)
    hidden = np.isclose(np.outer((-1, 1), axis_rotation("y", turns * np.pi / 2)[0]), -1)  # the face toward -x
    size_m = (2.4, 0.8, 1)[:: -1 if turns % 2 else 1]
    right = sighting(1, "table", (0.3, 0.4, 0), size_m, turns * np.pi / 2, shows_face=~hidden)
    (track,) = tracks_of([left, right])
    assert track.box[0] == pytest.approx(0, abs=0.03) and track.box[3] == pytest.approx(3, abs=0.1)


def test_what_other_photos_should_show_and_dont_scores_low():
    frames, box = walk_round(RECTANGLE), ((2, 0.8, 2), (0.5, 0.9, 0.5))
    once, always = (Track(tuple(sighting(own, "chair", *box) for own in range(count))) for count in (1, 10))
    assert once.score(frames) < 0.2 and always.score(frames) > 0.7


def test_a_sink_is_not_merged_into_its_counter():
    box = (0, 0.45, 0), (0.6, 0.9, 0.6)
    assert len(tracks_of([sighting(0, "counter", *box), sighting(1, "sink", *box)])) == 2
