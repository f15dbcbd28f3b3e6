"""One step of learning, alone or with a team of processes."""

from functools import partial

import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from f3dkit import team
from f3dkit.devices import autocast, keep_freed_memory, uses_bfloat16
from f3dkit.recipes import Schedule
from f3dkit.training.muon import Muon
from f3dkit.training.tasks import Figures, Task


class Learner:
    def __init__(self, task: Task, schedule: Schedule, precision: str, device: torch.device) -> None:
        if device.type == "cpu":
            keep_freed_memory()
        self._max_norm, self._autocast = schedule.max_gradient_norm, partial(autocast, device, precision)
        self._trainable = [parameter for parameter in task.network.to(device).parameters() if parameter.requires_grad]
        muon = partial(Muon, dtype=torch.bfloat16 if uses_bfloat16(device, precision) else torch.float32)
        kind = muon if schedule.optimizer == "muon" else partial(torch.optim.AdamW, fused=True)
        self.optimizer = kind(self._trainable, weight_decay=schedule.weight_decay)
        self._measured: nn.Module = _Measured(task)
        if team.size() > 1:  # a part that lacks some labels leaves some heads unused
            self._measured = DistributedDataParallel(self._measured, find_unused_parameters=True)

    def find_gradients(self, batch: object) -> Figures:
        with self._autocast():
            loss, figures = self._measured(batch)
        loss.backward()
        return figures

    def step(self, batch: object, learning_rate: float) -> Figures:
        figures = self.find_gradients(batch)
        if self._max_norm:
            nn.utils.clip_grad_norm_(self._trainable, self._max_norm)
        self.optimizer.param_groups[0]["lr"] = learning_rate
        self.optimizer.step()
        self.optimizer.zero_grad()
        return figures


class _Measured(nn.Module):
    """DDP needs one forward pass that holds all the work, and returns nothing else that has a gradient."""

    def __init__(self, task: Task) -> None:
        super().__init__()
        self.network, self._measure = task.network, task.measure

    def forward(self, batch: object) -> tuple[Tensor, Figures]:
        figures = self._measure(batch)
        return figures["loss"], {name: value.detach() for name, value in figures.items()}
