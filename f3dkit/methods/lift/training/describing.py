"""lift's last stage: the describer learns kinds and attributes from the built-in furniture in generated rooms."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from data_tools.dataset import Dataset, Sample
from data_tools.frames import matrix_from_wxyz
from data_tools.seeding import Random
from data_tools.settings import Split
from data_tools.synth.choices import Attribute
from data_tools.synth.designs import Design, kind_named, kinds_of, true_design
from data_tools.views import Objects
from f3dkit.methods.lift.network.backbone import RELEASES
from f3dkit.methods.lift.network.describer import KIND, Answer, Describer, Subjects, possible_answers
from f3dkit.methods.lift.network.geometry import MIN_SIDE_M
from f3dkit.methods.lift.recipe import LiftRecipe
from f3dkit.methods.lift.training.batch import Inputs
from f3dkit.methods.lift.training.batches import Collator, Example, examples_of
from f3dkit.methods.lift.training.masked import weighted_mean
from f3dkit.methods.lift.training.objective import tokens_of
from f3dkit.methods.protocol import Training
from f3dkit.training.tasks import Figures, Task

# The describer is given boxes that are about as wrong as the heads' on real photos.
_BOX_JITTER, _LOG_SIZE_JITTER, _HEADING_JITTER = 0.04, 0.16, 0.15
_WRONG_FRONT_CHANCE = 0.08
_CHANNEL_DROPOUT = 0.25
_SMOOTHING = 0.05


@dataclass(frozen=True, eq=False)
class DescribingBatch[T = Tensor]:
    inputs: Inputs[T]
    subjects: Subjects[T]
    # Q questions: each subject's kind, and its attributes.
    subject: T  # (Q,)
    is_kind: T  # (Q,)
    is_option: T  # (Q, answers)
    answer: T  # (Q,)


def describing_task(training: Training) -> Task[Example]:
    record = training.run.record
    recipe, classes = record.recipe_as(LiftRecipe), record.settings.classes
    torch.manual_seed(record.seed)
    describer = Describer(RELEASES[recipe.backbone].channels, possible_answers(classes))
    collator = Collator.of(training.workspace, recipe, classes, recipe.schedule("kinds").batch_size)
    examples = (examples_of(with_designs(collator.dataset, split), recipe) for split in ("train", "val"))
    collate = partial(_collate, collator, describer.categories, describer.columns)
    return Task(describer, partial(_measure, describer), collate, next(examples), next(examples))


def with_designs(dataset: Dataset, split: Split) -> list[Sample]:
    return [sample for sample in dataset.samples(split) if any(_designs(sample))]


def sight_headings(objects: Objects) -> np.ndarray:
    x, _, z = np.einsum("nji,nj->in", matrix_from_wxyz(objects.rotation_wxyz), objects.translation_m)
    return np.arctan2(x, z)


def _designs(sample: Sample) -> list[Design | None]:
    objects = sample.objects
    return [true_design(name, *key) for name, key in zip(objects.category, objects.shape_keys(), strict=True)]


def _collate(
    collator: Collator, categories: tuple[str, ...], columns: dict[Answer, int], examples: list[Example], rng: Random
) -> DescribingBatch[np.ndarray]:
    """Grids are padded to one size, since nothing here depends on where the image ends."""
    features = [collator.features(example) for example in examples]
    codes = np.zeros((len(examples), *np.max([own.codes.shape for own in features], axis=0)), np.int8)
    rows: list[tuple[object, ...]] = []
    questions = []
    for image, (example, own) in enumerate(zip(examples, features, strict=True)):
        (height, width, _), objects, camera = own.codes.shape, example.sample.objects, example.sample.view.camera
        codes[image, :height, :width] = own.codes
        boxes = objects.box_2d * ([width / camera.width, height / camera.height] * 2)
        sights = sight_headings(objects)
        for row, design in enumerate(_designs(example.sample)):
            if design:
                questions += [(len(rows), *question) for question in _questions(design, columns)]
                rows.append((image, boxes[row], categories.index(design.category), objects.size_m[row], sights[row]))
    images, boxes, category, size_m, sights = map(np.array, zip(*rows, strict=True))
    subjects = Subjects(images, boxes, category, size_m.clip(min=MIN_SIDE_M), sights)
    steps, summary = np.stack([own.steps for own in features]), np.stack([own.summary for own in features])
    if examples[0].sample.view.split == "train":
        steps = steps * (rng.random(steps.shape) >= _CHANNEL_DROPOUT) / (1 - _CHANNEL_DROPOUT)
        subjects = _jittered(subjects, rng)
    inputs = Inputs(codes, steps, summary, np.zeros((len(examples), 0)))
    return DescribingBatch(inputs, subjects, *map(np.array, zip(*questions, strict=True)))


def _questions(design: Design, columns: dict[Answer, int]) -> list[tuple[bool, np.ndarray, int]]:
    options: dict[str, tuple[Attribute, ...]] = {KIND: tuple(kind.name for kind in kinds_of(design.category))}
    options |= kind_named(design.category, design.kind).options
    questions = []
    for name, answer in {KIND: design.kind, **design.attributes}.items():
        is_option = np.zeros(len(columns), bool)
        is_option[[columns[design.category, name, value] for value in options[name]]] = True
        questions.append((name == KIND, is_option, columns[design.category, name, answer]))
    return questions


def _jittered(subjects: Subjects[np.ndarray], rng: Random) -> Subjects[np.ndarray]:
    count, sides = len(subjects.image), np.tile(subjects.box_2d[:, 2:] - subjects.box_2d[:, :2], 2)
    turns = rng.integers(1, 4, count) * (rng.random(count) < _WRONG_FRONT_CHANCE)
    size_m = np.where(turns[:, None] % 2, subjects.size_m[:, ::-1], subjects.size_m)
    return Subjects(
        subjects.image,
        subjects.box_2d + sides * rng.normal(0, _BOX_JITTER, (count, 4)),
        subjects.category,
        size_m * np.exp(rng.normal(0, _LOG_SIZE_JITTER, (count, 3))),
        subjects.sight_heading + turns * np.pi / 2 + rng.normal(0, _HEADING_JITTER, count),
    )


def _measure(describer: Describer, batch: DescribingBatch) -> Figures:
    logits = describer(tokens_of(batch.inputs), batch.subjects).index_select(0, batch.subject)
    log_chances = logits.masked_fill(~batch.is_option, -1e4).log_softmax(1)
    of_options = -(log_chances * batch.is_option).sum(1) / batch.is_option.sum(1)
    losses = torch.lerp(F.nll_loss(log_chances, batch.answer, reduction="none"), of_options, _SMOOTHING)
    is_right = (log_chances.argmax(1) == batch.answer).float()
    return {
        "loss": weighted_mean(losses, batch.is_kind) + weighted_mean(losses, ~batch.is_kind),
        "right_kind": weighted_mean(is_right, batch.is_kind),
        "right_attribute": weighted_mean(is_right, ~batch.is_kind),
    }
