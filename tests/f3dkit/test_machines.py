"""Training and evaluation under torchrun, and preprocessing on a Dask cluster, all on this machine."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from distributed import LocalCluster

from f3dkit.runs import find_run
from tests.conftest import run_f3d
from tests.f3dkit.test_faults import LIFT, contents
from tests.team_gradients import gradients


def torchrun(module, *arguments):
    command = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr", "127.0.0.1"]
    command += ["--nproc-per-node", "2", "-m", "--", module, *map(str, arguments)]
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    return subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[2], env=environment)


def test_two_processes_find_the_gradients_of_one(trained, tmp_path):
    result = torchrun("tests.team_gradients", trained, tmp_path / "gradients.pt")
    assert result.returncode == 0, result.stderr
    shared, alone = torch.load(tmp_path / "gradients.pt"), gradients(trained)
    assert "decoder.logit.weight" in alone["one object"] and "decoder.logit.weight" not in alone["none"]
    for case, own in alone.items():
        assert shared[case].keys() == own.keys()
        for name, gradient in own.items():
            assert (shared[case][name] - gradient).norm() <= 1e-3 * gradient.norm(), (case, name)


def test_two_processes_train_one_run_and_evaluate_it_as_one_would(scratch, tmp_path):
    result = torchrun("tests.processes", "train", *LIFT, "--workspace", scratch, "--workers", 1)
    assert result.returncode == 0 and "2 processes" in result.stderr, result.stderr
    assert result.stdout.count("Run lift") == 1 and find_run("lift", scratch).record.stages["heads"].steps == 5

    evaluate = ("evaluate", "--split", "val", "--json", "-", "--workers", 1, "--workspace")
    alone = json.loads(run_f3d(*evaluate, shutil.copytree(scratch, tmp_path / "alone")).stdout)
    shared = json.loads(torchrun("tests.processes", *evaluate, scratch).stdout)
    assert shared["objects"]["lift"] == pytest.approx(alone["objects"]["lift"], rel=0.02)


def test_a_dask_cluster_writes_the_same_shards(scratch, tmp_path, monkeypatch):
    command = ("preprocess", "--fit", "cube", "--workers", 1, "--workspace")
    run_f3d(*command, scratch)
    remote = shutil.copytree(scratch, tmp_path / "remote")
    for product in ("voxels", "proposals", "baselines"):
        shutil.rmtree(remote / "data" / product)
    with LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None, host="127.0.0.1") as cluster:
        monkeypatch.setenv("F3D_DASK", cluster.scheduler_address)
        run_f3d(*command, remote)
        assert cluster.scheduler.n_tasks >= 3
    assert contents(remote) == contents(scratch)
