"""Each long command is killed at random moments, and runs out of disk. Repeating it must give what one run gives."""

import hashlib
import json
import multiprocessing
import shutil
import time
from collections import namedtuple
from dataclasses import replace

import numpy as np
import pytest
import torch

from data_tools.errors import InputError
from data_tools.seeding import Random
from data_tools.steps.render import room_bytes
from data_tools.store.workspace import Workspace
from f3dkit.models.weights import load_tensors
from f3dkit.runs import find_run
from f3dkit.training import loop
from tests.conftest import QUICK, run_f3d
from tests.f3dkit.test_photos import photos  # noqa: F401 - a fixture
from tests.f3dkit.test_training import CPU, task_for
from tests.processes import run_apart

LIFT = ("--recipe", "lift", *QUICK, "--set", "max_steps=5", "--set", "tokens=24", "--set", "heads.batch_size=4")
FACTORED = ("--stage", "autoencoder", "--set", "max_steps=5", "--set", "autoencoder.batch_size=2")
COMMANDS = {
    "generate": ("generate", "--rooms", 25, "--seed", 1),
    "import": ("import", "omni3d", "PHOTOS"),
    "preprocess": ("preprocess", "--cameras", "thesis", "--fit", "cube"),
    "train lift": ("train", *LIFT),
    "train factored3d": ("train", *FACTORED),
    "evaluate": ("evaluate", "--split", "val", "--run", "RUN"),
}


def contents(root):
    """A digest of each file, but for those that hold times or depend on the order of writing."""
    files = (path for path in root.rglob("*") if path.is_file() and {".f3dkit", "curves"}.isdisjoint(path.parts))
    digests = {}
    for path in files:
        data = path.read_bytes()
        if path.name == "run.json":
            record = json.loads(data)
            data = repr([{**own, "seconds": 0} for own in record.pop("stages").values()] + [record]).encode()
        digests[str(path.relative_to(root))] = hashlib.sha256(data).hexdigest()
    return digests


@pytest.mark.parametrize("name", COMMANDS)
def test_a_killed_or_starved_command_loses_nothing(name, prepared, photos, request, tmp_path_factory):  # noqa: F811
    places = {
        "PHOTOS": photos.parent / "train.json",
        "RUN": name == "evaluate" and request.getfixturevalue("trained") / "runs/factored3d",
    }
    whole, broken = (shutil.copytree(prepared, tmp_path_factory.mktemp(part) / "w") for part in ("whole", "broken"))

    def run(root, **faults):
        arguments = [places.get(word, word) for word in COMMANDS[name]]
        return run_apart([*arguments, "--workspace", root, "--workers", 1], **faults)

    before, started = contents(whole), time.monotonic()
    assert run(whole)[0] == 0
    seconds, expected = time.monotonic() - started, contents(whole)
    new = {path for path in expected if path not in before}

    status, output = run(broken, max_file_bytes=max((whole / path).stat().st_size for path in new) // 2)
    assert status == 1 and f"Error: {broken}" in output and "too large" in output
    finished = {}
    for share in Random("kills", name).uniform(0.1, 0.5, 3):
        run(broken, kill_after_s=share * seconds)
        found = contents(broken)
        assert finished.items() <= found.items()
        finished = {path: found[path] for path in new & found.keys() if not path.endswith("run.json")}
        assert finished.items() <= expected.items()
        assert all(path.exists() for path in Workspace(broken).shards(*Workspace(broken).manifest.products))
    assert run(broken)[0] == 0
    assert {path: key for path, key in contents(broken).items() if "results/val/.partial" not in path} == expected


def test_a_step_that_cannot_fit_does_not_start(scratch, monkeypatch):
    before = set(scratch.rglob("*"))
    monkeypatch.setattr(shutil, "disk_usage", lambda _: namedtuple("Usage", "free")(1000))
    for command in (("preprocess", "render", "--cameras", "thesis"), ("generate", "--seed", 1)):
        assert "needs about" in run_f3d(*command, "--workspace", scratch, "--workers", 1, status=1).stderr
    assert set(scratch.rglob("*")) == before


def test_the_disk_that_views_take_is_foreseen(prepared):
    workspace = Workspace(prepared)
    taken = sum(path.stat().st_size for path in workspace.shards("views"))
    assert 0.7 < taken / (workspace.summary("houses")["count"] * room_bytes(workspace.settings)) < 1.4


def test_a_gradient_that_is_not_finite_leaves_the_last_good_checkpoint(trained, dataset, tmp_path, monkeypatch):
    task, recipe = task_for(trained, dataset, "autoencoder", "max_steps=4", "autoencoder.batch_size=2")
    calls, checkpoint = [], tmp_path / "checkpoint.safetensors"

    def measure(batch):
        calls.append(loss := task.measure(batch)["loss"])
        return {"loss": loss + (0 * loss).sqrt() if len(calls) == 3 else loss}

    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", -1)
    with pytest.raises(InputError, match="not finite at step 3"):
        loop.fit(replace(task, measure=measure), recipe, "autoencoder", 0, CPU, checkpoint, tmp_path)
    saved = load_tensors(checkpoint)
    assert saved["step"] == 2 and all(torch.isfinite(tensor).all() for tensor in saved.values())


def test_a_newer_run_is_refused(trained, tmp_path):
    record = json.loads((trained / "runs/factored3d/run.json").read_text())
    (tmp_path / "run.json").write_text(json.dumps(record | {"format_version": 2}))
    with pytest.raises(InputError, match="needs a newer f3dkit"):
        find_run(tmp_path)


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_other_processes_read_the_same_pictures(dataset, method):
    pictures = [sample.pictures for sample in dataset.samples("train")] * 4
    own = [picture.depth_m() for picture in pictures]  # which opens the shards before the fork
    with multiprocessing.get_context(method).Pool(2) as pool:
        np.testing.assert_array_equal(pool.map(type(pictures[0]).depth_m, pictures, chunksize=1), own)
