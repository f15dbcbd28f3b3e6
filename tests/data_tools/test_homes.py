"""Whole homes, checked by casting rays at their real meshes."""

from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

from data_tools.frames import move_points
from data_tools.houses import ModelInfo
from data_tools.raycast import RayCaster
from data_tools.render.home_cameras import choose_home_viewpoints
from data_tools.render.stage import Stage
from data_tools.seeding import Random
from data_tools.synth.furniture import build_model
from data_tools.synth.homes.families import model_groups
from data_tools.synth.homes.rooms import ROOM_KINDS, furnish_home
from data_tools.synth.stock import Stock
from data_tools.taxonomy import ALL_CLASSES, TAXONOMY
from tests.fixtures import library_of

AXES = np.r_[np.eye(3), -np.eye(3)]


@pytest.fixture(scope="module")
def models():
    return [build_model(families, 0, i) for families, count in model_groups(400).values() for i in range(count)]


@pytest.fixture(scope="module")
def library(models):
    return library_of(models)


@pytest.fixture(scope="module")
def stages(library):
    stock = Stock(library)
    return [Stage(furnish_home(f"home-{index}", "train", stock), library.mesh) for index in range(90)]


@pytest.fixture(scope="module")
def views(stages, library):
    """Each stage, with its viewpoints."""
    chosen = []
    for stage in stages:
        room = stage.house.info.rooms[0]
        targets = {
            index: info.category
            for index, placement, info in placed(stage, library)
            if info.category in ALL_CLASSES and room.holds(placement.centre_m)
        }
        rng = Random(stage.house.info.id)
        chosen.append((stage, list(choose_home_viewpoints(stage, room, targets, (64, 48), 3, rng))))
    return chosen


def placed(stage, library):
    return [(index, p, library.infos[p.model_id]) for index, p in enumerate(stage.house.info.placements)]


def maps_of(stage, camera, pose):
    return stage.maps(camera, pose, stage.viewer.rasterise(camera, pose))


def test_model_ids_are_distinct(models):
    assert len({model.info.id for model in models}) == len(models)


def test_every_kind_of_room_and_every_class_appears(stages, library):
    assert {stage.house.info.rooms[0].kind for stage in stages} == {kind.name for kind in ROOM_KINDS}
    found = {info.class_among(ALL_CLASSES) for stage in stages for _, _, info in placed(stage, library)}
    assert found >= set(ALL_CLASSES)


def test_doors_and_windows_are_life_sized(models):
    for info in (model.info for model in models if model.info.category in ("door", "window")):
        least, most = np.transpose(TAXONOMY[info.category].size_range_m)
        assert np.all((least <= info.size_m) & (info.size_m <= most)), info


def test_every_room_has_a_way_in(stages):
    assert all(stage.house.info.doorways_xz_m for stage in stages)


def test_floor_standing_things_touch_the_floor_and_the_rest_are_held(stages, library):
    for stage in stages[:40]:
        for index, placement, info in placed(stage, library):
            bottom_y = placement.centre_m[1] - placement.size_m[1] / 2
            assert bottom_y > -1e-6, info.id
            if info.category not in TAXONOMY or bottom_y < 1e-6 or info.category in ("curtain", "window"):
                continue
            assert TAXONOMY[info.category].supports != ("floor",), f"{info.id} floats"
            own = stage.face_instance[:-1] == index + 1
            others = RayCaster(SimpleNamespace(vertices=stage.mesh.vertices, faces=stage.mesh.faces[~own]))
            points = stage.mesh.vertices[np.unique(stage.mesh.faces[own])]
            reaches = (others.blocked(points - 0.02 * axis, 0.05 * axis[None]).any() for axis in AXES)
            assert any(reaches), f"{info.id} touches nothing in {stage.house.info.id}"


def test_shut_doors_and_windows_fill_holes_that_the_layout_spans(stages, library):
    recessed = Counter()
    for stage in stages:
        walls = RayCaster(stage.house.shell)
        for index, placement, info in placed(stage, library):
            if info.category not in ("door", "window") or info.role == "open_door":
                continue
            T_world_model = placement.T_world_model()
            inward = T_world_model[:3, 2] / placement.size_m[2]
            grid = np.array([(x, y, 0.5) for x in np.linspace(-0.4, 0.4, 5) for y in np.linspace(-0.38, 0.4, 5)])
            front = move_points(T_world_model, grid)
            hits = stage.caster.first_hits(front - 1e-3 * inward, -inward[None])
            layout_m = walls.first_hits(front + 0.22 * inward, -inward[None]).distance
            assert np.ptp(layout_m) < 1e-4, "the layout is one plane"
            shown = stage.face_instance[hits.face] == index + 1
            assert shown.mean() > 0.8, info.id
            recessed[info.category] += (hits.distance[shown] + 0.22 > layout_m[0] + 0.005).any()
    assert recessed["door"] > 10 and recessed["window"] > 50, "they show behind the wall's face"


def test_doorways_lead_to_other_rooms(stages):
    houses = [stage.house for stage in stages if len(stage.house.info.rooms) > 1]
    assert len(houses) > 30
    for house in houses:
        for beyond in house.info.rooms[1:]:
            a, _, _, d = np.array(beyond.outline_xz_m)
            outward = np.insert((d - a) / np.linalg.norm(d - a), 1, 0)
            starts = np.insert(np.array(house.info.doorways_xz_m), 1, 1.2, axis=1)
            distance_m = RayCaster(house.shell).first_hits(starts, outward[None]).distance
            assert any(beyond.distance_m(end) < 1e-3 for end in starts + distance_m[:, None] * outward)


def test_every_room_gets_its_views_and_no_ray_escapes(views):
    for stage, viewpoints in views:
        assert len(viewpoints) == 3, stage.house.info.id
        for viewpoint in viewpoints:
            maps = maps_of(stage, viewpoint.camera, viewpoint.T_world_camera)
            assert maps.depth_m.min() > 0 and maps.layout_depth_m.min() > 0


def test_lenses_span_40_to_120_degrees_and_tilt_does_not_tell_which(views):
    viewpoints = [viewpoint for _, own in views for viewpoint in own]
    lens_deg = np.degrees([2 * np.arctan(v.camera.cx / v.camera.fx) for v in viewpoints])
    assert 40 - 1e-6 <= lens_deg.min() < 45 and 115 < lens_deg.max() <= 120
    assert 0.25 < (lens_deg > 75).mean() < 0.45
    assert 0.05 < np.mean([v.camera.height > v.camera.width for v in viewpoints]) < 0.18
    assert abs(np.corrcoef(lens_deg, [v.T_world_camera[1, 2] for v in viewpoints])[0, 1]) < 0.3


def test_a_class_from_the_users_folder_is_placed_often(models):
    info = ModelInfo(
        id="folder/own/piano/a.obj", category="piano", role="storage", family="own", size_m=(1.4, 1.2, 0.6)
    )
    stock = Stock(library_of([*models, SimpleNamespace(info=info, mesh=models[0].mesh)]))
    houses = [furnish_home(f"home-{index}", "train", stock).info for index in range(20)]
    assert sum(any(p.model_id == info.id for p in house.placements) for house in houses) >= 5
