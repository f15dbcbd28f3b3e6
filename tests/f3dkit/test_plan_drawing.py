"""The floor plan as SVG, DXF and PNG."""

import io
import os
import shutil
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import ezdxf
import numpy as np
import pytest
import shapely
from ezdxf.addons.drawing import Frontend, RenderContext, recorder
from PIL import Image

from data_tools.taxonomy import TAXONOMY
from f3dkit.export.drawing import colour_of
from f3dkit.export.dxf import dxf_bytes
from f3dkit.export.overlays import over_photo, over_views
from f3dkit.export.picture import picture_bytes
from f3dkit.export.svg import inline_svg, svg_bytes
from f3dkit.plan import floor_plan
from f3dkit.plan.drawing.furniture import furniture_symbol
from f3dkit.plan.drawing.marks import Text, flattened
from f3dkit.plan.drawing.sheet import plan_sheet
from tests.f3dkit.plan_scenes import as_panorama, as_scan, flat, room, thing

BOX = [(-2, -1), (-2, 4), (2, 4), (2, -1)]
HOSTILE = '</text><script>alert(1)</script> & "%%c" ^J \\U+0041 \x00\n房间'


@pytest.fixture(scope="module")
def crowded():
    return flat()


def skewed(side="left"):
    """A room at 37° to the camera, with a door in its first wall and a bed in its middle."""
    door = thing("door", -1.6, 1.2, (0.9, 2, 0.1), np.degrees(np.arctan2(4, 3)), side=side)
    corners = [(-2.8, -0.4), (0.2, 3.6), (3.4, 1.2), (0.4, -2.8)]
    return room(corners, [door, thing("bed", 1.2, 1, (1.4, 0.5, 2), 10)])


def points_of(path):
    return np.array([pair.split(",") for pair in path.get("d").translate({77: " ", 90: " "}).split()], float)


def read_dxf(scene, title="room", units="metric"):
    return ezdxf.read(io.StringIO(dxf_bytes(scene, title, units).decode()))


def test_the_svg_is_to_its_stated_scale():
    root = ElementTree.fromstring(svg_bytes(skewed(), "room"))
    texts = ["".join(text.itertext()) for text in root.findall("{*}text")]
    assert {"bed-2", "door-1", "20.0 m²", "wall-1: 5.00 m", "wall-2: 4.00 m", "0.90 m"} <= set(texts)
    scale = int(next(text for text in texts if text.startswith("Scale")).split()[1].removeprefix("1:"))
    assert root.get("width") == root.get("viewBox").split()[2] + "mm"
    walls_mm = points_of(root.find("{*}path[@class='A-WALL-UNSEEN']")), points_of(root.find("{*}path[@class='A-WALL']"))
    np.testing.assert_allclose(sorted(np.ptp(np.r_[*walls_mm], axis=0) * scale / 1000), [4.24, 5.24], atol=0.01)
    assert "16'-5\"" in svg_bytes(skewed(), "room", "imperial").decode()


@pytest.mark.parametrize(("side", "hinge"), [("left", (-1.33, 1.56)), ("right", (-1.87, 0.84))])
def test_a_door_swings_into_the_room_from_the_side_without_the_handle(side, hinge):
    drawn = inline_svg(skewed(side))
    swing = ElementTree.fromstring(drawn.markup).find("{*}path[@data-object='0'][@class='A-DOOR'][@fill='none']")
    world_xz = np.linalg.solve(drawn.T_svg_world[:, :2], (points_of(swing) - drawn.T_svg_world[:, 2]).T).T
    points_m = world_xz * (1, -1)
    np.testing.assert_allclose(np.linalg.norm(points_m - hinge, axis=1), 0.9, atol=0.01)
    assert shapely.contains_xy(floor_plan(skewed()).floor.buffer(0.01), *points_m.T).all()


def test_every_class_has_a_symbol_that_stays_within_its_box():
    for share in (0, 1):
        things = [thing(name, 0, 2, np.array(own.size_range_m)[:, share]) for name, own in TAXONOMY.items()]
        for piece in floor_plan(room([], things)).pieces:
            points_m = np.concatenate([line for path in furniture_symbol(0, piece).paths for line in path.lines])
            np.testing.assert_allclose(np.ptp(points_m, axis=0), (piece.width_m, piece.depth_m), atol=1e-6)


def test_a_heap_of_things_all_get_labels_of_their_own():
    scene = room(BOX, [thing("chair", 0, 2, (0.4, 0.9, 0.4))] * 100)
    sheet = plan_sheet(scene, 0.05, "metric")
    texts = [mark for mark in flattened(sheet.marks) if isinstance(mark, Text)]
    assert sorted(text.piece for text in texts if text.piece is not None) == list(range(100))
    boxes = shapely.polygons([text.corners_m(sheet.mm) for text in texts])
    assert shapely.intersects(boxes[:, None], boxes).sum() == len(boxes)


def test_in_a_browser_no_text_collides_or_leaves_the_sheet(crowded, tmp_path):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium and not os.environ.get("F3D_TEST_TOOLS"):
        pytest.skip("needs Chromium")
    from playwright.sync_api import sync_playwright

    (path := tmp_path / "plan.svg").write_bytes(svg_bytes(crowded.with_warning("odd", "Long. " * 80), HOSTILE))
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(offline=True)
        page.goto(path.as_uri())
        assert page.evaluate("document.querySelector('script, parsererror')") is None
        sides = "all => all.map(own => own.getBoundingClientRect()).map(r => [r.left, r.top, r.right, r.bottom])"
        sheet, *texts = (shapely.box(*own) for own in page.eval_on_selector_all("svg, text", sides))
    assert len(texts) > 90 and shapely.covers(sheet, texts).all()
    assert not any(a.intersects(b) for a, b in combinations(shapely.buffer(texts, -1), 2))


