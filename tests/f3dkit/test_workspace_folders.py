"""What commands keep, of the user's files and of their own earlier work, in a workspace."""

import json
import shutil
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest

from data_tools.store.workspace import Workspace
from f3dkit.models.weights import load_tensors, save_tensors
from f3dkit.runs import find_run
from tests.conftest import run_f3d
from tests.data_tools.sources.test_catalogs import save_chair
from tests.data_tools.test_store import houses

IN_CENTIMETRES = np.diag([100.0, 100, 100, 1])


def f3d_in(root, *arguments, status=0):
    return run_f3d(*arguments, "--workspace", root, "--workers", 1, status=status)


def plant(root, *names):
    """Files of the user's that look as much like ours as they can."""
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("f3dkit, but mine")
    return [root / name for name in names]


def are_intact(paths):
    return all(path.read_text() == "f3dkit, but mine" for path in paths)


def forget_records(root):
    """As a workspace is that was made before there were any."""
    for folder in list(root.rglob(".f3dkit")):
        shutil.rmtree(folder)
    manifest = json.loads((root / "manifest.json").read_text())
    (root / "manifest.json").write_text(json.dumps({k: v for k, v in manifest.items() if k != "generation"}))


@pytest.mark.parametrize("has_records", [True, False])
def test_replaced_shards_go_and_a_users_files_stay(scratch, has_records):
    if not has_records:
        forget_records(scratch)
    mine = plant(scratch, "data/models/keras.h5", "data/voxels/0123456789abcdef.h5", ".partial-draft.txt", ".lock")
    replaced = Workspace(scratch).shards("models", "houses", "voxels")
    f3d_in(scratch, "generate", "--rooms", 1, "--seed", 1)
    f3d_in(scratch, "preprocess", "voxelize")
    assert are_intact(mine) and not any(path.exists() for path in replaced)


def test_another_programs_manifest_is_kept(tmp_path):
    (tmp_path / "manifest.json").write_text(text := '{"format_version": 1, "modules": []}')
    assert "is not f3dkit's" in f3d_in(tmp_path, "generate", "--rooms", 1, status=1).stderr
    assert (tmp_path / "manifest.json").read_text() == text


def test_a_users_binvox_file_is_kept(scratch, tmp_path):
    f3d_in(scratch, "preprocess", "voxelize", "--binvox", tmp_path / "grids")
    names = sorted(path.name for path in tmp_path.glob("grids/*.binvox"))
    mine = plant(tmp_path / "grids", names[0])
    f3d_in(scratch, "preprocess", "voxelize", "--binvox", tmp_path / "grids")
    assert are_intact(mine) and len(list(tmp_path.glob("grids/*.binvox"))) == len(names) + 1


@pytest.mark.parametrize("has_records", [True, False])
def test_generate_remembers_its_seed_and_catalogue_wherever_they_go(tmp_path, has_records):
    save_chair(tmp_path / "mine/chair/a.ply", IN_CENTIMETRES)
    (tmp_path / "mine/chair/bad.glb").write_bytes(b"glTF")
    first = ("generate", "--preset", "demo", "--rooms", 2, "--seed", 5, "--catalog", tmp_path / "mine", "--units", "cm")
    assert "bad.glb" in f3d_in(tmp_path / "first", *first, status=1).stderr
    root, before = (tmp_path / "first").rename(tmp_path / "moved"), houses(tmp_path / "moved")
    assert not any(bytes(tmp_path) in path.read_bytes() for path in root.rglob("*") if path.is_file())
    models = Workspace(root).shards("models")
    shutil.rmtree(tmp_path / "mine")
    if not has_records:
        forget_records(root)

    assert "1 from catalogues" in f3d_in(root, "generate", "--rooms", 3).stdout
    assert houses(root)[:2] == before and Workspace(root).shards("models") == models
    assert "--catalog" in f3d_in(root, "generate", "--units", "mm", status=1).stderr
    models[-1].unlink()
    assert "--no-catalogs" in f3d_in(root, "generate", status=1).stderr
    assert "0 from catalogues" in f3d_in(root, "generate", "--no-catalogs").stdout
    assert [house.id for house in houses(root)] == [f"room-5-00000{index}" for index in range(3)]


def test_conventions_stay_with_their_catalogue(scratch, tmp_path):
    save_chair(tmp_path / "cm/chair/a.ply", IN_CENTIMETRES)
    save_chair(tmp_path / "m/chair/b.ply")
    f3d_in(scratch, "generate", "--rooms", 1, "--catalog", tmp_path / "cm", "--units", "cm")
    both = ("--catalog", tmp_path / "cm", "--catalog", tmp_path / "m")
    assert "2 from catalogues" in f3d_in(scratch, "generate", *both).stdout


def test_saved_predictions_follow_the_weights_and_spare_a_users_files(trained, tmp_path):
    def evaluate():
        return json.loads(f3d_in(root, "evaluate", "--split", "val", "--json", "-").stdout)["objects"]["factored3d"]

    root = shutil.copytree(trained, tmp_path / "workspace", ignore=shutil.ignore_patterns("predictions", "results"))
    before = evaluate()
    [stale] = root.glob("predictions/factored3d/val/*")
    mine = plant(stale.parent, "notes.txt", "mine/given/a.json", f"{stale.name}/given/notes.txt")
    mine += plant(root / "results/val", "tables.md")
    run = find_run("factored3d", root)
    weights = run.weights_path(run.last_stage)
    save_tensors(weights, {k: v * 0.9 if v.is_floating_point() else v for k, v in load_tensors(weights).items()})

    assert evaluate()["translation_median_m"] != before["translation_median_m"]
    assert are_intact(mine) and [path.name for path in stale.rglob("*.*")] == ["notes.txt"]
    assert (root / "results/val/tables-2.md").exists()

    mine = plant(root / "results/compare", "index.html")
    assert (
        "index-2.html" in f3d_in(root, "compare", "factored3d", "--count", 1, "--split", "val", "--true-boxes").stdout
    )
    assert are_intact(mine)


def test_workers_end_with_a_command_that_is_killed(scratch):
    def is_running(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    arguments = ["preprocess", "--fit", "cube", "--cameras", "thesis", "--workers", "2", "--workspace", scratch]
    before = set(scratch.glob("data/*/*.h5"))
    with subprocess.Popen([sys.executable, "-m", "f3dkit", *arguments], stderr=subprocess.DEVNULL) as command:
        while not any(shard.name[0] != "." for shard in set(scratch.glob("data/*/*.h5")) - before):
            assert command.poll() is None
            time.sleep(0.05)
        children = psutil.Process(command.pid).children()
        command.kill()
    deadline = time.monotonic() + 60
    while (left := list(filter(is_running, children))) and time.monotonic() < deadline:
        time.sleep(0.1)
    for process in left:
        process.kill()
    assert len(children) >= 2 and not left


def test_a_cluster_without_dask_says_how_to_install_it(scratch, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.setenv("F3D_DASK", str(scratch / "scheduler.json"))
    assert "pip install distributed" in f3d_in(scratch, "preprocess", "--fit", "cube", status=1).stderr
