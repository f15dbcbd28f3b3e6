"""A method that the package has never heard of, through the commands."""

import json
import subprocess
import sys
from dataclasses import asdict, replace

import numpy as np
import pytest
import torch
from PIL import Image
from pydantic.dataclasses import dataclass

import f3dkit
from data_tools.errors import InputError
from f3dkit import devices
from f3dkit.methods import all_methods
from f3dkit.recipes import Schedule, settings_in_key
from f3dkit.recipes.settings import STRICT
from f3dkit.runs import find_run
from f3dkit.scene import Scene
from tests.conftest import TOY_METHODS, run_f3d

pytestmark = pytest.mark.usefixtures("toy_method")
PICTURE, BOXES = np.zeros((48, 64, 3), np.uint8), [{"box_2d": (5, 5, 40, 40)}]


def train_toy(root, *options, status=0):
    return run_f3d("train", "--recipe", "toy", *options, "--workspace", root, "--workers", 1, status=status)


def test_a_new_folder_trains_predicts_and_is_evaluated(scratch, tmp_path):
    train_toy(scratch)
    train_toy(scratch, "--name", "brief", "--set", "max_steps=1")
    assert json.loads((scratch / "runs/toy/run.json").read_text())["method"] == "toy"

    report = json.loads(run_f3d("evaluate", "--json", "-", "--workspace", scratch, "--workers", 1).stdout)
    assert report["objects"]["toy"]["translation_median_m"] < report["objects"]["brief"]["translation_median_m"]
    assert "toy never looks at the picture." in report["notes"]

    Image.fromarray(PICTURE).save(photo := tmp_path / "room.png")
    (boxes := tmp_path / "boxes.json").write_text(json.dumps({"room.png": BOXES}))
    run_f3d("predict", photo, "--boxes", boxes, "--run", "toy", "--out", tmp_path / "out", "--workspace", scratch)
    assert Scene.load(tmp_path / "out/room.json").objects.translation_m[0, 2] > 1


def test_the_quick_commands_list_it_without_loading_torch(scratch):
    train_toy(scratch, "--set", "max_steps=1")
    script = f"""
import sys
from f3dkit import methods
methods.__path__.append({TOY_METHODS!r})
from f3dkit.cli import f3d
for command in ("train --help", "recipes", "status"):
    f3d([*command.split(), "--workspace", {str(scratch)!r}], standalone_mode=False)
assert "torch" not in sys.modules
"""
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "|regression]" in output and "toy (regression)" in output
    assert "toy (preset demo): Poses from 2D boxes alone" in output and "  regression.epochs = 5" in output


def test_a_run_of_a_missing_method_is_explained(scratch, monkeypatch):
    train_toy(scratch, "--set", "max_steps=1")
    monkeypatch.undo()
    with pytest.raises(InputError, match=r"run\.json.*its method is toy"):
        find_run("toy", scratch)


def test_a_new_setting_enters_the_key_only_once_it_is_changed():
    @dataclass(frozen=True, config=STRICT)
    class Later(Schedule):
        momentum: float = 0.9

    assert settings_in_key(Later(epochs=1)) == settings_in_key(Schedule(epochs=1))
    assert settings_in_key(Later(epochs=1, momentum=0.5)) == asdict(Later(epochs=1, momentum=0.5))


@pytest.fixture
def useless_accelerator(monkeypatch):
    """Tensors can be made on the meta device, as on MPS, but a model fails there."""
    monkeypatch.setattr(devices, "_best_device_type", lambda: "meta")


@pytest.mark.usefixtures("useless_accelerator")
def test_auto_falls_back_to_the_cpu_with_a_note(scratch, caplog):
    train_toy(scratch)
    assert caplog.text.count("so the CPU is used instead") == 1
    scene = f3dkit.load("toy", workspace=scratch)(PICTURE, boxes=BOXES)
    assert caplog.text.count("so the CPU is used instead") == 2
    on_cpu = f3dkit.load("toy", workspace=scratch, device="cpu")(PICTURE, boxes=BOXES)
    assert np.array_equal(scene.objects.translation_m, on_cpu.objects.translation_m)

    with pytest.raises(RuntimeError):  # a device that the user chose is never swapped
        train_toy(scratch, "--name", "chosen", "--seed", 1, "--device", "meta")


def test_auto_skips_a_device_that_cannot_be_opened(monkeypatch, caplog):
    monkeypatch.setattr(devices, "_best_device_type", lambda: "xla")
    assert devices.pick_device().type == "cpu" and "xla can't run" in caplog.text


@pytest.mark.usefixtures("useless_accelerator")
def test_a_full_device_stops_training_and_is_not_swapped(scratch, monkeypatch):
    def fill(*_):
        raise torch.OutOfMemoryError

    monkeypatch.setattr(all_methods()["toy"], "task", fill)
    assert "out of memory on meta" in train_toy(scratch, status=1).stderr


def test_the_method_chooses_the_classes_of_a_fine_tuned_run(scratch, monkeypatch):
    train_toy(scratch, "--set", "max_steps=1")
    method = all_methods()["toy"]
    monkeypatch.setattr(method, "fine_tuning_classes", lambda init, classes: (*classes, "piano"))
    monkeypatch.setattr(method, "fine_tuning_recipe", lambda init, preset: replace(init.record.recipe, max_steps=2))
    run_f3d("train", "--init", "toy", "--workspace", scratch)
    record = find_run("toy-tuned", scratch).record
    assert record.settings.classes[-1] == "piano" and record.stages["regression"].steps == 2
