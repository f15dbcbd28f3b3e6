import json
import subprocess
import sys

import pytest

from data_tools.settings import SPLITS
from data_tools.taxonomy import PAPER_CLASSES
from f3dkit import recipes
from f3dkit.methods.factored3d.builtin import RECIPES
from tests.conftest import QUICK, ROOMS, run_f3d

LIGHT_IMPORTS = """
import importlib, pkgutil, sys, data_tools
for module in pkgutil.walk_packages(data_tools.__path__, "data_tools."):
    importlib.import_module(module.name)
assert "f3dkit" not in sys.modules
from f3dkit.cli import f3d
f3d(["--help"], standalone_mode=False)
f3d(["status", "--workspace", sys.argv[1]], standalone_mode=False)
assert "torch" not in sys.modules
"""


def test_data_tools_help_and_status_never_import_torch(trained):
    subprocess.run([sys.executable, "-c", LIGHT_IMPORTS, trained], check=True)


@pytest.mark.parametrize("command", ["preprocess", "cluster-rotations", "train", "evaluate"])
def test_with_no_data_a_command_says_how_to_get_some(command, tmp_path):
    assert "f3d generate" in run_f3d(command, "--workspace", tmp_path / "none", status=1).stderr
    assert not (tmp_path / "none").exists()


def test_status_counts_what_is_stored(prepared, dataset, monkeypatch):
    monkeypatch.setenv("F3D_WORKSPACE", str(prepared))
    state = json.loads(run_f3d("status", "--json", "-").stdout)
    assert (state["models"], state["houses"], state["next"]) == (len(dataset.models), ROOMS, "f3d train --stage 3")
    assert state["views"] == {split: len(dataset.samples(split)) for split in SPLITS}
    assert tuple(state["objects"]) == PAPER_CLASSES and state["objects"]["chair"] > ROOMS


def test_too_many_bins_are_refused_and_not_remembered(scratch):
    assert "training objects" in run_f3d("cluster-rotations", "--bins", 999, "--workspace", scratch, status=1).stderr
    assert run_f3d("cluster-rotations", "--workspace", scratch).stdout.startswith("24 bins")


def test_wrong_usage_and_missing_runs(trained, tmp_path):
    run_f3d("train", "--stage", "4", status=2)
    run_f3d("predict", "a.jpg", "--formats", "fbx", status=2)
    assert "factored3d" in run_f3d("predict", "a.jpg", "--run", "typo", "--workspace", trained, status=1).stderr
    assert "can't name a run" in run_f3d("train", "--name", "../up", "--workspace", trained, status=1).stderr


def test_the_demo_ends_with_tables_and_pictures_of_a_toy_run(tmp_path, monkeypatch):
    quick = recipes.with_overrides(recipes.builtin_recipe("factored3d", "demo"), QUICK[1::2])
    monkeypatch.setitem(RECIPES, "factored3d", ("", lambda _: quick))
    output = run_f3d("demo", "--workspace", tmp_path, "--workers", 1).stdout
    assert "Table 4.1" in output and "toy run" in output.splitlines()[-1]
    assert len(list(tmp_path.glob("results/demo/*.png"))) >= 2


def test_inspect_replaces_its_own_pictures_only(scratch, tmp_path):
    command = ("inspect", "--views", 1, "--out", tmp_path / "out", "--workspace", scratch)
    run_f3d(*command)
    run_f3d(*command)
    (tmp_path / "out/plans.png").write_bytes(b"the architect's")
    assert "plans-2.png" in run_f3d(*command).stdout
    assert (tmp_path / "out/plans.png").read_bytes() == b"the architect's"
