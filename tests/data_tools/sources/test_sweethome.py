import shutil
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest

from data_tools.frames import axis_rotation, matrix_from_wxyz
from data_tools.raycast import RayCaster
from data_tools.sources import trees
from data_tools.sources.sweethome import document
from tests.fixtures import assert_same_points, cuboid, marked_chair, obj_text, png, yaw

CHAIR = marked_chair()
CENTRED = CHAIR.vertices - (0.25, 0.5, 0.3)
CORNERS = [(0, 0), (400, 0), (400, 500), (0, 500)]
WALLS = "".join(
    f"<wall id='w{i}' xStart='{a[0]}' yStart='{a[1]}' xEnd='{b[0]}' yEnd='{b[1]}' thickness='10'/>"
    for i, (a, b) in enumerate(zip(CORNERS, CORNERS[1:] + CORNERS[:1], strict=True))
)
ROOM = "<room>" + "".join(f"<point x='{x}' y='{y}'/>" for x, y in CORNERS) + "</room>"


def piece(more="", model="1/chair.obj", name="Chair"):
    size = "width='50' height='100' depth='60'"
    return f"<pieceOfFurniture name='{name}' model='{model}' x='100' y='300' {size} {more}/>"


def write_home(path, *elements, entries=None):
    lying = CHAIR.copy().apply_scale((7, 3, 5))
    lying.vertices = lying.vertices @ axis_rotation("x", np.pi / 2).T
    files = {
        "Home.xml": f"<?xml version='1.0'?><home wallHeight='270'>{''.join(elements)}</home>",
        "1/chair.obj": obj_text(CHAIR, library="chair.mtl", materials=["cloth"]),
        "1/chair.mtl": "newmtl cloth\nKd 1 0 0\n",
        "2": obj_text(lying),
        "3": obj_text(cuboid((0, 0, 0), (1, 1, 1))),
        "4": png((0, 0, 200)),
    } | (entries or {})
    path.parent.mkdir(exist_ok=True)
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            if content is not None:
                archive.writestr(name, content)
    return path


def distance(house, origin, direction):
    """To the shell; 0 if the ray escapes."""
    return float(RayCaster(house.shell).first_hits(np.array(origin), np.array([direction])).distance[0])


def test_pieces_turn_clockwise_in_the_plan_and_stand_on_their_level(tmp_path, imported):
    levels = "<level id='up' elevation='280' height='250' floorThickness='10' visible='false'/>"
    levels += "<level id='off' elevation='0' height='250' floorThickness='10' viewable='false'/>"
    grouped = piece("level='up' elevation='20' angle='0.5' modelMirrored='true'")
    hidden = piece("visible='false'") + piece("level='off'")
    upright = piece("modelRotation='1 0 0 0 0 1 0 -1 0'", model="2")
    path = write_home(
        tmp_path / "a.sh3d", levels, f"<furnitureGroup x='900'>{grouped}</furnitureGroup>", hidden, upright
    )
    imported.run("import", "sweethome", path)
    first, second = imported.houses()[0].info.placements
    assert_same_points(imported.placed(first), (CENTRED * (-1, 1, 1)) @ yaw(-np.degrees(0.5)).T + (1, 3.5, 3))
    front = matrix_from_wxyz(np.array(first.rotation_wxyz))[:, 2]
    np.testing.assert_allclose(front, (-np.sin(0.5), 0, np.cos(0.5)), atol=1e-6)
    assert_same_points(imported.placed(second), CENTRED + np.array([1, 0.5, 3]))


def test_a_tilted_piece_is_recentred_and_rests_on_its_lowest_point(tmp_path, imported):
    imported.run("import", "sweethome", write_home(tmp_path / "a.sh3d", piece("pitch='0.4' roll='0.3'")))
    tilted = CENTRED @ (axis_rotation("z", -0.3) @ axis_rotation("x", -0.4)).T
    middle = (tilted.min(0) + tilted.max(0)) / 2
    expected = tilted - (middle[0], tilted[:, 1].min(), middle[2]) + (1, 0, 3)
    assert_same_points(imported.placed(imported.houses()[0].info.placements[0]), expected)


