"""Steps of training, beside the same networks in plain float32 PyTorch, and the share of time spent loading.

python -m tests.benchmarks.training WORKSPACE_WITH_A_TRAINED_FACTORED3D
"""

from functools import partial

import click
import torch

from data_tools.dataset import Dataset
from data_tools.store.workspace import Workspace
from f3dkit.devices import pick_device
from f3dkit.runs import find_run
from f3dkit.training.batches import Batches
from f3dkit.training.learner import Learner
from f3dkit.training.loop import load
from f3dkit.training.tasks import Tasks
from tests.benchmarks.timing import in_turns, report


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


def time_stage(tasks, recipe, stage, device, rounds):
    schedule, task = recipe.schedule(stage), tasks.build(stage)
    ours = partial(Learner(task, schedule, recipe.precision, device).step, learning_rate=1e-5)
    plain, loaded = plain_stepper(tasks.build(stage), device), []
    stream = load(Batches(task.training, task.collate, schedule.batch_size, ("timing",)), range(1000), device)
    steps = (lambda step=step: step(loaded[-1])["loss"].item() for step in (ours, plain))
    return in_turns([lambda: loaded.append(next(stream)), *steps], rounds)


def report_with_loading(work, load_s, ours_s, plain_s):
    report(f"{work}, {load_s / (load_s + ours_s):.1%} of it loading", load_s + ours_s, "Plain", load_s + plain_s)


@click.command()
@click.argument("root")
@click.option("--device", default="auto")
@click.option("--rounds", default=5)
def main(root, device, rounds):
    run, device = find_run("factored3d", root), pick_device(device)
    tasks, totals = Tasks(run, Dataset(Workspace(root)), device), torch.zeros(3)
    for stage, record in run.record.stages.items():
        times = time_stage(tasks, run.record.recipe, stage, device, rounds)
        report_with_loading(f"A step of {stage}", *times)
        totals += torch.tensor(times) * record.steps
    report_with_loading("All of the run's steps", *totals.tolist())


if __name__ == "__main__":
    main()
