import shutil

import h5py
import numpy as np
import pytest
import trimesh
from PIL import ExifTags, Image

from data_tools.dataset import Dataset
from data_tools.errors import InputError
from data_tools.frames import Camera, axis_rotation, transform
from data_tools.meshes import Material, Mesh
from data_tools.raycast import RayCaster
from data_tools.settings import SPLITS
from data_tools.sources.rgbd.gravity import Shell, level_camera
from data_tools.sources.rgbd.groups import MAX_RUN, room_groups
from data_tools.sources.rgbd.mapping import read_mapping
from data_tools.store.views import read_encoded_views, read_views
from data_tools.store.workspace import Workspace
from tests.fixtures import cuboid, yaw

CAMERA = Camera(160, 120, 120, 121, 82, 58)
INTRINSICS = ("--intrinsics", 120, 121, 82, 58)
HEIGHT_M = 1.4
WALL, FLOOR, BED, WINDOW, CEILING = 1, 2, 4, 9, 22  # in nyu40


def pose(pitch_deg=15, roll_deg=3, yaw_deg=25):
    """Looking down by the pitch."""
    tilt = axis_rotation("x", np.radians(pitch_deg)) @ axis_rotation("z", np.radians(180 + roll_deg))
    return transform(yaw(yaw_deg) @ tilt, np.array([0, HEIGHT_M, 0]))


def render(T_world_camera, camera=CAMERA):
    """Depth and labels of a room with a window and a bed that stands askew."""
    bed = cuboid((-0.6, 0, -0.5), (0.6, 0.5, 0.5)).apply_transform(transform(yaw(20), np.array([0.2, 0, 2.5])))
    room = trimesh.util.concatenate([cuboid((-2, 0, -1), (2.5, 2.6, 3.5)), bed])
    eye, directions = camera.world_rays(T_world_camera)
    hits = RayCaster(Mesh.of(room.vertices, room.faces, Material())).first_hits(eye, directions)
    x, y, z = (eye + directions * hits.distance[:, None]).T
    is_window = (z > 3.49) & (abs(x - 1) < 0.4) & (abs(y - 1.3) < 0.3)
    labels = np.select([hits.face >= 12, y < 1e-3, y > 2.599, is_window], [BED, FLOOR, CEILING, WINDOW], WALL)
    return hits.distance.reshape(camera.height, -1), labels.reshape(camera.height, -1).astype(np.uint8)


def up_error_deg(estimated, true):
    return np.degrees(np.arccos(min(estimated[1, :3] @ true[1, :3], 1)))


