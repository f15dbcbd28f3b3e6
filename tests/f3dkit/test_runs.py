"""A run's folder can be moved and shared, keeps the user's files, and knows what it was trained on."""

import json

import pytest
from PIL import Image

from data_tools.dataset import Dataset
from data_tools.store.workspace import Workspace
from f3dkit.runs import find_run
from tests.conftest import run_f3d
from tests.f3dkit.test_methods import train_toy

pytestmark = pytest.mark.usefixtures("toy_method")


def edit_record(folder, **changes):
    """None removes a field."""
    record = json.loads((folder / "run.json").read_text()) | changes
    (folder / "run.json").write_text(json.dumps({name: value for name, value in record.items() if value is not None}))


def test_training_deletes_only_the_weights_that_it_wrote(scratch):
    train_toy(scratch)
    run = find_run("toy", scratch)
    names = ("best.safetensors", "checkpoint-0123456789abcdef.safetensors", "curves/regression/notes.txt")
    for name in names:
        (run.folder / name).write_text("mine")
    train_toy(scratch)
    train_toy(scratch, "--seed", 1, "--overwrite")
    assert not run.weights_path("regression").exists()

    (swapped := find_run("toy", scratch).weights_path("regression")).write_text("mine")
    train_toy(scratch, "--seed", 2, "--overwrite")
    assert all((run.folder / name).read_text() == "mine" for name in (*names, swapped.name))


def test_a_fine_tuned_run_finds_its_parent_after_a_move(scratch, tmp_path):
    train_toy(scratch)
    run_f3d("train", "--init", scratch / "runs/toy", "--workspace", scratch)
    tuned = find_run("toy-tuned", scratch).record
    assert tuned.init == "toy"

    moved = scratch.rename(tmp_path / "moved")
    resume = ("train", "--name", "toy-tuned", "--workspace", moved)
    parent = (moved / "runs/toy").rename(moved / "runs/renamed")
    run_f3d(*resume)
    parent = parent.rename(tmp_path / "toy")
    train_toy(moved, "--seed", 1)  # another run of the parent's name
    assert "--init" in run_f3d(*resume, status=1).stderr
    run_f3d(*resume, "--init", parent)
    edit_record(moved / "runs/toy-tuned", init=str(parent))  # as older records have it
    run_f3d(*resume)
    assert find_run("toy-tuned", moved).record == tuned


@pytest.fixture
def import_photos(dataset, tmp_path):
    """Imports rendered views as photos, each given as (view's index, file name, group, zoom), into a workspace."""
    samples = [sample for sample in dataset.samples("train") if len(sample.objects)]

    def into(workspace, split, *photos):
        images, annotations = [], []
        for number, (index, name, group, zoom) in enumerate(photos):
            sample, width, height = samples[index], int(160 * zoom), int(120 * zoom)
            camera, objects = sample.view.camera.resized(width, height), sample.objects
            pixels = sample.pictures.image()
            pixels = pixels[8:, :3:-1] if name.startswith("cropped-mirror") else pixels
            Image.fromarray(pixels).resize((width, height)).save(tmp_path / name, quality=60)
            K = [[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]]
            images.append({"id": number, "file_path": name, "width": width, "height": height, "K": K, "group": group})
            annotations.append(
                {
                    "image_id": number,
                    "category_name": objects.category[0],
                    "center_cam": objects.translation_m[0].tolist(),
                    "dimensions": objects.size_m[0].tolist(),
                    "R_cam": [[1, 0, 0], [0, 1, 0], [0, 0, 1]],
                    "bbox2D_tight": (objects.box_2d[0] * zoom).tolist(),
                }
            )
        (file := tmp_path / "photos.json").write_text(json.dumps({"images": images, "annotations": annotations}))
        where = ("--preset", "demo", "--workspace", tmp_path / workspace, "--workers", 1)
        run_f3d("import", "omni3d", file, "--split", split, *where)
        return tmp_path / workspace

    return into


@pytest.fixture
def kitchen_run(import_photos):
    root = import_photos("home", "train", (0, "a.png", "kitchen", 1), (2, "b.png", "kitchen", 1))
    train_toy(root)
    return root / "runs/toy"


def evaluate(run, root, status):
    return run_f3d("evaluate", "--run", run, "--workspace", root, "--workers", 1, status=status).stderr


@pytest.mark.parametrize(
    ("photo", "refusal"),
    [
        ((0, "renamed.png", "hall", 1), "looks the same as one of its training photos"),
        ((0, "smaller.jpg", "hall", 0.75), "looks the same as one of its training photos"),
        ((0, "cropped-mirror.jpg", "hall", 1), "looks the same as one of its training photos"),
        ((4, "new.png", "Kitchen", 1), "rename the group"),
        ((4, "a.png", "hall", 1), None),
    ],
)
def test_a_run_is_refused_on_its_training_photos_and_groups(kitchen_run, import_photos, photo, refusal):
    message = evaluate(kitchen_run, import_photos("other", "test", photo), status=1 if refusal else 0)
    assert refusal in message if refusal else "has seen" not in message


def test_a_fine_tuned_run_is_refused_on_its_parents_photos(kitchen_run, import_photos):
    root = import_photos("other", "train", (4, "c.png", "hall", 1))
    run_f3d("train", "--init", kitchen_run, "--workspace", root, "--workers", 1)
    import_photos("other", "test", (2, "renamed.png", "study", 1))
    assert "looks the same" in evaluate("toy-tuned", root, status=1)


def test_an_older_record_still_knows_its_photos(kitchen_run, import_photos):
    views = [sample.view for sample in Dataset(Workspace(kitchen_run.parents[1])).samples("train")]
    edit_record(kitchen_run, trained_on=[view.content_key for view in views], trained_on_pictures=None)
    assert "has seen 1" in evaluate(kitchen_run, import_photos("other", "test", (0, "a.png", "kitchen", 1)), status=1)


def test_photos_with_only_class_maps_are_recorded_too(scratch, dataset, tmp_path):
    for part, picture in (
        ("images", Image.fromarray(dataset.samples("test")[0].pictures.image())),
        ("labels", Image.new("L", (160, 120), 4)),
    ):
        (tmp_path / "rgbd" / part).mkdir(parents=True)
        picture.save(tmp_path / "rgbd" / part / "1.png")
    options = ("--labels", "nyu40", "--intrinsics", 130, 130, 80, 60, "--split", "train")
    run_f3d("import", "rgbd", tmp_path / "rgbd", *options, "--workspace", scratch, "--workers", 1)
    train_toy(scratch)
    record, (photo,) = find_run("toy", scratch).record, Dataset(Workspace(scratch)).class_mapped("train")
    assert photo.view.group_key in record.trained_on and len(record.trained_on_pictures) == 1


def test_no_file_names_a_folder_of_the_user(kitchen_run, import_photos, scratch, tmp_path_factory):
    import_photos(scratch.name, "train", (4, "c.png", "hall", 1))
    run_f3d("train", "--init", kitchen_run, "--workspace", scratch, "--workers", 1)
    evaluate("toy-tuned", scratch, status=0)
    for path in filter(lambda path: path.is_file(), scratch.rglob("*")):
        assert str(tmp_path_factory.getbasetemp()).encode() not in path.read_bytes(), path
