"""Steps of training, beside the same networks in plain float32 PyTorch, and the share of time spent loading.

python -m tests.benchmarks.training WORKSPACE_WITH_A_TRAINED_FACTORED3D

ONEDNN_MAX_CPU_ISA=AVX2 ATEN_CPU_CAPABILITY=avx2 makes a CPU with bfloat16 act as one without.
"""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache, lru_cache, partial

import click
import numpy as np
import torch

from data_tools.dataset import Dataset
from data_tools.store.workspace import Workspace
from f3dkit.devices import pick_device
from f3dkit.methods.factored3d.tasks import Tasks
from f3dkit.runs import find_run
from f3dkit.training.batches import Batches
from f3dkit.training.learner import Learner
from f3dkit.training.loop import load
from tests.benchmarks.timing import report

STEPS_A_TURN = 3
WARMING_BATCHES = 100  # so that each shard has been opened, as it has early in a run


def plain_stepper(task, device):
    """PyTorch's default layout, precision and Adam."""
    network = task.network.to(device).train()
    for parameter in network.parameters():
        parameter.data = parameter.data.clone(memory_format=torch.contiguous_format)
    for layer in network.modules():
        if isinstance(layer, torch.nn.modules.conv._ConvNd):
            layer.register_forward_pre_hook(lambda _, inputs: inputs[0].contiguous())
    optimizer = torch.optim.Adam([parameter for parameter in network.parameters() if parameter.requires_grad], 1e-5)

    def step(batch):
        (loss := task.measure(batch)["loss"]).backward()
        optimizer.step()
        optimizer.zero_grad()
        return {"loss": loss}

    return step


@cache
def tasks_of(root, device):
    return Tasks(find_run("factored3d", root), Dataset(Workspace(root)), device)


@lru_cache(maxsize=1)
def prepared(root, device, stage, plain):
    recipe, task = find_run("factored3d", root).record.recipe, tasks_of(root, device).build(stage)
    schedule = recipe.schedule(stage)
    stream = load(Batches(task.training, task.collate, schedule.batch_size, ("timing",)), range(10**4), device)
    for _ in range(WARMING_BATCHES):
        next(stream)
    if plain:
        return stream, plain_stepper(task, device)
    return stream, partial(Learner(task, schedule, recipe.precision, device).step, learning_rate=1e-5)


def take_turn(*which):
    return time_steps(*prepared(*which), STEPS_A_TURN)


def time_steps(stream, step, count):
    """The mean seconds that loading a batch took, and that learning from it took."""
    times = []
    for _ in range(count):
        start = time.perf_counter()
        batch, loaded = next(stream), time.perf_counter()
        step(batch)["loss"].item()
        times.append((loaded - start, time.perf_counter() - loaded))
    return np.mean(times, axis=0)


def report_with_loading(work, ours, plain):
    report(f"{work}, {ours[0] / ours.sum():.1%} of it loading", ours.sum(), "Plain", plain.sum())


@click.command()
@click.argument("root")
@click.option("--device", default="auto")
@click.option("--rounds", default=3)
def main(root, device, rounds):
    device, totals = pick_device(device), 0
    # Each side has a process, since ours changes how memory is kept. Both take the same batches from our loader.
    apart = partial(ProcessPoolExecutor, 1, multiprocessing.get_context("spawn"))
    with apart() as ours, apart() as plain:
        for stage, record in find_run("factored3d", root).record.stages.items():
            turns = [
                [side.submit(take_turn, root, device, stage, side is plain).result() for side in (ours, plain)]
                for _ in range(rounds + 1)
            ]
            report_with_loading(f"A step of {stage}", *(times := np.median(turns[1:], axis=0)))
            totals += times * record.steps
    report_with_loading("All of the run's steps", *totals)


if __name__ == "__main__":
    main()