@pytest.mark.parametrize(("units", "code", "unit_m"), [("metric", 6, 1), ("imperial", 1, 0.0254)])
def test_the_dxf_has_units_blocks_and_true_dimensions(units, code, unit_m):
    scene = skewed()
    document = read_dxf(scene, units=units)
    audit, model = document.audit(), document.modelspace()
    assert not audit.has_errors and not audit.has_fixes and document.units == code
    assert {"A-WALL", "A-DOOR", "I-FURN", "A-ANNO-DIMS"} <= {layer.dxf.name for layer in document.layers}
    spans = [own.dxf.defpoint2.distance(own.dxf.defpoint3) for own in model.query("DIMENSION")]
    assert [own.get_measurement() for own in model.query("DIMENSION")] == pytest.approx(spans)
    assert sorted(np.multiply(spans, unit_m)) == pytest.approx([0.9, 1.55, 2.55, 4, 4, 5, 5])
    figures = [part for own in model.query("DIMENSION") for part in own.get_geometry_block().query("MTEXT")]
    assert {"metric": "wall-1: 5.00 m", "imperial": "wall-1: 16'-5\""}[units] in [own.text for own in figures]
    assert all(0.04 < own.dxf.char_height * unit_m < 0.1 for own in figures)
    [bed] = model.query("INSERT[name=='bed-2']")
    outline = np.array(list(next(bed.virtual_entities()).vertices())) * unit_m
    plan_m = outline @ plan_sheet(scene, 0.05, units).R_sheet_plan
    assert shapely.Polygon(plan_m).symmetric_difference(floor_plan(scene).pieces[1].footprint).area < 1e-4


def test_the_dxf_of_a_crowded_room_renders(crowded):
    document, backend = read_dxf(crowded), recorder.Recorder()
    assert len(document.modelspace().query("INSERT")) == 60 and not document.audit().has_errors
    Frontend(RenderContext(document), backend).draw_layout(document.modelspace())
    assert 9 < backend.player().bbox().size.x < 13


def test_names_stay_text():
    scene = room(BOX, [thing(name, 0, 2, (1, 1, 1)) for name in ("<b>&/:*?\n%%c", "<b>&/:*|\n%%c")])
    root = ElementTree.fromstring(svg_bytes(scene, HOSTILE))
    assert root.find("{*}title").text == HOSTILE.replace("\x00\n", "??")
    document = read_dxf(scene, HOSTILE)
    assert not document.audit().has_errors and len({own.dxf.name for own in document.modelspace().query("INSERT")}) == 2
    assert "<b>&/:*? %%%%%%c-1" in [own.dxf.text for own in document.modelspace().query("TEXT")]


@pytest.mark.parametrize(
    "scene",
    [
        room(BOX),
        room([]),
        replace(room([]), planes=(), up=None),
        replace(skewed(), planes=(), up=None, intervals=None),
        room([(-0.5, 0.4), (-0.5, 60), (0.6, 60), (0.6, 0.4)], closed=False),
        room([(-2, 3), (2, 5), (-2, 5), (2, 3)], [thing("crate", 0, 300, (1e-3, 1e-3, 1e-3))]),
        as_panorama(skewed()),
        as_scan(skewed(), [(0, 0.5, 40)] * 9),
    ],
    ids=["empty", "no wall", "nothing", "no room", "corridor", "crossed", "panorama", "scan"],
)
def test_any_scene_gets_a_plan_of_a_handy_size(scene):
    root = ElementTree.fromstring(svg_bytes(scene, "room"))
    assert all(40 < float(side_mm) < 330 for side_mm in root.get("viewBox").split()[2:])
    assert not read_dxf(scene).audit().has_errors
    pixels = np.zeros((scene.camera.height, scene.camera.width, 3), np.uint8)
    assert max(Image.open(io.BytesIO(picture_bytes(scene, pixels, units="imperial"))).size) < 1700


def test_a_thing_behind_a_panoramas_camera_is_drawn_at_both_sides():
    scene = as_panorama(room(BOX, [thing("crate", 0, -0.8, (1, 2, 0.2))]))
    image = np.array(over_photo(scene, np.zeros((256, 512, 3), np.uint8), 512))
    half_width = np.arctan2(0.5, 0.7) / (2 * np.pi) * 512
    for side in (image, image[:, ::-1]):
        assert np.flatnonzero(side[150, :256].any(-1)).max() == pytest.approx(half_width, abs=2)
        assert (side[:110, 10:40] == colour_of(0)).all(-1).any(0).all()  # its top edge


def test_a_scans_photo_shows_no_shape_from_behind_a_wall():
    corners = [(-1, -1), (-1, 5), (4, 5), (4, 3), (1, 3), (1, -1)]
    scene = as_scan(room(corners, [thing("crate", 2.5, 4, (0.6, 2, 0.6))]), [(0, 4, 90)])
    hidden, shown = (np.array(image) for image in over_views(scene, scene.views, (160, 120)))
    assert np.ptp(hidden) == 0 and np.ptp(shown) > 0
