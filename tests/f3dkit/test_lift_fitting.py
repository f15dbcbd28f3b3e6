"""The geometry that turns lift's maps into a scene, on rooms whose truth is known."""

from itertools import pairwise

import cv2
import numpy as np
import pytest
import shapely

from data_tools.frames import Camera, axis_rotation
from data_tools.seeding import Random
from data_tools.taxonomy import BACKGROUNDS
from f3dkit.methods.lift.inference import instances
from f3dkit.methods.lift.inference.boxes import UprightBoxes, axes_of, ray_spans
from f3dkit.methods.lift.inference.cells import Cells
from f3dkit.methods.lift.inference.detection import Detections
from f3dkit.methods.lift.inference.lens import refined_focal_px
from f3dkit.methods.lift.inference.placing import Placer
from f3dkit.methods.lift.inference.walls import fit_outline
from f3dkit.scene.shell import Shell, segment_hits, wall_hits
from f3dkit.scene.standard_heights import standard_zoom

CLASSES = ("chair", "counter", "cabinet", "door", "picture", "mirror")
ROWS, COLUMNS = 42, 56
RAYS = (Camera.centred(COLUMNS, ROWS, 40).rays() * (1, -1, 1)).reshape(-1, 3) @ axis_rotation("x", 0.2).T
SHELL = Shell(1.4, 1.1, np.array([(-2.0, 0.5), (-2, 4), (2.5, 4), (2.5, 0.5)]), sees_ceiling=False)


def turned_plan(points, heading):
    return np.array(points, float) @ axis_rotation("y", heading)[::2, ::2].T


def points_on(outline, noise, rng):
    depth_m = wall_hits(RAYS, outline)[0]
    return RAYS * (depth_m * np.exp(rng.normal(0, noise, len(RAYS))))[:, None]


