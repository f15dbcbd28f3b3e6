"""Under torchrun: the gradients of a few batches, each shared out among the processes."""

import sys
from dataclasses import replace
from pathlib import Path

import torch

from data_tools.dataset import Dataset
from data_tools.store.workspace import Workspace
from f3dkit import team
from f3dkit.methods.factored3d.tasks import Tasks
from f3dkit.recipes import with_overrides
from f3dkit.runs import Run, find_run
from f3dkit.training.batches import Batches
from f3dkit.training.learner import Learner

# Every box is taken and no image is flipped, so that chance can't tell a part from the whole.
NO_CHANCE = [
    "flips=false",
    "stage3.positives_per_image=999",
    "stage3.boxes_per_image=999",
    "stage3.decoded_per_batch=none",
]
SHAPES_KEPT = {"uneven": (2, 1, 1, 0), "one object": (1, 0, 0, 0), "none": (0, 0, 0, 0)}  # of each image


def gradients(root):
    run, dataset, device, found = find_run("factored3d", root), Dataset(Workspace(root)), torch.device("cpu"), {}
    recipe = with_overrides(run.record.recipe, NO_CHANCE)
    dataset.proposals = lambda sample: sample.objects.box_2d[:1] * 0.1  # one negative box
    task = Tasks(Run(run.folder, run.record.model_copy(update={"recipe": recipe})), dataset, device).build("3")
    task.network.eval()
    learner = Learner(task, recipe.stage3, "float32", device)
    samples = sorted(task.training, key=lambda sample: -len(sample.objects))
    for case, counts in SHAPES_KEPT.items():
        chosen = [_with_shapes(*pair) for pair in zip([samples[i] for i in (0, 1, -2, -1)], counts, strict=True)]
        batch = Batches(chosen, task.collate, 4, (0,), team.rank(), team.size())[0]
        learner.find_gradients(batch)
        found[case] = {name: p.grad for name, p in task.network.named_parameters() if p.grad is not None}
        task.network.zero_grad()
    return found


def _with_shapes(sample, count):
    objects = sample.objects
    model_ids = objects.model_id.copy()
    model_ids[count:] = ""
    return replace(sample, view=replace(sample.view, objects=replace(objects, model_id=model_ids)))


if __name__ == "__main__":
    from tests.team_gradients import gradients as importable

    team.lead(lambda: torch.save(team.together(importable, Path(sys.argv[1])), sys.argv[2]))