def test_walls_have_thickness_closed_corners_and_openings(tmp_path, imported):
    window = "<doorOrWindow name='W' model='3' x='100' y='0' width='80' depth='10' height='100' elevation='90'/>"
    imported.run("import", "sweethome", write_home(tmp_path / "a.sh3d", WALLS, ROOM, window))
    (house,) = imported.houses()
    assert distance(house, (1, 1.4, 2), (0, 0, -1)) == 0
    for origin in ((1, 0.85, 2), (1, 1.95, 2), (0.55, 1.4, 2), (1.45, 1.4, 2)):
        assert distance(house, origin, (0, 0, -1)) == pytest.approx(1.95, abs=1e-4)
    assert distance(house, (-1, 1, -1.001), (1, 0, 1)) == pytest.approx(0.95, abs=0.003), "the outer corner"
    assert [distance(house, (2, 1, 2), (0, sign, 0)) for sign in (1, -1)] == pytest.approx([1.7, 1])


def test_curved_sloping_and_painted_walls(tmp_path, imported):
    curved = f"<wall xStart='0' yStart='0' xEnd='400' yEnd='0' thickness='2' arcExtent='{np.pi}'/>"
    sloping = (
        "<wall xStart='0' yStart='300' xEnd='400' yEnd='300' thickness='10' height='100' heightAtEnd='300' "
        "rightSideColor='FF00FF00'><texture attribute='leftSideTexture' width='50' height='50' image='4'/></wall>"
    )
    imported.run("import", "sweethome", write_home(tmp_path / "a.sh3d", curved, sloping))
    (house,) = imported.houses()
    assert distance(house, (2, 1, 0), (0, 0, -1)) == pytest.approx(1.99, abs=0.01)
    assert distance(house, (3, 5, 3), (0, -1, 0)) == pytest.approx(2.5)
    faces = RayCaster(house.shell).first_hits(np.array([(2, 1, 2), (2, 1, 4)]), np.array([(0, 0, 1), (0, 0, -1)])).face
    left, right = (house.shell.materials[index] for index in house.shell.face_material[faces])
    assert left.texture[0, 0, 2] > 190 and right.colour == (0, 1, 0)


def test_walls_without_a_room_and_a_stored_camera_give_views(tmp_path, imported):
    camera = (
        "<observerCamera attribute='storedCamera' x='300' y='300' z='150' yaw='1.5708' pitch='0.3' fieldOfView='1'/>"
    )
    imported.run("import", "sweethome", write_home(tmp_path / "a.sh3d", WALLS, piece("color='FF0000FF'"), camera))
    stored, *placed = imported.samples()
    assert len(placed) == 2
    np.testing.assert_allclose(stored.view.T_world_camera[:3, 2], (-np.cos(0.3), -np.sin(0.3), 0), atol=1e-4)
    red, _, blue = stored.pictures.image()[stored.pictures.instance() == 1].mean(0)
    assert blue > 2 * red
    assert imported.findings(status=0) == []


def test_names_catalogue_ids_and_collada_models(tmp_path, imported):
    pieces = [piece(name=name) for name in ("TV 16:9", "Table de nuit", "Canapé", "Table lamp")]
    pieces += [piece("catalogId='eTeks#doubleBed140x190'", name="Ours"), piece(model="5", name="Desk")]
    imported.run(
        "import", "sweethome", write_home(tmp_path / "a.sh3d", *pieces, entries={"5": CHAIR.export(file_type="dae")})
    )
    counts = {name: count for name, count in imported.status()["objects"].items() if count}
    assert counts == {"bed": 1, "desk": 1, "sofa": 1, "television": 1}
    assert_same_points(imported.placed(imported.houses()[0].info.placements[-1]), CENTRED + np.array([1, 0.5, 3]))