def cells_of(things):
    """What a perfect network would see of (name, centre, size) boxes that face the camera, in SHELL."""
    depth_m = SHELL.depth_m(RAYS).astype(float)
    labels = np.where(RAYS[:, 1] * depth_m < 0.01 - SHELL.camera_height_m, "floor", "wall").astype("U12")
    for name, centre, size in things:
        enters, leaves = ray_spans(RAYS, np.array(centre) + np.outer((-0.5, 0.5), size))
        is_hit = enters.max(1) < np.minimum(leaves.min(1), depth_m)
        depth_m[is_hit], labels[is_hit] = enters.max(1)[is_hit], name
    y, x = np.indices((ROWS, COLUMNS)).reshape(2, -1)
    names, centres = (*BACKGROUNDS, *CLASSES), (np.c_[x, y] + 0.5) / 2
    return Cells((ROWS, COLUMNS), names, (labels[:, None] == names) * 1.0, depth_m, RAYS, centres, y // 2 * 28 + x // 2)


def box_around(cells, name):
    centres = cells.centres[cells.chance_of(name) > 0]
    return np.r_[centres.min(0) - 0.25, centres.max(0) + 0.25]


def placed(name, centre, size, rng, standing):
    """From a guess that is a little wrong in every way."""
    cells = cells_of([(name, centre, size)])
    guess = UprightBoxes(
        (centre + rng.normal(0, 0.1, 3))[None], (size * rng.uniform(0.8, 1.25, 3))[None], rng.normal(np.pi, 0.1, 1)
    )
    masks = cells.chance_of(name)[None]
    placer = Placer(guess, [name], box_around(cells, name)[None], masks, np.array([standing]), cells, SHELL)
    placer.place(0, np.ones((32, 32, 32)))
    return guess


@pytest.mark.parametrize("seed", range(5))
def test_rays_meet_segments_where_shapely_says(seed):
    rng = Random(seed)
    rays, starts, ends = rng.normal(size=(3, 20, 2))
    for ray, row in zip(rays, segment_hits(rays, starts, ends), strict=True):
        for start, end, reach in zip(starts, ends, row, strict=True):
            crossing = shapely.LineString([(0, 0), 1e6 * ray]).intersection(shapely.LineString([start, end]))
            assert np.isinf(reach) if crossing.is_empty else np.allclose(reach * ray, crossing.coords[0])


@pytest.mark.parametrize("seed", range(5))
def test_a_side_wall_at_a_grazing_angle_runs_along_the_side(seed):
    rng = Random(seed)
    heading = rng.uniform(-0.1, 0.1)
    true = turned_plan([(-0.6, -1), (-0.6, 4), (6, 4), (6, -1)], heading)
    outline = fit_outline(points_on(true, 0.04, rng), np.ones(len(RAYS)), heading + rng.normal(0, 0.01))
    assert len(outline) == 3 and np.linalg.norm(outline[1] - true[1]) < 0.15
    assert shapely.LineString(true).distance(shapely.Point(outline[0])) < 0.05


@pytest.mark.parametrize("side", (-1, 1))
def test_a_wall_that_hides_another_is_joined_to_it_by_a_hidden_square_one(side):
    true = (np.array([(-6, 4), (0.6, 4), (0.6, 2.5), (6, 2.5)]) - (1.2, 0))[:: side * 1] * (side, 1)
    outline = fit_outline(points_on(true, 0.02, Random(0)), np.ones(len(RAYS)), 0)
    assert len(outline) == 4 and np.abs(outline[1:3] - true[1:3]).max() < 0.12


@pytest.mark.parametrize("seed", range(10))
def test_any_evidence_gives_one_line_that_crosses_itself_nowhere_and_closes_the_view(seed):
    rng = Random(seed)
    depths_m = np.exp(rng.normal(1, 0.5, 7))[((RAYS[:, 0] + 1) * 3.4).astype(int)]
    outline = fit_outline(RAYS * depths_m[:, None], rng.random(len(RAYS)) * (np.abs(RAYS[:, 0]) < 0.5), rng.random())
    assert shapely.LineString(outline).is_simple and np.isfinite(wall_hits(RAYS, outline)[0]).all()
    planes = Shell(1.4, 1, outline, False).planes(np.diag([1.0, -1, 1]))[2:]
    assert all(left.ends[1] == right.ends[0] for left, right in pairwise(planes))
    assert all(np.allclose(np.dot(wall.ends, wall.normal), -wall.distance) for wall in planes)


def test_with_no_wall_in_view_there_is_no_outline():
    assert len(fit_outline(RAYS, np.zeros(len(RAYS)), 0)) == 0


@pytest.mark.parametrize("seed", range(4))
def test_a_counter_is_fitted_to_the_maps_and_stands_on_the_floor_against_its_wall(seed):
    centre, size = np.array([0.3, -0.95, 3.7]), np.array([2.4, 0.9, 0.6])
    box = placed("counter", centre, size, Random(seed), standing=True)
    assert np.abs(box.centre_m - centre).max() < 0.08 and np.abs(box.size_m - size).max() < 0.15
    np.testing.assert_allclose((box.centre_m + box.size_m / 2 * (0, -1, 1))[0, 1:], (-1.4, 4))
    np.testing.assert_allclose(axes_of(box.front_heading)[0, 2], (0, 0, -1), atol=1e-9)


@pytest.mark.parametrize("seed", range(4))
def test_what_hangs_touches_its_wall_and_a_door_passes_through_it(seed):
    for name, size in (("picture", (0.9, 0.6, 0.04)), ("cabinet", (1.5, 0.7, 0.35))):
        centre = np.array([-0.5, 0.3, 4 - size[2] / 2])
        box = placed(name, centre, np.array(size), Random(seed), standing=False)
        assert (box.centre_m + box.size_m / 2)[0, 2] == pytest.approx(4) and np.abs(box.centre_m - centre).max() < 0.1
    door = placed("door", np.array([1, -0.38, 4]), np.array([0.85, 2.04, 0.06]), Random(seed), standing=True)
    low, high = door.centre_m[0] + np.outer((-0.5, 0.5), door.size_m[0])
    assert low[2] < 4 < high[2] and low[1] == pytest.approx(-1.4) and abs(high[1] - 0.64) < 0.1


def test_a_low_piece_that_slides_to_a_near_wall_keeps_its_top_above_the_floor():
    shell, cells = Shell(1.4, 1.1, np.array([(-2.0, 1.2), (2, 1.2)]), sees_ceiling=False), cells_of([])
    box = UprightBoxes(np.array([(0, -1.3, 0.85)]), np.array([(1, 0.2, 0.3)]), np.array([np.pi]))
    unseen = np.zeros((1, len(RAYS)))
    Placer(box, ["cabinet"], np.array([(0, 0, 1, 1)]), unseen, np.array([True]), cells, shell).place(
        0, np.ones((32, 32, 32))
    )
    assert box.size_m[0, 1] > 0 and box.faces_m(0)[0, 1:] == pytest.approx((-1.4, -1.2))


def test_the_class_map_doubts_what_it_does_not_show_and_adds_what_was_missed():
    cells = cells_of([("mirror", (-0.8, 0.2, 3.98), (1.4, 1, 0.04)), ("cabinet", (1.2, -0.9, 3.7), (1, 1, 0.6))])
    mirror = box_around(cells, "mirror")
    reflection = mirror + np.array([2, 2, -2, 0])
    found = Detections(np.array([reflection, mirror]), np.array([0, 5]), np.array([0.9, 0.7]))
    checked = instances.checked(found, cells, np.tile(mirror, (ROWS * COLUMNS // 4, 1)), sure=0.4)
    sure = checked[checked.score > 0.4]
    assert [CLASSES[index] for index in sure.class_index] == ["mirror", "cabinet"]
    np.testing.assert_allclose(sure.box_2d[1], box_around(cells, "cabinet"))


def test_what_lies_within_a_mirror_is_a_reflection_even_if_the_map_agrees_with_it():
    mirror = ("mirror", (0, 0, 3.98), (2, 1.4, 0.04))
    cells = cells_of(
        [mirror, ("picture", (-0.4, 0, 3.9), (0.6, 0.6, 0.04)), ("chair", (0.5, -0.8, 3), (0.5, 1.2, 0.5))]
    )
    boxes = np.array([box_around(cells, name) for name in ("chair", "picture", "mirror")])
    found = Detections(boxes, np.array([0, 4, 5]), np.full(3, 0.9))
    checked = instances.checked(found, cells, np.tile(boxes[2], (ROWS * COLUMNS // 4, 1)), sure=0.4)
    assert sorted(CLASSES[index] for index in checked.class_index) == ["chair", "mirror"]


def test_things_of_standard_height_set_the_scale_by_their_reliability():
    def zoom(ceiling_m=None, **tops_m):
        return standard_zoom(list(tops_m), np.array(list(tops_m.values())), ceiling_m)

    assert zoom() == zoom(chair=3.0) == 1
    assert 1 < zoom(toilet=0.76 / 1.1) < zoom(door=2.08 / 1.1) < zoom(2.55 / 1.1, door=2.08 / 1.1) < 1.1
    assert zoom(door=1.0) < zoom(door=1.8), "a door of half the height is more likely no door"


@pytest.mark.parametrize("seed", range(4))
def test_straight_edges_correct_a_focal_length_unless_they_say_nothing_of_it(seed):
    rng, camera = Random(seed), Camera.centred(640, 480, 300 + 100 * seed)
    axes = axis_rotation("x", rng.uniform(0, 0.3)) @ axis_rotation("y", rng.uniform(0.5, 1))
    pixels = np.full((480, 640, 3), 200, np.uint8)
    assert refined_focal_px(pixels, 400, -axes[:, 1]) == 400
    for line in range(45):
        start = rng.uniform((-2, -1.5, 3), (2, 1.5, 5))
        ends = np.rint(16 * (camera.project(np.array([start, start + axes[:, line % 3]])) - 0.5)).astype(int)
        cv2.line(pixels, *ends.tolist(), (0, 0, 0), 2, cv2.LINE_AA, shift=4)
    error = rng.pick((0.8, 1.25))
    found = refined_focal_px(pixels, camera.fx * error, -axes[:, 1] / (1, 1, error))
    assert found == pytest.approx(camera.fx, rel=0.04)
