"""The share of lift's training that is spent loading. The first epoch also finds where each view's tokens lie.

python -m tests.benchmarks.lift_loading WORKSPACE_WITH_A_TRAINED_LIFT
"""

from functools import partial

import click

from data_tools.store.workspace import Workspace
from f3dkit.devices import pick_device
from f3dkit.methods.protocol import Training
from f3dkit.runs import find_run
from f3dkit.training.batches import Batches
from f3dkit.training.learner import Learner
from f3dkit.training.loop import load
from tests.benchmarks.training import time_steps


@click.command()
@click.argument("root")
@click.option("--device", default="auto")
def main(root, device):
    workspace, run, device = Workspace(root), find_run("lift", root), pick_device(device)
    task, schedule = run.method.task(Training(workspace, run, None, device), "heads"), run.record.recipe.heads
    step = partial(Learner(task, schedule, run.record.recipe.precision, device).step, learning_rate=1e-5)
    steps = len(task.training) // schedule.batch_size
    batches = Batches(
        task.training, task.collate, schedule.batch_size, ("timing",), buckets=task.buckets(task.training)
    )
    stream = load(batches, range(2 * steps), device)
    first, later = (time_steps(stream, step, steps) for _ in range(2))
    whole = (first + (schedule.epochs - 1) * later) / schedule.epochs
    for name, times in {"The first epoch": first, "A later one": later, "The whole run": whole}.items():
        print(f"{name}: {times.sum():.2f} s a step, {times[0] / times.sum():.1%} of it loading")


if __name__ == "__main__":
    main()
