import numpy as np
import pytest
import shapely
from PIL import Image
from scipy.spatial.transform import Rotation

from data_tools.sources.triangles import polygons
from tests.data_tools.sources.mesh_checks import assert_sheet, read, uv_at
from tests.fixtures import png, write_files

CORNERS = "v 0 0 0\nv 2 0 0\nv 2 1 0\nv 0 1 0\n"
SHEET = CORNERS + "f 1 2 3 4\n"
TEXTURED = CORNERS + "vt 0 0\nvt 1 1\nusemtl oak\nf 1/1 2/1 3/2 4/1\n"
SPELLINGS = {
    "relative": CORNERS + "f -4 -3 -2 -1\nv 9 9 9",
    "relative in groups": "g a\nv 0 0 0\nv 2 0 0\nv 2 1 0\nf -3 -2 -1\ng b\nv 0 0 0\nv 2 1 0\nv 0 1 0\nf -3 -2 -1",
    "mixed signs": CORNERS + "f 1 -3 3 -1",
    "mixed forms": CORNERS + "vt 0.5\nvt 0 1 0\nvn 0 0 1\nf 1/1 2/-1 3/2\nf 1//1 3//-1 4//1",
    "faces first": "f 1 2 3 4\n" + CORNERS,
    "continued": SHEET.replace("v 2 1", "v 2 \\\n1").replace("3 4", "\\\r\n3\\\n4"),
    "comments": "# mtllib C:\\models\\\n" + SHEET.replace("\n", " # 5\n") + "#f 1 2 3",
    "tabs and indents": "".join(f" \t{line.replace(' ', '\t ')} \n\n" for line in SHEET.splitlines()),
    "carriage returns": SHEET.replace("\n", "\r"),
    "numbers": "v 0. -0 .0\nv +2e0 0 0\nv 20E-1 1.000 0\nv 0 1 0\nfo +1 02 3 4",
    "weights": CORNERS.replace("\n", " 2\n") + "f 1 2 3 4",
    "lines and points": SHEET + "v 9 9 9\nl 1 5\nf 1 5\np 5\ns off\nvp 0.5\no\ng",
    "absent uv and normals": CORNERS + "f 1/7/7 2/7/7 3/7/7 4/7/7",
    "utf-8 mark": SHEET.encode("utf-8-sig"),
    "utf-16": SHEET.encode("utf-16"),
    "shift-jis": f"# ソ\n{SHEET}".encode("shift-jis"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_sheet(tmp_path, spelling):
    mesh, notes = read(tmp_path, {"a.obj": SPELLINGS[spelling]})
    assert_sheet(mesh, 2, (0, 0, 0), (2, 1, 0))
    assert not notes


def test_polygons_of_any_shape_and_tilt_keep_their_area_and_their_side():
    rng = np.random.default_rng(0)
    sizes = rng.integers(4, 12, 100)
    angles = [(np.arange(size) + rng.uniform(0, 0.9, size)) * 2 * np.pi / size for size in sizes]
    stars = [np.c_[np.cos(a), np.sin(a), 0 * a] * rng.uniform(0.1, 1, (len(a), 1)) for a in angles]
    turns = Rotation.random(len(stars), rng=rng).as_matrix()
    corners = np.concatenate([star @ turn.T for star, turn in zip(stars, turns, strict=True)])
    a, b, c = corners[polygons(corners, sizes).T]
    for star, turn, vectors in zip(stars, turns, np.split(np.cross(b - a, c - a), np.cumsum(sizes - 2)), strict=False):
        along = vectors @ turn[:, 2] / 2
        assert (along.sum(), np.abs(along).sum()) == pytest.approx((shapely.Polygon(star).area,) * 2)


def test_a_concave_face_with_corners_in_line_is_not_filled_in(tmp_path):
    outline = [(2, 1), (1, 1), (1, 2), (0, 2), (0, 1), (0, 0), (1, 0), (2, 0)]
    mesh, _ = read(tmp_path, {"a.obj": "".join(f"v {x} {y} 0\n" for x, y in outline) + "f 1 2 3 4 5 6 7 8"})
    assert_sheet(mesh, 3, (0, 0, 0), (2, 2, 0))


@pytest.mark.parametrize(
    "fault",
    ["f 1 2 99", "f 0 1 2", "f 1 2 -9", "f 1 2 x"]
    + [f"v {vertex}\nf 1 2 5" for vertex in ("nan 0 0", "0 0 1.#INF", "1e99 0 0", "1 1", "1,5 0 0")],
)
def test_a_bad_triangle_costs_only_itself(tmp_path, fault):
    mesh, notes = read(tmp_path, {"a.obj": SHEET + fault})
    assert_sheet(mesh, 2, (0, 0, 0), (2, 1, 0))
    assert "a.obj: 1 of its 3 triangles" in notes


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SHEET + "cstype bspline\nsurf 0 1 0 1 1 2 3 4", "free-form"),
        (SHEET + "call legs.obj", "another file"),
        (CORNERS + "f 0 1 2\nf 0 2 3", "from 0"),
        (SHEET.replace("v 2", "v 2,0"), "2 of its 2 triangles"),
        (CORNERS + "l 1 2", "no triangles"),
        ("version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
    ],
)
def test_what_cannot_be_read_whole_is_refused_with_the_cause(tmp_path, text, cause):
    with pytest.raises(ValueError, match=cause):
        read(tmp_path, {"a.obj": text})


