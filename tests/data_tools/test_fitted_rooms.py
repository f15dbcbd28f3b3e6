from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest
import shapely

from data_tools.houses import Room
from data_tools.raycast import RayCaster
from data_tools.seeding import Random
from data_tools.synth.furniture import appliances, bathrooms, build_model, kitchens
from data_tools.synth.homes import fitting
from data_tools.synth.homes.bathrooms import bathroom, utility_room
from data_tools.synth.homes.kitchens import fitted_kitchen
from data_tools.synth.placing import Furnisher
from data_tools.synth.shells import Wall
from data_tools.synth.stock import Piece, Stock
from data_tools.taxonomy import TAXONOMY

FAMILIES = kitchens.FAMILIES + appliances.FAMILIES + bathrooms.FAMILIES
DOWN = np.array([0.0, -1, 0])
L_SHAPE = ((0, 0), (5, 0), (5, 2.8), (3.2, 2.8), (3.2, 4.6), (0, 4.6))


@pytest.fixture(scope="module")
def models():
    built = (build_model(FAMILIES, 0, index) for index in range(sum(family.weight for family in FAMILIES)))
    return {model.info.id: model for model in built}


@pytest.fixture(scope="module")
def stock(models):
    return Stock(SimpleNamespace(infos={i: m.info for i, m in models.items()}, mesh=lambda i: models[i].mesh))


def rectangle(x, z):
    return (0, 0), (x, 0), (x, z), (0, z)


def bare_room(stock, outline, seed):
    return Furnisher(Room(kind="test", outline_xz_m=outline, floor_y_m=0, height_m=2.45), stock, "train", Random(seed))


def furnished(stock, arrange, outlines):
    rooms = [bare_room(stock, outline, seed) for seed, outline in enumerate(outlines)]
    for f in rooms:
        arrange(f)
    return rooms


@pytest.fixture(scope="module")
def fitted_kitchens(stock):
    return furnished(stock, fitted_kitchen, [rectangle(3.8, 2.4), rectangle(4.8, 4.4), L_SHAPE] * 4)


@pytest.fixture(scope="module")
def wet_rooms(stock):
    outlines = [rectangle(2.6, 1.7), rectangle(3.2, 2.6)] * 4
    return furnished(stock, bathroom, outlines) + furnished(stock, utility_room, outlines)


def of_class(f, category):
    return [item for item in f.items if item.piece.model.category == category]


def height_under(stock, item, xz):
    """Of the item's own surface."""
    origin = item.to_model(np.array([[xz[0], item.top_y + 0.01, xz[1]]]))
    return item.top_y + 0.01 - stock.caster(item.piece.model.id).first_hits(origin, DOWN).distance[0] * item.size_m[1]


def test_models_are_life_sized_and_light(models):
    for model in models.values():
        assert len(model.mesh.faces) < 2500, model.info.id
        if model.info.category != "clutter":
            least, most = np.transpose(TAXONOMY[model.info.category].size_range_m)
            assert np.all((least <= model.info.size_m) & (model.info.size_m <= most)), model.info


def test_every_class_has_trained_and_held_out_families():
    classes = ("counter", "cabinet", "refrigerator", "stove", "washer", "microwave", "sink", "toilet", "bathtub")
    assert {(f.category, f.held_out) for f in FAMILIES} >= {(name, held) for name in classes for held in (False, True)}


def test_baths_are_hollow(models):
    for model in (model for model in models.values() if model.info.category == "bathtub"):
        hits = RayCaster(model.mesh).first_hits(np.array([[0.1, 1.0, 0.02]]), DOWN)
        assert 0.5 < hits.distance[0] - 0.5 < 1, model.info.id


def test_a_stretch_is_split_by_what_stands_before_it():
    stretch = fitting.Stretch(Wall(np.array([0.0, 0]), np.array([4.0, 0])), 0, 4)
    near, overlapping, far = shapely.box(1, 0.2, 2, 1), shapely.box(1.5, 0, 2.5, 0.3), shapely.box(3, 0.7, 3.5, 1)
    assert [(part.start, part.end) for part in stretch.without([overlapping, far, near], 0.6)] == [(0, 1), (2.5, 4)]


