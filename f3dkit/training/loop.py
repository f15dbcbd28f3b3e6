"""The training loop that every stage runs."""

import logging
import math
import time
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from joblib import cpu_count
from torch.utils.data import DataLoader
from tqdm import tqdm

from data_tools.errors import InputError
from data_tools.store.disk import claim_disk
from f3dkit import team
from f3dkit.devices import autocast, to_device
from f3dkit.recipes import Recipe, Schedule, stage_label
from f3dkit.training.batches import Batches, map_leaves
from f3dkit.training.checkpoints import checkpoint_bytes, restore_checkpoint, save_checkpoint
from f3dkit.training.curves import Curves
from f3dkit.training.learner import Learner
from f3dkit.training.tasks import Figures, Task

CHECKPOINT_SECONDS = 120
_LOG_STEPS = 10
_MIN_VALIDATION_STEPS = 100  # validation comes after each epoch, but no more often than this
_MIN_STEPS_FOR_WORKERS = 100  # fewer are done before loader processes would have started
_MAX_WORKERS = 8  # for each GPU
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    steps: int
    seconds: float
    validation: dict[str, float]


def learning_rate(schedule: Schedule, step: int, steps: int) -> float:
    warmup = min(1, (step + 1) / (schedule.warmup_steps + 1))
    cosine = (1 + math.cos(math.pi * step / steps)) / 2
    return schedule.learning_rate * warmup * (schedule.final_rate_share + (1 - schedule.final_rate_share) * cosine)


def fit(
    task: Task, recipe: Recipe, stage: str, seed: int, device: torch.device, checkpoint: Path, curves: Path
) -> Outcome:
    """Train `task.network` in place, from `checkpoint` if that exists. A team shares out each batch."""
    schedule, label = recipe.schedule(stage), stage_label(stage)
    epoch_steps = len(task.training) / schedule.batch_size
    steps = math.ceil(schedule.epochs * epoch_steps)
    steps = min(steps, recipe.max_steps or steps)
    validation_steps = max(math.ceil(epoch_steps), _MIN_VALIDATION_STEPS)

    network, learner = task.network.train(), Learner(task, schedule, recipe.precision, device)
    first_step, seconds = 0, 0.0
    if checkpoint.exists():
        first_step, seconds = restore_checkpoint(checkpoint, network, learner.optimizer)
    buckets = task.buckets(task.training)
    batches = Batches(
        task.training, task.collate, schedule.batch_size, (seed, stage), team.rank(), team.size(), buckets
    )
    learning = (
        (index + 1, learner.step(batch, learning_rate(schedule, index, steps)))
        for index, batch in enumerate(load(batches, range(first_step, steps), device), first_step)
    )
    if not team.is_leader():
        deque(learning, maxlen=0)  # take every step; the leader does the rest
        return Outcome(steps, 0, {})

    claim_disk(label, checkpoint_bytes(network), checkpoint.parent)
    if first_step:
        log.info("%s: resuming at step %d of %d", label, first_step, steps)
    saved_at = time.monotonic()
    started_at, validation = saved_at - seconds, {}
    recent: list[Figures] = []
    curves_writer = Curves(curves, first_step + 1)
    with tqdm(desc=label, total=steps, initial=first_step, unit=" steps", smoothing=0.05, mininterval=1) as progress:
        for step, figures in learning:
            recent.append(figures)
            progress.update()
            must_save = step < steps and time.monotonic() - saved_at > CHECKPOINT_SECONDS
            if step % _LOG_STEPS == 0 or step == steps or must_save:  # reading a figure waits for the GPU
                means, recent = _means(recent), []
                _require_finite(means.values(), label, step)
                progress.set_postfix(loss=f"{means['loss']:.4f}", refresh=False)
                curves_writer.add("train", means, step)
            if step % validation_steps == 0 or step == steps:
                validation = _validate(task, recipe, schedule, device, is_last=step == steps)
                _require_finite(validation.values(), label, step)
                curves_writer.add("validation", validation, step)
            if must_save or step == steps:  # a finite loss may still have had a gradient that wasn't
                _require_finite((tensor.sum().item() for tensor in network.state_dict().values()), label, step)
            if must_save:
                save_checkpoint(checkpoint, network, learner.optimizer, step, time.monotonic() - started_at)
                saved_at = time.monotonic()
    return Outcome(steps, time.monotonic() - started_at, validation)


def load(batches: Batches[Any], steps: range, device: torch.device) -> Iterator[Any]:
    """On a CPU, loader processes would only take cores from the network. Scalars stay there, to be read at no cost."""
    on_cuda = device.type == "cuda"
    is_long = on_cuda and len(steps) > _MIN_STEPS_FOR_WORKERS
    workers = min(_MAX_WORKERS, cpu_count() // torch.cuda.device_count()) if is_long else 0
    loader = DataLoader(batches, None, sampler=steps, num_workers=workers, collate_fn=_Pinnable, pin_memory=on_cuda)
    for loaded in loader:
        yield map_leaves(
            lambda tensor: to_device(tensor, device) if tensor.ndim else tensor, loaded.batch, torch.Tensor
        )


@dataclass(frozen=True)
class _Pinnable:
    """The loader can't see into a dataclass, but calls the `pin_memory` of whatever has one."""

    batch: Any

    def pin_memory(self) -> _Pinnable:
        return _Pinnable(map_leaves(torch.Tensor.pin_memory, self.batch, torch.Tensor))


@torch.no_grad()
def _validate(task: Task, recipe: Recipe, schedule: Schedule, device: torch.device, is_last: bool) -> dict[str, float]:
    """On the same batches every time."""
    buckets = task.buckets(task.validation)
    batches = Batches(task.validation, task.collate, schedule.batch_size, ("validation",), buckets=buckets)
    count = min(batches.steps_to_see_all, recipe.validation_batches, recipe.max_steps or recipe.validation_batches)
    task.network.eval()
    with autocast(device, recipe.precision):
        figures = [task.measure(batch) for batch in load(batches, range(count), device)]
        if is_last and task.finish:
            task.finish(load(batches, range(count), device))
    task.network.train()
    return _means(figures) if figures else {}


def _means(figures: list[Figures]) -> dict[str, float]:
    """A figure is absent from a batch that lacks its labels."""
    names = dict.fromkeys(name for row in figures for name in row)
    return {name: torch.stack([row[name] for row in figures if name in row]).mean().item() for name in names}


def _require_finite(values: Iterable[float], label: str, step: int) -> None:
    if not all(map(math.isfinite, values)):
        raise InputError(f"{label}: the loss or its gradient is not finite at step {step}. Try a lower learning_rate.")