def save(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    np.save(path, pixels) if path.suffix == ".npy" else Image.fromarray(pixels).save(path)


def millimetres(depth_m):
    return np.rint(depth_m * 1000).astype(np.uint16)


def add_frame(folder, name, seed):
    depth_m, labels = render(pose())
    save(folder / f"images/{name}.jpg", np.random.default_rng(seed).integers(0, 255, (120, 160, 3), np.uint8))
    save(folder / f"depth/{name}.png", millimetres(depth_m))
    save(folder / f"labels/{name}.png", labels)


@pytest.fixture
def folder(tmp_path):
    for number in (1, 2):
        add_frame(tmp_path / "rooms", f"000{number}", number)
    return tmp_path / "rooms"


def run(imported, folder, *options, status=0):
    return imported.run("import", "rgbd", folder, *INTRINSICS, "--labels", "nyu40", *options, status=status)


def photos(imported):
    dataset = Dataset(Workspace(imported.root))
    return {sample.view.id: sample for split in SPLITS for sample in dataset.class_mapped(split)}


@pytest.mark.parametrize("angles", [(15, 3, 25), (0, -8, 0), (52, 12, 10), (-22, 0, 40), (33, -21, -15)])
@pytest.mark.parametrize("labelled", [True, False])
def test_up_and_the_floor_are_found_in_noisy_depth_with_holes(angles, labelled):
    true, rng = pose(*angles), np.random.default_rng(0)
    depth_m, labels = render(true)
    depth_m = np.round(depth_m * rng.normal(1, 0.003, depth_m.shape) / 0.02) * 0.02 * (rng.random(labels.shape) > 0.005)
    shell = Shell(*((labels == value) & labelled for value in (FLOOR, WALL, CEILING)))
    estimated, floor_y_m = level_camera(CAMERA, depth_m, shell)
    assert up_error_deg(estimated, true) < 1
    assert np.linalg.det(estimated) == pytest.approx(1)
    assert -floor_y_m == pytest.approx(HEIGHT_M if shell.floor.mean() > 0.01 else np.nan, abs=0.03, nan_ok=True)


def test_a_photo_keeps_its_bytes_and_gains_a_pose_and_maps(imported, folder):
    save(folder / "depth/0001.png", millimetres(render(pose(), CAMERA.resized(80, 60))[0]))
    run(imported, folder)
    sample, (depth_m, labels) = photos(imported)["0001"], render(pose())
    view, maps = sample.view, sample.pictures.maps()
    assert view.camera == CAMERA and up_error_deg(view.T_world_camera, pose()) < 1
    assert view.floor_y_m == pytest.approx(-HEIGHT_M, abs=0.03)
    assert (
        next(read_encoded_views(sample.pictures.shard)).pictures["image"].tobytes()
        == (folder / "images/0001.jpg").read_bytes()
    )
    np.testing.assert_array_equal(sample.pictures.labels(), labels)
    assert view.label_classes[FLOOR] == ("floor", "rug") and view.label_classes[40] == ()
    assert {WINDOW, BED} < set(labels.ravel())
    np.testing.assert_array_equal(maps.depth_m == 0, labels == WINDOW)
    np.testing.assert_array_equal(maps.layout_depth_m, maps.depth_m * (labels != BED))
    assert np.median(abs(maps.depth_m - depth_m)) < 0.02


def test_photos_join_generated_rooms_without_counting_as_empty_ones(imported, folder):
    run(imported, folder, "--split", "val")
    imported.run("generate", "--rooms", 2, "--val-share", 0, "--test-share", 0)
    imported.run("preprocess", "render")
    dataset = Dataset(Workspace(imported.root))
    assert len(dataset.class_mapped("val")) == 2 and not dataset.samples("val")
    assert dataset.samples("train") and not dataset.class_mapped("train")


def test_importing_again_replaces_only_what_changed(imported, folder):
    run(imported, folder)
    add_frame(folder, "0002", seed=9)
    assert "1 imported, 1 already there" in run(imported, folder).stdout
    assert photos(imported).keys() == {"0001", "0002"}
    np.testing.assert_array_equal(photos(imported)["0001"].pictures.labels(), render(pose())[1])


def test_either_map_may_be_missing_and_strays_are_named(imported, folder):
    add_frame(folder, "0003", 3)
    for name in ("depth/0001.png", "labels/0002.png", "depth/0003.png", "labels/0003.png"):
        (folder / name).unlink()
    save(folder / "depth/orphan.png", np.ones((3, 4), np.uint16))
    (folder / "labels/notes.txt").write_text("")
    for kind, suffix in (("images", "jpg"), ("labels", "png")):
        shutil.copy(folder / f"{kind}/0001.{suffix}", folder / f"{kind}/copy.{suffix}")
    imported.root.mkdir()
    (imported.root / "skipped.txt").write_text("mine")

    messages = run(imported, folder).stderr
    for name in (
        "0001.jpg: there is none",
        "0002.jpg: there is none",
        "0003.jpg",
        "orphan.png",
        "notes.txt",
        "a copy of",
    ):
        assert name in messages
    assert (imported.root / "skipped.txt").read_text() == "mine"
    only_labels, only_depth = photos(imported).values()
    assert not only_labels.view.has_maps and (only_labels.pictures.labels() == BED).any()
    assert only_depth.view.label_classes == ((),) and not only_depth.pictures.labels().any()
    assert np.isnan(only_depth.view.floor_y_m) and only_depth.pictures.depth_m().all()


@pytest.mark.parametrize(
    ("suffix", "encode", "hole", "options"),
    [
        (".png", millimetres, 65535, ()),
        (".npy", lambda depth_m: depth_m.astype(float), np.nan, ()),
        (".tif", lambda depth_m: depth_m, np.inf, ()),
        (".png", lambda depth_m: millimetres(depth_m * 5), 0, ("--depth-scale", 0.0002)),
    ],
)
def test_depth_formats_and_their_holes(imported, folder, suffix, encode, hole, options):
    shutil.rmtree(folder / "depth")
    depth_m, labels = render(pose())
    stored = encode(depth_m.copy())
    stored[:5] = hole
    save(folder / f"depth/0001{suffix}", stored)
    run(imported, folder, *options)
    depth_m[:5] = 0
    np.testing.assert_allclose(photos(imported)["0001"].pictures.depth_m(), depth_m * (labels != WINDOW), atol=0.001)


def test_an_own_mapping_reads_palettes_large_values_synonyms_and_own_classes(imported, folder):
    palette = Image.fromarray(np.full((120, 160), 7, np.uint8))
    palette.putpalette(list(range(255)))
    palette.save(folder / "labels/0001.png")
    save(folder / "labels/0002.png", np.full((60, 80), 1000, np.uint16))
    (mapping := folder / "own.toml").write_text('\ufeff1000 = ["Couch", "piano"]\n7 = "Wall"', encoding="utf-8")
    run(imported, folder, "--labels", mapping, "--classes", "+piano")
    found = [sample.view.label_classes[sample.pictures.labels()[0, 0]] for sample in photos(imported).values()]
    assert found == [("wall",), ("sofa", "piano")]


@pytest.mark.parametrize(
    ("name", "spoil", "cause"),
    [
        ("depth/0002.png", lambda depth: (depth // 20).astype(np.uint8), "8 bits"),
        ("depth/0002.png", lambda depth: depth // 1000, "--depth-scale"),
        ("depth/0002.png", lambda depth: depth * 5, "above the floor"),
        ("depth/0002.png", lambda depth: depth * 0, "no positive depth"),
        ("depth/0002.png", lambda depth: np.random.default_rng(0).permuted(depth), "flat surfaces"),
        ("depth/0002.png", lambda depth: depth[:90], "other proportions"),
        ("labels/0002.png", lambda labels: labels.T, "other proportions"),
        ("labels/0002.png", lambda labels: np.dstack([labels, labels * 2, labels]), "colour picture"),
        ("labels/0002.png", lambda labels: np.where(labels == BED, 255, labels), "no line for 255"),
        ("images/0002.jpg", lambda image: image[::2, ::2], "usual photo's 160×120"),
    ],
)
def test_a_bad_file_is_named_and_the_rest_are_imported(imported, folder, name, spoil, cause):
    with Image.open(folder / name) as image:
        pixels = np.array(image)
    save(folder / name, spoil(pixels))
    messages = run(imported, folder, status=1).stderr
    assert cause in messages and str(folder / name) in messages
    assert list(photos(imported)) == ["0001"]


def test_a_photo_that_its_exif_turns_over_is_refused(imported, folder):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 3
    Image.new("RGB", (160, 120)).save(folder / "images/0002.jpg", exif=exif)
    assert "EXIF" in run(imported, folder, status=1).stderr


@pytest.mark.parametrize(
    ("removed", "options", "cause"),
    [
        (["images"], (), "no photos"),
        (["depth", "labels"], (), "no depth/ or labels/"),
        (["labels"], (), "no class maps"),
        ([], ("--labels", "nyu13"), "neither a file"),
        ([], ("--intrinsics", 0.75, 1, 0.5, 0.5), "normalized"),
    ],
)
def test_a_bad_folder_or_option_imports_nothing(imported, folder, removed, options, cause):
    for name in removed:
        shutil.rmtree(folder / name)
    assert cause in run(imported, folder, *options, status=1).stderr
    assert not Workspace(imported.root).has_data


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('1 = "chiar"', "Did you mean 'chair'"),
        ("1 = wall", "can't be read"),
        ("wall = 1", "not a value"),
        ("1 = 2", "not a name"),
        ('1 = "wall"\n01 = "floor"', "twice"),
        ("# nothing", "no values"),
    ],
)
def test_a_bad_mapping_is_explained(tmp_path, text, cause):
    (path := tmp_path / "mapping.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_mapping(str(path), ())


@pytest.mark.parametrize(
    "rooms",
    [
        [["0003", "0004", "0005"], ["0010", "0011"], ["0013"]],
        [["f90", "f100", "f110"], ["f500", "f510"]],
        [["1305031102.17", "1305031102.21", "1305031102.24"], ["1305031150.10"]],
        [["hall_1", "hall_2"], ["kitchen_3"], ["cellar"]],
        [["a/1", "a/x/9"], ["b/2"]],
        [[str(number) for number in range(MAX_RUN)], [str(MAX_RUN)]],
    ],
)
def test_neighbouring_photos_are_one_room(rooms):
    groups = room_groups(sorted(name for room in rooms for name in room))
    assert [len({groups[name] for name in room}) for room in rooms] == [1] * len(rooms)
    assert len(set(groups.values())) == len(rooms)


def test_shards_from_before_class_maps_open(imported, folder):
    run(imported, folder)
    old = shutil.copyfile(photos(imported)["0001"].pictures.shard, folder / "old.h5")
    with h5py.File(old, "r+") as file:
        del file["labels"], file["views/label_classes"]
    assert [view.has_class_map for view in read_views(old)] == [False, False]
    assert [len(item.pictures) for item in read_encoded_views(old)] == [5, 5]


def test_a_missing_folder_is_named_and_an_odd_first_photo_costs_only_itself(imported, folder):
    add_frame(folder, "0000", 5)
    (path,) = folder.glob("images/0000.*")
    save(path, np.asarray(Image.open(path))[::2, ::2])
    shutil.rmtree(folder / "depth")
    assert "depth: it is missing" in run(imported, folder, status=1).stderr
    assert imported.status()["photos"] == 2
