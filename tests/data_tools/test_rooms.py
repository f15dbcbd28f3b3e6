"""Checks furnished rooms against their real meshes, not against the footprints that placed them."""

from itertools import combinations

import numpy as np
import pytest
import shapely
import trimesh

from data_tools.frames import move_points
from data_tools.raycast import RayCaster
from data_tools.settings import Settings
from data_tools.store.houses import ModelLibrary
from data_tools.store.workspace import Workspace
from data_tools.synth.rooms import ROOM_KINDS, furnish_house
from data_tools.synth.stock import Stock

SOFT = ("bed", "sofa", "rug")  # things may sink into these a little


@pytest.fixture(scope="module")
def library(prepared):
    return ModelLibrary(Workspace(prepared).shards("models"))


@pytest.fixture(scope="module")
def houses(library):
    stock = Stock(library)
    return [furnish_house(f"house-{index}", "train" if index % 2 else "test", stock).info for index in range(40)]


def placed(house, library):
    return [(library.infos[p.model_id], library.mesh(p.model_id).moved(p.T_world_model())) for p in house.placements]


def overlap(a, b):
    return (a.vertices.min(0) < b.vertices.max(0)).all() and (b.vertices.min(0) < a.vertices.max(0)).all()


def test_rooms_vary(houses):
    assert {house.rooms[0].kind for house in houses} == {kind.name for kind in ROOM_KINDS}
    assert 0.2 < np.mean([len(house.rooms[0].outline_xz_m) > 4 for house in houses]) < 0.8


def test_everything_is_inside_the_room_and_held_up(houses, library):
    for house in houses:
        room, items = house.rooms[0], placed(house, library)
        area = shapely.Polygon(room.outline_xz_m)
        for info, mesh in items:
            x, y, z = mesh.vertices.T
            assert (
                shapely.contains_xy(area.buffer(1e-4), x, z).all()
                and y.min() > -1e-4
                and y.max() < room.height_m + 1e-4
            )
            on_wall = area.exterior.distance(shapely.multipoints(np.c_[x, z])) < 0.003
            if y.min() < 1e-4 or y.max() > room.height_m - 1e-4 or on_wall:
                continue
            above_lowest = mesh.vertices[y.argmin()] + np.array([0, 0.05, 0])
            gaps = [
                RayCaster(other).first_hits(above_lowest, np.array([[0.0, -1, 0]])).distance[0]
                for _, other in items
                if other is not mesh and other.vertices[:, 1].min() < y.min() < other.vertices[:, 1].max() + 0.01
            ]
            assert any(0 < gap < 0.07 for gap in gaps), f"{info.id} floats in {house.id}"


def test_chairs_are_tucked_under_tables_and_nothing_intersects(houses, library):
    tucked = 0
    for house in houses:
        for (info_a, a), (info_b, b) in combinations(placed(house, library), 2):
            if not overlap(a, b) or info_a.role in SOFT or info_b.role in SOFT:
                continue
            for edges_of, solid in ((a, b), (b, a)):
                starts, ends = edges_of.vertices[trimesh.geometry.faces_to_edges(edges_of.faces)].transpose(1, 0, 2)
                lifted = starts + np.array([0, 0.005 if edges_of is b else -0.005, 0])  # b may rest on a
                assert not RayCaster(solid).blocked(lifted, ends - starts).any(), (house.id, info_a.id, info_b.id)
        for table, chair in combinations(house.placements, 2):
            if (
                library.infos[table.model_id].category in ("table", "desk")
                and library.infos[chair.model_id].category == "chair"
            ):
                T_table_chair = np.linalg.inv(table.T_world_model()) @ chair.T_world_model()
                tucked += (np.abs(move_points(T_table_chair, library.mesh(chair.model_id).vertices)) < 0.5).all(1).any()
    assert tucked > 20


def test_held_out_models_are_only_in_evaluation_houses(houses, library):
    splits = {house.split for house in houses for p in house.placements if library.infos[p.model_id].held_out}
    assert splits == {"test"}


def test_the_split_is_75_15_10():
    splits = [Settings().split_of(f"room-0-{index:06d}") for index in range(20_000)]
    np.testing.assert_allclose(
        [splits.count(name) / 20_000 for name in ("train", "val", "test")], (0.75, 0.15, 0.1), atol=0.01
    )
