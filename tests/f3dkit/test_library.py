"""Drawing objects with a user's own meshes."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path, PurePath
from types import SimpleNamespace

import numpy as np
import pytest
import torch
import trimesh
from PIL import Image

import f3dkit
from data_tools.binvox import Binvox
from data_tools.errors import InputError
from data_tools.frames import Camera, wxyz_from_matrix
from data_tools.meshes import Material, Mesh, join
from data_tools.raycast import RayCaster
from data_tools.synth.designs import Design, kinds_of
from data_tools.taxonomy import ALL_CLASSES
from data_tools.voxels import voxelize
from f3dkit.export.formats import export
from f3dkit.library import Library
from f3dkit.library.cache import user_cache_folder
from f3dkit.library.encoder import RELEASE, Dinov2, reusable_tokens
from f3dkit.library.naming import class_of_file
from f3dkit.library.ranking import Weights
from f3dkit.library.renderings import rendering
from f3dkit.library.silhouettes import silhouettes
from f3dkit.runs import find_run
from f3dkit.scene import Scene, SceneObjects
from f3dkit.scene.library_model import Orientation
from tests.conftest import run_f3d
from tests.fixtures import cuboid, marked_chair, obj_text, png, write_files, write_library, yaw

CAMERA = Camera.centred(160, 120, 120)
CHAIR_M = (0.5, 1.0, 0.6)
RED, BLUE, GREY = (200, 20, 20), (20, 20, 200), (120, 120, 120)


class BlindEncoder:
    """Its tokens tell nothing, so the other cues decide. It counts the pictures that it is shown."""

    calls = 0

    def __call__(self, image, token_count):
        self.calls += 1
        return np.ones((8, 8, 4), np.float32)


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def root(tmp_path):
    return tmp_path / "mine"


@pytest.fixture(scope="module")
def dinov2():
    try:
        (encoder := Dinov2())(photo(GREY), 9)
    except InputError as error:  # it is a download
        pytest.skip(str(error))
    return encoder


def block(size_m):
    return cuboid((0, 0, 0), size_m)


def painted(name, mesh, colour):
    """The files of an OBJ with a texture."""
    stem = PurePath(name).name
    return {
        f"{name}.obj": obj_text(mesh, library=f"{stem}.mtl", materials=["cloth"]),
        f"{name}.mtl": f"newmtl cloth\nKd 1 1 1\nmap_Kd {stem}.png\n",
        f"{name}.png": png(colour),
    }


def stl_files(**meshes):
    return {f"{name.replace('_', '/', 1)}.stl": mesh.export(file_type="stl") for name, mesh in meshes.items()}


def opened(root, files=None):
    return Library(write_files(root, files or {}), encoder=BlindEncoder())


def pictures_encoded(root):
    """On opening the library: two for each model that is indexed."""
    Library(root, encoder=(encoder := BlindEncoder()))
    return encoder.calls


def unit_mesh(mesh):
    return Mesh.of(mesh.vertices, mesh.faces, Material()).in_unit_box()[0]


def grid_of(mesh):
    return voxelize(mesh.vertices, mesh.faces)


def scene_of(*objects):
    """Each is a class, a size and a mesh. They stand side by side and face the camera."""
    categories, sizes_m, meshes = zip(*objects, strict=True)
    count, sizes_m = len(objects), np.array(sizes_m, float)
    edges = np.linspace(0, CAMERA.width, count + 1)
    x_m = ((edges[1:] + edges[:-1]) / 2 - CAMERA.cx) / CAMERA.fx * 3
    columns = SceneObjects(
        category=np.array(categories),
        score=np.ones(count),
        box_2d=np.c_[edges[:-1], np.zeros(count), edges[1:], np.full(count, CAMERA.height)],
        translation_m=np.c_[x_m, np.zeros(count), np.full(count, 3)],
        rotation_wxyz=np.tile([0.0, 1, 0, 0], (count, 1)),
        size_m=sizes_m,
        voxels=np.array([grid_of(unit_mesh(mesh)) for mesh in meshes], np.float16),
        voxel_extent_m=sizes_m,
    )
    return Scene(CAMERA, "given", columns, np.full((3, 4), 6, np.float32), (0.0, -1.0, 0.0))


def photo(*colours):
    """In upright bands, one for each object."""
    return np.array([colours] * CAMERA.height, np.uint8).repeat(-(-160 // len(colours)), axis=1)[:, :160]


def chosen(library, category, size_m, mesh=None, colour=GREY):
    scene = scene_of((category, size_m, mesh or block((1, 1, 1))))
    return library.choose(scene, photo(colour)).objects.library_model[0]


@pytest.mark.parametrize(
    ("path", "category"),
    [
        ("Chairs/table lamp.obj", "chair"),
        ("Living room/Couches/ektorp/model.obj", "sofa"),
        ("Bath/Sinks/a.stl", "sink"),
        ("Oak dining chair.glb", "chair"),
        ("bedsideTable_02.glb", "nightstand"),
        ("Desk lamp.glb", "lamp"),
        ("Sofa 3 seats, light grey.glb", "sofa"),
        ("Dining tables/0001.glb", "table"),
        ("Tables and chairs/oak table.glb", "table"),
        ("Upright piano.glb", "piano"),
        ("clutter/little chair.glb", None),
        ("Toilet brush.glb", None),
        ("vase.glb", None),
    ],
)
def test_a_folder_or_else_a_name_tells_the_class(path, category):
    assert class_of_file(PurePath(path), "mine", (*ALL_CLASSES, "piano")) == category


def test_the_library_may_itself_be_a_class_folder(tmp_path):
    assert opened(tmp_path / "Stools", stl_files(oak=block((0.4, 0.6, 0.4)))).names == {"stool": ["oak.stl"]}


def test_proportions_and_real_size_choose_among_like_models(root):
    sizes_m = {"coffee": (1.1, 0.4, 0.6), "dining": (1.8, 0.75, 0.9), "small": (0.9, 0.375, 0.45), "bar": (0.7, 1, 0.7)}
    library = opened(root, stl_files(**{f"table_{name}": block(size_m) for name, size_m in sizes_m.items()}))
    for name, size_m in sizes_m.items():
        model = chosen(library, "table", np.multiply(size_m, (1.03, 0.98, 1)))
        assert model.name == f"table/{name}.stl"
        assert sorted([model.name, *model.runners_up]) == library.names["table"]


def test_the_predicted_shape_chooses_among_models_of_one_size(root):
    library = opened(root, stl_files(chair_block=block(CHAIR_M), chair_marked=marked_chair()))
    assert chosen(library, "chair", CHAIR_M, marked_chair()).name == "chair/marked.stl"
    assert chosen(library, "chair", CHAIR_M, block(CHAIR_M)).name == "chair/block.stl"


def test_colour_chooses_among_models_of_one_shape_even_in_dim_light(root):
    files = painted("chair/red", block(CHAIR_M), RED) | painted("chair/blue", block(CHAIR_M), BLUE)
    scene = scene_of(("chair", CHAIR_M, block(CHAIR_M)), ("chair", (0.5, 0.98, 0.6), block(CHAIR_M)))
    models = opened(root, files).choose(scene, photo(RED, BLUE) // 3).objects.library_model
    assert [model.name for model in models] == ["chair/red.obj", "chair/blue.obj"]


def test_tokens_alone_recognise_each_model_from_another_side(root, dinov2):
    meshes = [Design("chair", kind.name).mesh(CHAIR_M) for kind in kinds_of("chair")[:3]]
    files = {f"chair_{n}": trimesh.Trimesh(mesh.vertices, mesh.faces) for n, mesh in enumerate(meshes)}
    library = Library(write_files(root, stl_files(**files)), encoder=dinov2)
    library.weights = Weights(proportions=0, size=0, shape=0, colour=0)
    scene = scene_of(("chair", CHAIR_M, block(CHAIR_M)))
    scene = replace(scene, objects=replace(scene.objects, translation_m=np.array([[0, 0, 0.7]])))
    for number, mesh in enumerate(meshes):
        picture = rendering(mesh, -30, 168)[0]
        assert library.choose(scene, picture, dinov2(picture, 144)).objects.library_model[0].name[6] == str(number)


def test_a_good_look_does_not_excuse_an_absurd_stretch(root):
    library = opened(root, painted("table/bar", block((0.6, 1.1, 0.6)), RED))
    scene = scene_of(("table", (1.4, 0.4, 0.7), block((1, 1, 1))))
    assert [warning.code for warning in library.choose(scene, photo(RED)).warnings] == ["library-stretched"]

    library = opened(root, painted("table/coffee", block((1.1, 0.45, 0.6)), BLUE))
    library.weights = Weights(colour=1000)
    drawn = library.choose(scene, photo(RED))
    assert drawn.objects.library_model[0].name == "table/coffee.obj" and not drawn.warnings


def test_matching_chairs_get_one_model_and_other_classes_keep_their_designs(root):
    files = painted("chair/red", block(CHAIR_M), RED) | painted("chair/blue", block(CHAIR_M), BLUE)
    scene = scene_of(*[("chair", CHAIR_M, block(CHAIR_M))] * 3, ("table", (0.6, 0.7, 0.6), block((1, 1, 1))))
    designs = [Design(name, kinds_of(name)[0].name) for name in scene.objects.category.tolist()]
    scene = replace(scene, objects=replace(scene.objects, design=designs))
    objects = opened(root, files).choose(scene, photo(BLUE, RED, RED, RED)).objects
    assert [model and model.name for model in objects.library_model] == ["chair/red.obj"] * 3 + [None]
    assert list(objects.design) == designs


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize(("category", "turns"), [("chair", 0), ("table", 0), ("table", 1), ("table", 2), ("table", 3)])
def test_a_model_is_mirrored_and_turned_to_match(root, category, turns, mirrored):
    shape = trimesh.util.concatenate([cuboid((0, 0, 0), (1, 0.7, 0.2)), cuboid((0, 0, 0.2), (0.3, 0.7, 0.6))])
    seen = shape.copy()
    seen.vertices = shape.vertices * (-1 if mirrored else 1, 1, 1) @ yaw(90 * turns).T
    model = chosen(opened(root, stl_files(**{f"{category}_l": shape})), category, seen.extents, seen)
    assert model.orientation == Orientation(mirrored, turns)
    np.testing.assert_array_equal(grid_of(model.mesh), grid_of(unit_mesh(seen)))
    assert trimesh.Trimesh(model.mesh.vertices, model.mesh.faces).volume > 0, "its faces point outward"


def test_a_piece_with_a_front_is_never_turned(root):
    library = opened(root, stl_files(sofa_a=block((1.6, 0.8, 0.9))))
    assert chosen(library, "sofa", (0.9, 0.8, 1.6)).orientation == Orientation()


@pytest.mark.parametrize("seed", range(3))
def test_silhouettes_match_casting_rays_at_the_voxels(seed):
    rng, scene = np.random.default_rng(seed), scene_of(*[("chair", (1, 1.6, 1), marked_chair())] * 3)
    objects = replace(
        scene.objects,
        box_2d=np.tile([0.0, 0, 160, 120], (3, 1)),
        translation_m=np.c_[(-0.9, 0, 0.9), rng.uniform(-0.3, 0.3, 3), rng.permutation([3, 4.5, 6])],
        rotation_wxyz=wxyz_from_matrix(np.array([np.diag([1, -1, -1]) @ yaw(own) for own in rng.uniform(0, 360, 3)])),
    )
    cells = Binvox(objects.voxels[0] > 0, np.full(3, -0.5), 1.0).surface()
    whole = join([cells.moved(pose) for pose in objects.cuboids()])
    caster = RayCaster(whole)

    def owners(rays):
        face = caster.first_hits(np.zeros(3), rays).face
        return np.where(face >= 0, whole.face_material[face], -1)

    everywhere = owners(CAMERA.resized(96, 72).rays().reshape(-1, 3))
    for index, points in enumerate(silhouettes(replace(scene, objects=objects))):
        is_right = owners(np.c_[(points - 0.5) * (160, 120) / 120, np.ones(len(points))]) == index
        assert min(is_right.mean(), is_right.sum() / (everywhere == index).sum()) > 0.9  # steps may skip a corner


def test_folders_and_archives_mix_and_keep_their_credits(root):
    z_up_in_cm = marked_chair().apply_transform([[100, 0, 0, 0], [0, 0, -100, 0], [0, 100, 0, 0], [0, 0, 0, 1]])
    glb = trimesh.exchange.gltf.export_glb(
        block((1, 0.7, 1)), tree_postprocessor=lambda tree: tree["asset"].update(extras={"author": "Bo"})
    )
    conventions = 'units = "cm"\nup = "z"\nfront = "-y"\ncredit = "Ana, CC BY"'
    write_files(root, stl_files(stool_a=z_up_in_cm) | {"stool/catalog.toml": conventions, "Oak table.glb": glb})
    archive = write_library(root / "a.sh3f", marked_chair(), name="Chair")
    library = opened(root)
    models = [chosen(library, category, CHAIR_M, marked_chair()) for category in ("chair", "stool", "table")]
    assert {model.name: model.credit for model in models} == {
        "a.sh3f/Chair #1": "Chair, by Test. CC0",
        "stool/a.stl": "Ana, CC BY",
        "Oak table.glb": "Bo",
    }
    np.testing.assert_array_equal(grid_of(models[1].mesh), grid_of(unit_mesh(marked_chair())))
    assert opened(archive).names == {"chair": ["a.sh3f/Chair #1"]}


def test_what_cannot_be_used_is_named_every_time(root, caplog, monkeypatch):
    monkeypatch.setattr("f3dkit.library.index.MAX_TRIANGLES", 20)
    files = stl_files(chair_cm=block((50, 100, 60)), vase=block((1, 1, 1)), chair_dense=marked_chair())
    write_files(root, files | {"chair/bad.glb": b"glTF", "bad.sh3f": b"", "sofa.fbx": b"", "chair/._cm.stl": b""})
    for _ in range(2):
        caplog.clear()
        assert opened(root).names == {"chair": ["chair/cm.stl"]}
        for words in ("bad.glb", "bad.sh3f", "sofa.fbx", "dense.stl has 36 triangles", "vase.stl", "(1): chair/cm.stl"):
            assert words in caplog.text
        assert "._cm" not in caplog.text


def test_a_model_in_other_units_competes_by_its_proportions(root):
    library = opened(root, stl_files(table_mm=block((1800, 750, 900)), table_m=block((1.2, 0.75, 1.2))))
    assert chosen(library, "table", (1.8, 0.75, 0.9)).name == "table/mm.stl"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "mine doesn't exist"),
        ({"notes.txt": "chair"}, "mine has no model"),
        ({"chair/a.obj": "v 0 0 0"}, r"(?s)no model.*a\.obj can't be read"),
        ({"chair/a.obj": "", "catalog.toml": 'units = "yards"'}, r"catalog\.toml: units"),
    ],
)
def test_a_useless_library_is_refused(root, files, message):
    with pytest.raises(InputError, match=message):
        opened(root, files)


def test_only_what_changed_is_indexed_again(root, cache):
    write_files(root, painted("chair/a", block(CHAIR_M), RED) | painted("chair/b", marked_chair(), GREY))
    files = set(root.rglob("*"))
    assert (pictures_encoded(root), pictures_encoded(root)) == (4, 0)
    assert set(root.rglob("*")) == files

    for change in (
        stl_files(table_new=block((1, 0.7, 1))),
        {"table/catalog.toml": 'front = "+x"'},
        {"chair/a.obj": obj_text(marked_chair(), library="a.mtl", materials=["cloth"])},
        {"chair/a.mtl": "newmtl cloth\nKd 1 1 1\nmap_Kd late.png\n"},
        {"chair/late.png": png(BLUE)},
    ):
        assert pictures_encoded(write_files(root, change)) == 2, change.keys()
    texture = chosen(opened(root), "chair", CHAIR_M, colour=BLUE).mesh.materials[0].texture
    assert tuple(texture[0, 0]) == BLUE

    (root / "chair/b.obj").unlink()
    assert pictures_encoded(root) == 0 and opened(root).names["chair"] == ["chair/a.obj"]
    assert len(list(cache.rglob("*.npz"))) == 2


def test_a_damaged_or_emptied_cache_is_made_good(root, cache):
    opened(root, stl_files(chair_a=marked_chair()))
    [record] = cache.rglob("*.npz")
    whole = record.read_bytes()
    for damaged in (b"", b"junk", whole[: len(whole) // 2], whole[:3000] + bytes(3000) + whole[6000:]):
        record.write_bytes(damaged)
        assert (pictures_encoded(root), pictures_encoded(root)) == (2, 0)
    library = opened(root)
    shutil.rmtree(cache)
    assert len(chosen(library, "chair", CHAIR_M).mesh.faces) == 36


@pytest.mark.parametrize("place", ["a-file/cache", "mine/cache"])
def test_a_cache_that_may_not_be_written_is_done_without(root, tmp_path, monkeypatch, caplog, place):
    write_files(tmp_path, {"a-file": ""})
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / place))
    library = opened(root, stl_files(chair_a=marked_chair(), chair_b=block(CHAIR_M)))
    assert chosen(library, "chair", CHAIR_M, marked_chair()).name == "chair/a.stl"
    assert caplog.text.count("can't be kept") == 1 and not list(tmp_path.rglob("*.npz"))


def test_runs_may_index_one_library_at_once(root):
    write_files(root, stl_files(**{f"chair_{n}": block((0.5, 1, 0.4 + n / 50)) for n in range(6)}))
    with ThreadPoolExecutor(3) as pool:
        assert [len(library.names["chair"]) for library in pool.map(opened, [root] * 3)] == [6] * 3
    assert pictures_encoded(root) == 0


@pytest.mark.parametrize(("platform", "folder"), [("linux", ".cache/f3dkit"), ("darwin", "Library/Caches/f3dkit")])
def test_the_cache_is_in_the_platforms_own_place(monkeypatch, platform, folder):
    monkeypatch.setenv("XDG_CACHE_HOME", "not/absolute")
    monkeypatch.setattr("f3dkit.library.cache.sys", SimpleNamespace(platform=platform))
    assert user_cache_folder() == Path.home() / folder


@pytest.fixture
def saved(root, tmp_path, cache):
    """The JSON of two chairs, of which one is mirrored, and a table. Their library is gone."""
    other_hand = marked_chair().apply_transform(np.diag([-1, 1, 1, 1]))
    scene = scene_of(
        ("chair", CHAIR_M, marked_chair()), ("chair", (0.5, 0.9, 0.6), other_hand), ("table", CHAIR_M, other_hand)
    )
    files = painted("chair/é", marked_chair(), RED) | painted("chair/other", block(CHAIR_M), BLUE)
    library = opened(root, files | stl_files(table_t=block(CHAIR_M)) | {"catalog.toml": 'credit = "Ana"'})
    objects = library.choose(scene, photo(RED)).objects
    design = [Design("chair", kinds_of("chair")[0].name), None, None]
    replace(scene, objects=replace(objects, design=design)).save(tmp_path / "a.json")
    for folder in (root, cache):
        shutil.rmtree(folder)
    return tmp_path / "a.json"


def edited(path, **fields):
    document = json.loads(path.read_text())
    document["objects"][0] |= fields
    path.write_text(json.dumps(document))
    return Scene.load(path).objects


def test_a_saved_scene_stands_alone(saved, tmp_path):
    assert json.loads(saved.read_text())["objects"][1]["library_model"] == {
        "name": "chair/é.obj",
        "runners_up": ["chair/other.obj"],
        "mirrored": True,
        "quarter_turns": 0,
        "credit": "Ana",
    }
    arrays, scene = dict(np.load(saved.with_suffix(".npz"))), Scene.load(saved)
    assert arrays["library_names"].tolist() == ["chair/é.obj", "table/t.stl"]
    expected = grid_of(unit_mesh(marked_chair()))
    for index, grid in enumerate([expected, expected[::-1]]):
        model = scene.objects.library_model[index]
        assert np.array_equal(arrays["voxels"][index], grid) and np.array_equal(grid_of(model.mesh), grid)
        assert tuple(model.mesh.materials[0].texture[0, 0]) == RED
    assert scene.save(tmp_path / "b.json")[0].read_text().count('"credit": "Ana"') == 3

    edited(saved, size=[0.7, 1.2, 0.8])
    glb = trimesh.load_scene(export(Scene.load(saved), photo(GREY), tmp_path / "out", "a", ["glb"])[0])
    [chair] = [mesh for mesh in glb.dump() if np.allclose(mesh.extents, (0.7, 1.2, 0.8), atol=1e-3)]
    assert len(chair.faces) == 36


def test_the_model_may_be_swapped_turned_or_deleted_in_the_json(saved):
    assert edited(saved, library_model="table/t.stl").voxels[0].all()
    turned = edited(saved, library_model={"name": "chair/é.obj", "quarter_turns": -2})
    np.testing.assert_array_equal(turned.voxels[0], grid_of(unit_mesh(marked_chair()))[::-1, :, ::-1])
    plain = edited(saved, library_model=None)
    np.testing.assert_array_equal(plain.modelled_mesh(0).vertices, plain.design[0].mesh(CHAIR_M).vertices)


@pytest.mark.parametrize(
    ("field", "message"),
    [
        ({"name": "chair/other.obj"}, r'objects\.0\.library_model: .*no model "chair/other.obj".*"chair/é.obj", "tab'),
        ({"name": "table/t.stl", "quarter_turns": 0.5}, "quarter_turns"),
        ({"name": "table/t.stl", "mirror": True}, "mirror"),
        (7, "it is a name"),
    ],
)
def test_a_wrong_edit_is_explained(saved, field, message):
    with pytest.raises(InputError, match=message):
        edited(saved, library_model=field)


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("faces", lambda faces: faces + 1),
        ("faces", lambda faces: faces.astype(float)),
        ("vertices", lambda vertices: vertices * np.nan),
        ("uv", lambda uv: uv[1:]),
        ("face_material", lambda rows: rows - 1),
        ("material_texture", lambda rows: rows + 1),
        ("textures", lambda textures: textures[:, :4]),
        ("finishes", lambda _: np.array(["velvet paint"])),
        ("colours", lambda colours: colours.astype(object)),
    ],
)
def test_a_damaged_mesh_is_refused(saved, name, damage):
    arrays, key = dict(np.load(saved.with_suffix(".npz"))), f"library_0_{name}"
    np.savez(saved.with_suffix(".npz"), **arrays | {key: damage(arrays[key])})
    with pytest.raises(InputError, match=f"{key} is damaged|Object arrays cannot be loaded"):
        Scene.load(saved)


def test_a_runner_up_is_taken_from_the_library(root):
    library = opened(root, stl_files(chair_block=block(CHAIR_M), chair_marked=marked_chair()))
    scene = library.choose(scene_of(("chair", CHAIR_M, marked_chair())), photo(GREY))
    objects = library.assign(scene, 0, "chair/block.stl").objects
    assert objects.voxels[0].all() and objects.library_model[0].runners_up == ("chair/marked.stl",)
    with pytest.raises(InputError, match=r"nearest name is 'chair/block\.stl'"):
        library.assign(scene, 0, "block")
    with pytest.raises(InputError, match="1 objects"):
        library.assign(scene, 1, "chair/block.stl")


def test_a_runs_tokens_are_reused_only_if_they_are_the_same_backbones():
    study = SimpleNamespace(tokens=torch.arange(float(RELEASE.channels)).expand(2, 3, -1))
    assert reusable_tokens(find_run(None), study)[0, 0].tolist() == list(range(768, 1152))
    assert reusable_tokens(find_run(None), object()) is None
    assert reusable_tokens(SimpleNamespace(record=SimpleNamespace(pretrained={})), study) is None


@pytest.mark.parametrize(("library", "message"), [(3, "library is a name or a path"), ("", "empty")])
def test_the_argument_is_checked(library, message):
    with pytest.raises(InputError, match=message):
        f3dkit.load(library=library)


@pytest.mark.usefixtures("dinov2")
def test_lift_lends_its_tokens_so_that_a_photo_is_encoded_once(root, monkeypatch):
    predictor = f3dkit.load(device="cpu", library=write_files(root, stl_files(chair_a=marked_chair())))
    monkeypatch.delattr(Dinov2, "__call__")
    scene = predictor(photo(RED, GREY), boxes=[{"box_2d": [10, 40, 60, 110], "category": "chair"}])
    assert scene.objects.library_model[0].name == "chair/a.stl"


@pytest.mark.usefixtures("dinov2")
def test_the_command_draws_with_the_library(root, tmp_path):
    write_files(root, painted("Oak dining chair", marked_chair(), RED))
    Image.fromarray(photo(RED, GREY)).save(tmp_path / "a.png")
    boxes = [{"box_2d": [10, 40, 60, 110], "category": "chair"}, {"box_2d": [80, 60, 150, 110], "category": "table"}]
    write_files(tmp_path, {"boxes.json": {"a.png": boxes}})
    options = ("--boxes", tmp_path / "boxes.json", "--formats", "json,glb", "--out", tmp_path / "out")
    result = run_f3d("predict", tmp_path / "a.png", "--library", root, *options)
    assert "Indexing" in result.stderr and "Indexing" not in result.stdout
    chair, table = json.loads((tmp_path / "out/a.json").read_text())["objects"]
    assert chair["library_model"]["name"] == "Oak dining chair.obj" and "library_model" not in table and table["kind"]
    np.testing.assert_array_equal(
        np.load(tmp_path / "out/a.npz")["voxels"][0],
        grid_of(Scene.load(tmp_path / "out/a.json").objects.library_model[0].mesh),
    )
