"""lift's first stage, which trains the heads."""

from collections.abc import Iterable
from functools import partial

import torch

from data_tools.settings import Split
from f3dkit.methods.lift.network.heads import LiftHeads
from f3dkit.methods.lift.recipe import LiftRecipe
from f3dkit.methods.lift.training.batch import LiftBatch
from f3dkit.methods.lift.training.batches import Collator, Example, examples_of
from f3dkit.methods.lift.training.calibration import calibrate_intervals, calibrate_room_check
from f3dkit.methods.lift.training.inheritance import hasten, inherit, undo_hastening
from f3dkit.methods.lift.training.objective import measure
from f3dkit.methods.protocol import Training
from f3dkit.models.weights import load_weights
from f3dkit.training.tasks import Task


def heads_task(training: Training) -> Task[Example]:
    record, init = training.run.record, training.init
    recipe, classes = record.recipe_as(LiftRecipe), record.settings.classes
    torch.manual_seed(record.seed)
    heads, parent = LiftHeads(recipe, len(classes)), None
    if init:
        parent_classes = init.record.settings.classes
        hasten(heads, inherit(heads, init.weights_path("heads"), adds_classes=classes != parent_classes))
        if not set(parent_classes) <= set(training.workspace.settings.classes):
            parent = LiftHeads(recipe, len(parent_classes))
            load_weights(parent, init.weights_path("heads"))
            parent.to(training.device).eval()
    collator = Collator.of(training.workspace, recipe, classes, recipe.heads.batch_size)

    def examples(split: Split) -> list[Example]:
        photos = collator.dataset.class_mapped(split) if recipe.whole_room else []
        return examples_of([*collator.dataset.samples(split), *photos], recipe)

    splits = examples("train"), examples("val")

    def finish(validation: Iterable[LiftBatch]) -> None:
        """A parent's calibration on real photos is not given up for one on generated rooms."""
        undo_hastening(heads)
        has_photos = any(example.sample.view.photographed for example in splits[1])
        was_set_on_photos = heads.room_check is not None and heads.room_check.least_likeness > 0
        if has_photos or not was_set_on_photos:
            calibrate_intervals(heads, validation)
        if heads.room_check and recipe.pretrained and not init:
            calibrate_room_check(heads.room_check, collator, *splits)

    return Task(heads, partial(measure, heads, parent), collator, *splits, finish=finish, bucket=Example.bucket)