@pytest.mark.parametrize(
    ("libraries", "statement", "library", "image"),
    [
        ("other.mtl a.mtl", "map_Kd red.png", "a.mtl", "red.png"),
        (
            "other.mtl\nmtllib ./my chair.mtl",
            "\tMAP_KD -bm 1 -clamp on -t 0 1 0 2 red oak.png",
            "my chair.mtl",
            "2 red oak.png",
        ),
        ("mtl\\a.mtl", "map_Kd ..\\maps\\red.png # oak", "mtl/a.mtl", "maps/red.png"),
        ("a.mtl", 'map_Kd "C:\\Users\\me\\maps\\chêne.png"', "a.mtl", "maps/chêne.png"),
    ],
)
def test_libraries_and_textures_are_found(tmp_path, libraries, statement, library, image):
    files = {"other.mtl": "newmtl ash", library: f"newmtl oak\n{statement}".encode("cp1252"), image: png((200, 0, 0))}
    mesh, notes = read(tmp_path, {"a.obj": f"mtllib {libraries}\n{TEXTURED}"} | files)
    assert mesh.materials[0].texture[0, 0].tolist() == [200, 0, 0] and not notes


def test_each_face_has_its_own_material_and_a_map_may_be_scaled(tmp_path):
    text = f"mtllib a.mtl\n{TEXTURED}usemtl Material #2\nf 1 2 3\nusemtl Material #3\nf 1 2 3\nusemtl oak\nf 1 2 3"
    library = "newmtl oak\nmap_Kd -s 2 3 1 -o 0.5 a.png\nnewmtl Material #2\nKd 0.25\nnewmtl Material #3\nKd 0 1 0 # x"
    Image.fromarray(np.full((4, 4), 2**14, np.uint16)).save(tmp_path / "a.png")
    mesh, _ = read(tmp_path, {"a.obj": text, "a.mtl": library})
    oak, grey, green = mesh.materials
    assert np.bincount(mesh.face_material).tolist() == [3, 1, 1]
    assert (oak.texture[0, 0, 0], grey.colour, green.colour) == (64, (0.25,) * 3, (0, 1, 0))
    np.testing.assert_allclose(uv_at(mesh, (2, 1, 0)), (2.5, 3))


def test_vertex_colours_stand_in_for_a_material(tmp_path):
    mesh, _ = read(tmp_path, {"a.obj": CORNERS.replace("\n", " 1 0.5 0\n") + "f 1 2 3 4"})
    assert mesh.materials[0].colour == (1, 0.5, 0)


@pytest.mark.parametrize(
    ("image", "cause"),
    [("gone.png", "No such file"), ("bad.png", "not an image"), ("cut.png", "truncated"), ("../own.png", "outside")],
)
def test_a_bad_texture_costs_only_itself(tmp_path, image, cause):
    write_files(tmp_path, {"own.png": png((1, 2, 3))})
    files = {"a.mtl": f"newmtl oak\nKd 1 0 0\nmap_Kd {image}", "bad.png": "text", "cut.png": png(0, (99, 99))[:60]}
    mesh, notes = read(tmp_path / "in", {"a.obj": f"mtllib a.mtl gone.mtl\n{TEXTURED}"} | files)
    assert (mesh.materials[0].texture, mesh.materials[0].colour) == (None, (1, 0, 0))
    assert image in notes and cause in notes and "gone.mtl" in notes


def test_a_ply_keeps_its_texture_and_loses_only_its_bad_triangle(tmp_path):
    header = "ply\nformat ascii 1.0\ncomment TextureFile a.png\nelement vertex 5\n"
    header += "".join(f"property float {name}\n" for name in "xyzst")
    header += "element face 3\nproperty list uchar int vertex_indices\nend_header\n"
    rows = "0 0 0 0 0\n2 0 0 1 0\n2 1 0 1 1\n0 1 0 0 1\nnan 0 0 0 0\n3 0 1 2\n3 0 2 3\n3 0 1 4\n"
    mesh, notes = read(tmp_path, {"a.ply": header + rows, "a.png": png((0, 9, 0))})
    assert_sheet(mesh, 2, (0, 0, 0), (2, 1, 0))
    assert mesh.materials[0].texture[0, 0, 1] == 9 and "1 of its 3" in notes