def test_a_kitchen_has_a_stove_a_sink_and_matching_units(fitted_kitchens):
    for f in fitted_kitchens:
        assert len(of_class(f, "stove")) == 1 and of_class(f, "sink")
        units = of_class(f, "counter") + of_class(f, "cabinet")
        assert len({unit.piece.model.role.partition(":")[2] for unit in units}) == 1
        assert len({unit.piece.appearance for unit in units if not unit.piece.model.role.startswith("island")}) == 1
        tops = [counter.top_y for counter in of_class(f, "counter")]
        assert np.ptp(tops) < 1e-6 and 0.89 <= tops[0] <= 0.93
    assert any(len({round(counter.yaw, 3) for counter in of_class(f, "counter")}) > 1 for f in fitted_kitchens)


def test_inset_sinks_show_their_basin_through_the_worktop(stock, fitted_kitchens, wet_rooms):
    sinks = [(f, sink) for f in fitted_kitchens + wet_rooms for sink in f.with_role("kitchen_sink", "inset_basin")]
    assert {sink.piece.model.role for _, sink in sinks} == {"kitchen_sink", "inset_basin"}
    for f, sink in sinks:
        (counter,) = (counter for counter in of_class(f, "counter") if counter.footprint.contains(sink.footprint))
        bowl, rim = sink.to_plan((sink.size_m[0] * 0.28, 0.05)), sink.to_plan((0.03, sink.size_m[2] / 2 - 0.012))
        assert height_under(stock, counter, bowl) < height_under(stock, sink, bowl) < counter.top_y - 0.08
        assert height_under(stock, counter, rim) == pytest.approx(counter.top_y, abs=1e-4)
        assert 0 < height_under(stock, sink, rim) - counter.top_y < 0.03


def test_dishwashers_stand_in_a_bay_under_the_worktop(fitted_kitchens):
    washers = [(f, washer) for f in fitted_kitchens for washer in f.with_role("dishwasher")]
    assert washers
    for f, washer in washers:
        (counter,) = (c for c in of_class(f, "counter") if c.footprint.contains(shapely.Point(washer.xz)))
        assert washer.top_y < counter.top_y and 0.4 < washer.size_m[0] < 0.8
        assert 0 < (washer.xz - counter.xz) @ counter.rotation[::2, 2] + (washer.size_m[2] - 0.58) / 2 < 0.08


def test_fixtures_stay_in_the_room_and_out_of_each_other(fitted_kitchens, wet_rooms):
    for f in fitted_kitchens + wet_rooms:
        assert all(shapely.Polygon(f.room.outline_xz_m).contains(item.footprint) for item in f.items)
        built_in = f.with_role("kitchen_sink", "inset_basin", "dishwasher")
        fixtures = [item for item in f.items if item.piece.model.category != "clutter" and item not in built_in]
        for a, b in combinations(fixtures, 2):
            if min(a.top_y, b.top_y) > max(a.bottom_y, b.bottom_y):
                assert not a.footprint.intersects(b.footprint), (a.piece.model.id, b.piece.model.id)


@pytest.mark.parametrize("seed", range(4))
def test_wall_cabinets_leave_a_window_free(stock, models, seed):
    f = bare_room(stock, rectangle(4, 3), seed)
    info = next(iter(models.values())).info.model_copy(update={"role": "window", "category": "window"})
    windows = [
        f.at(Piece(info, np.array([1, 1, 0.04]), False, 0), w.point(w.length / 2, 0.03), w.yaw, 1.1) for w in f.walls
    ]
    fitted_kitchen(f)
    assert of_class(f, "cabinet")
    for window in windows:
        view = shapely.LineString([window.xz, window.to_plan((0, 0.5))]).buffer(0.45, cap_style="flat")
        assert not any(view.intersects(item.footprint) for item in of_class(f, "cabinet") + of_class(f, "refrigerator"))


def test_bathrooms_and_utility_rooms_have_their_fixtures(wet_rooms):
    assert all(of_class(f, "toilet") and of_class(f, "sink") for f in wet_rooms[:8])
    assert any(of_class(f, "bathtub") for f in wet_rooms[:8])
    assert all(of_class(f, "washer") for f in wet_rooms[8:])
