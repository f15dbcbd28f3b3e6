"""Several processes under torchrun. The first runs the command as if alone, and calls in the rest for heavy work."""

import os
from collections.abc import Callable
from datetime import timedelta
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor

from f3dkit.devices import to_device

_TIMEOUT = timedelta(days=7)  # the others wait while the leader preprocesses or validates


def size() -> int:
    return dist.get_world_size() if dist.is_initialized() else 1


def rank() -> int:
    return dist.get_rank() if dist.is_initialized() else 0


def is_leader() -> bool:
    return rank() == 0


def describe(device: torch.device) -> str:
    return f"{size()} processes, each on {device.type}" if size() > 1 else str(device)


def lead(main: Callable[[], object]) -> None:
    """Call this in every process that torchrun starts. Only the first runs `main`."""
    backend = "gloo"
    if torch.cuda.is_available() and torch.cuda.device_count() >= int(os.environ.get("LOCAL_WORLD_SIZE", 1)):
        torch.cuda.set_device(int(os.environ.get("LOCAL_RANK", 0)))
        backend = "cpu:gloo,cuda:nccl"
    dist.init_process_group(backend, timeout=_TIMEOUT)
    if is_leader():
        main()  # if this fails, torchrun ends the others
        _broadcast(None)
    else:
        while call := _next_call():
            _call_and_wait(*call)
    dist.destroy_process_group()


def together[T](function: Callable[..., T], *arguments: object) -> T:
    """Call it in every process, and return the leader's result once all have finished."""
    if size() == 1:
        return function(*arguments)
    return _call_and_wait(*_broadcast((function, arguments)))


def shares(like: Tensor, *counts: int) -> Tensor:
    """Weights for this process's means over so many rows, which make the team's average the mean over all rows.

    Every process must call it at once.
    """
    own = to_device(torch.tensor(counts, dtype=torch.float32), like.device)
    dist.all_reduce(total := own.clone())
    return own * size() / total.clamp(min=1)


def _next_call() -> Any:
    try:
        return _broadcast(None)
    except RuntimeError:
        raise SystemExit(1) from None  # the leader has gone, and has said why


def _broadcast(call: object) -> Any:
    dist.broadcast_object_list(box := [call])
    return box[0]


def _call_and_wait[T](function: Callable[..., T], arguments: tuple[object, ...]) -> T:
    result = function(*arguments)
    dist.all_reduce(torch.zeros(1))
    return result
