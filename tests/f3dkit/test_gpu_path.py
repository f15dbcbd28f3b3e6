"""What can be checked of the GPU path without one. Meta tensors hold no numbers, so reading one back fails."""

from contextlib import nullcontext

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from data_tools.store.workspace import Workspace
from f3dkit.methods.factored3d import object_losses, tasks
from f3dkit.methods.protocol import Training
from f3dkit.recipes import builtin_recipe, with_overrides
from f3dkit.runs import Run, find_run
from f3dkit.training.batches import Batches
from f3dkit.training.loop import load
from tests.conftest import run_f3d
from tests.f3dkit.test_faults import LIFT

META = torch.device("meta")


class NoWaiting(TorchDispatchMode):
    def __torch_dispatch__(self, operation, types, arguments=(), options=None):
        options = options or {}
        devices = {own.device for own in tree_leaves(arguments) if isinstance(own, torch.Tensor) and own.ndim}
        assert len(devices) < 2, f"{operation} mixes devices"
        if operation is torch.ops.aten._to_copy.default and devices - {options.get("device", *devices or [None])}:
            assert options.get("non_blocking"), "a copy waits for the device"
        return operation(*arguments, **options)


def assert_a_step_never_waits(task, monkeypatch):
    monkeypatch.setattr(torch.Tensor, "new_tensor", lambda *_, **__: pytest.fail("new_tensor waits for the device"))
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: nullcontext())  # which has no meta form
    monkeypatch.setattr(torch, "is_autocast_enabled", lambda *_: False)
    task.network.to(META).train()
    (batch,) = load(Batches(task.training, task.collate, 3, (0,), buckets=task.buckets(task.training)), range(1), META)
    with NoWaiting():
        task.measure(batch)["loss"].backward()
    assert any(parameter.grad is not None for parameter in task.network.parameters())


@pytest.mark.parametrize(
    ("recipe", "stage"),
    [("factored3d", stage) for stage in ("autoencoder", "layout", "1", "2", "3")]
    + [("chamfer", "4"), ("cue-all", "estimators1")],
)
def test_a_step_of_factored3d_never_waits(trained, dataset, recipe, stage, monkeypatch):
    run = find_run("factored3d", trained)
    record = run.record.model_copy(
        update={"recipe": with_overrides(builtin_recipe(recipe, "demo"), ["pretrained=false"])}
    )
    task = tasks.Tasks(Run(run.folder, record), dataset, torch.device("cpu")).build(stage)
    if isinstance(task.measure, object_losses.ObjectLosses):
        object.__setattr__(task.measure, "rotation_bins", task.measure.rotation_bins.to(META))
    assert_a_step_never_waits(task, monkeypatch)


def test_a_step_of_lift_never_waits(scratch, monkeypatch):
    run_f3d("train", *LIFT, "--set", "max_steps=1", "--workspace", scratch, "--workers", 1)
    training = Training(Workspace(scratch), find_run("lift", scratch), None, META)
    for stage in ("heads", "shapes"):
        assert_a_step_never_waits(training.run.method.task(training, stage), monkeypatch)