def test_copies_add_nothing_edits_replace_and_namesakes_are_kept(tmp_path, imported):
    path = write_home(tmp_path / "one/home.sh3d", piece())
    imported.run("import", "sweethome", path)
    shutil.copy(path, tmp_path / "one/copy.SH3D")
    imported.run("import", "sweethome", path.parent)
    assert (imported.status()["houses"], imported.status()["models"]) == (1, 1)
    (tmp_path / "one/copy.SH3D").unlink()
    imported.run("import", "sweethome", write_home(path, piece(), piece()))
    imported.run("import", "sweethome", write_home(tmp_path / "two/home.sh3d", piece() * 3))
    assert sorted(len(house.info.placements) for house in imported.houses()) == [2, 3]
    assert len({house.info.id for house in imported.houses()}) == 2


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ({"Home.xml": None, "Home": b"\xac\xed"}, "re-save"),
        ({"Home.xml": "<home><wall"}, "line 1"),
        ({"Home.xml": '<!DOCTYPE home [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><home name="&b;"/>'}, "entities"),
        ({"Home.xml": "<home>" + " " * 2**21 + "</home>"}, "limit of 1 MB"),
        ({"9": bytes(2**23)}, "limit of 4 MB"),
    ],
)
def test_a_home_that_cannot_be_read_is_named_and_the_others_go_on(tmp_path, imported, monkeypatch, entries, cause):
    monkeypatch.setattr(document, "MAX_XML_BYTES", 2**20)
    monkeypatch.setattr(trees, "MAX_ARCHIVE_BYTES", 2**22)
    bad = write_home(tmp_path / "homes/bad.sh3d", entries=entries)
    alone = imported.run("import", "sweethome", bad, status=1).stderr
    assert cause in alone and "bad.sh3d" in alone
    write_home(tmp_path / "homes/good.sh3d", piece())
    imported.run("import", "sweethome", bad.parent, status=1)
    assert imported.status()["houses"] == 1


def test_a_bad_piece_is_skipped_and_no_model_comes_from_outside(tmp_path, imported):
    (tmp_path / "outside.obj").write_text(obj_text(CHAIR))
    pieces = piece(model="../outside.obj"), piece(model=tmp_path / "outside.obj"), piece("angle='NaN'"), piece()
    message = imported.run("import", "sweethome", write_home(tmp_path / "in/a.sh3d", *pieces), status=1).stderr
    assert "angle is not finite" in message
    assert len(imported.houses()[0].info.placements) == 1


def test_default_materials_have_their_colours_and_any_class_is_known_by_its_catalogue_id(tmp_path, imported):
    entries = {"5": obj_text(CHAIR, CHAIR, materials=["amber", "flgrey"])}
    repainted = piece("catalogId='eTeks#wardrobe'", "5", "Guardaroba").replace("height='100'", "height='200'")
    repainted = repainted.replace("/>", "><material name='flgrey' color='FF00FF00'/></pieceOfFurniture>")
    path = write_home(tmp_path / "a.sh3d", repainted, piece("catalogId='eTeks#piano'", name="Klavier"), entries=entries)
    imported.run("import", "sweethome", path, "--classes", "+wardrobe,piano")
    assert {name: count for name, count in imported.status()["objects"].items() if count} == {"wardrobe": 1, "piano": 1}
    wardrobe = imported.houses()[0].info.placements[0]
    amber = imported.library().mesh(wardrobe.model_id).materials[0]
    assert amber.colour == pytest.approx((0.5755, 0.2678, 0), abs=0.003) and list(wardrobe.repainted) == [1]


def test_a_bad_colour_or_packed_texture_costs_only_itself_and_other_files_are_named(tmp_path, imported):
    wall = WALLS.replace("/>", "><texture attribute='leftSideTexture' image='4'/></wall>", 1)
    path = write_home(tmp_path / "homes/a.sh3d", wall, piece("color='red'"), "<room name='Nook'/>")
    with ZipFile(path) as archive:
        start = archive.getinfo("4").header_offset + 35
    path.write_bytes(path.read_bytes()[:start] + b"spoilt" + path.read_bytes()[start + 6 :])
    (path.parent / "b.sh3x").write_text("")
    message = imported.run("import", "sweethome", path.parent, status=1).stderr
    assert all(name in message for name in ("a.sh3d: 4", "Chair", "Nook", "b.sh3x"))
    (house,) = imported.houses()
    assert len(house.info.placements) == 1 and distance(house, (2, 1, 2), (0, 0, -1)) == pytest.approx(1.95)
