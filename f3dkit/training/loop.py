"""The training loop that every stage runs."""

import logging
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch
from joblib import cpu_count
from torch.utils.data import DataLoader
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from data_tools.errors import InputError
from f3dkit.devices import autocast
from f3dkit.recipes import Recipe, Schedule, stage_label
from f3dkit.training.batches import Batch, Batches
from f3dkit.training.checkpoints import restore_checkpoint, save_checkpoint
from f3dkit.training.muon import Muon
from f3dkit.training.tasks import Figures, Task

CHECKPOINT_SECONDS = 120
_LOG_STEPS = 10
_MIN_VALIDATION_STEPS = 100  # validation comes after each epoch, but no more often than this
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
    """Train `task.network` in place, from `checkpoint` if that exists."""
    schedule, label = recipe.schedule(stage), stage_label(stage)
    epoch_steps = len(task.training) / schedule.batch_size
    steps = math.ceil(schedule.epochs * epoch_steps)
    steps = min(steps, recipe.max_steps or steps)
    validation_steps = max(math.ceil(epoch_steps), _MIN_VALIDATION_STEPS)

    network = task.network.to(device).train()
    trainable = [parameter for parameter in network.parameters() if parameter.requires_grad]
    kind = Muon if schedule.optimizer == "muon" else partial(torch.optim.AdamW, fused=True)
    optimizer = kind(trainable, weight_decay=schedule.weight_decay)
    first_step, seconds = restore_checkpoint(checkpoint, network, optimizer) if checkpoint.exists() else (0, 0.0)
    if first_step:
        log.info("%s: resuming at step %d of %d", label, first_step, steps)

    batches = Batches(task.training, task.collate, schedule.batch_size, (seed, stage))
    saved_at = time.monotonic()
    started_at, validation = saved_at - seconds, {}
    recent: list[Figures] = []
    with (
        SummaryWriter(str(curves), purge_step=first_step + 1) as writer,
        tqdm(desc=label, total=steps, initial=first_step, unit=" steps", smoothing=0.05, mininterval=1) as progress,
    ):
        for step, batch in enumerate(_load(batches, range(first_step, steps), device), first_step + 1):
            optimizer.param_groups[0]["lr"] = learning_rate(schedule, step - 1, steps)
            with autocast(device, recipe.precision):
                figures = task.measure(batch)
            figures["loss"].backward()
            if schedule.max_gradient_norm:
                torch.nn.utils.clip_grad_norm_(trainable, schedule.max_gradient_norm)
            optimizer.step()
            optimizer.zero_grad()
            recent.append({name: value.detach() for name, value in figures.items()})
            progress.update()

            must_save = step < steps and time.monotonic() - saved_at > CHECKPOINT_SECONDS
            if step % _LOG_STEPS == 0 or step == steps or must_save:  # reading a figure waits for the GPU
                means, recent = _means(recent), []
                _require_finite(means, label, step)
                progress.set_postfix(loss=f"{means['loss']:.4f}", refresh=False)
                _write(writer, "train", means, step)
            if step % validation_steps == 0 or step == steps:
                validation = _validate(task, recipe, schedule, device, is_last=step == steps)
                _require_finite(validation, label, step)
                _write(writer, "validation", validation, step)
            if must_save:
                save_checkpoint(checkpoint, network, optimizer, step, time.monotonic() - started_at)
                saved_at = time.monotonic()
    return Outcome(steps, time.monotonic() - started_at, validation)


def _load(batches: Batches, steps: range, device: torch.device) -> Iterator[Batch]:
    """On a CPU, loader processes would only take cores from the network."""
    on_cuda = device.type == "cuda"
    workers = min(8, cpu_count() - 1) if on_cuda and len(steps) > _MIN_VALIDATION_STEPS else 0
    for batch in DataLoader(batches, batch_size=None, sampler=steps, num_workers=workers, pin_memory=on_cuda):
        yield {name: tensor.to(device, non_blocking=on_cuda) for name, tensor in batch.items()}


@torch.no_grad()
def _validate(task: Task, recipe: Recipe, schedule: Schedule, device: torch.device, is_last: bool) -> dict[str, float]:
    """On the same batches every time."""
    count = min(
        recipe.validation_batches, math.ceil(len(task.validation) / schedule.batch_size), recipe.max_steps or 10**9
    )
    batches = Batches(task.validation, task.collate, schedule.batch_size, ("validation",))
    task.network.eval()
    with autocast(device, recipe.precision):
        figures = [task.measure(batch) for batch in _load(batches, range(count), device)]
        if is_last and task.finish:
            task.finish(_load(batches, range(count), device))
    task.network.train()
    return _means(figures) if figures else {}


def _means(figures: list[Figures]) -> dict[str, float]:
    """A figure is absent from a batch that lacks its labels."""
    names = dict.fromkeys(name for row in figures for name in row)
    return {name: torch.stack([row[name] for row in figures if name in row]).mean().item() for name in names}


def _require_finite(means: dict[str, float], label: str, step: int) -> None:
    if not all(map(math.isfinite, means.values())):
        raise InputError(f"{label}: the loss is not finite at step {step}. Try a lower learning_rate.")


def _write(writer: SummaryWriter, split: str, means: dict[str, float], step: int) -> None:
    for name, value in means.items():
        writer.add_scalar(f"{name}/{split}", value, step)
    writer.flush()
