"""The backbone's tokens for the training and validation views, kept in the workspace at one byte a number."""

from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
import torch

from data_tools.seeding import Random
from data_tools.store.files import new_shard
from data_tools.store.rows import read_group
from data_tools.store.views import Pictures, read_views
from data_tools.store.workspace import VIEWS, Job, Plan, Workspace
from f3dkit.devices import keep_freed_memory
from f3dkit.methods.lift.network.backbone import RELEASES, Backbone
from f3dkit.methods.lift.recipe import LiftRecipe
from f3dkit.methods.lift.training.crops import crops_of, group_name
from f3dkit.methods.lift.training.snapshots import as_snapshot

VERSION = 1
_SETTINGS = ("tokens", "pretrained", "snapshot_chance", "backbone", "whole_room", "photo_crops")
_GPU_BYTES_PER_WORKER = 1.3e9
_GPU_MEMORY_SHARE = 0.25  # idle workers hold theirs for a while after training has begun


@dataclass(frozen=True, eq=False)
class Features:
    """Of one crop of a view. The tokens are `codes` × `steps`."""

    codes: np.ndarray  # (H, W, channels) int8
    steps: np.ndarray  # (channels,)
    summary: np.ndarray  # (channels,) the class tokens

    @classmethod
    def read(cls, shard: Path, group: str) -> Features:
        arrays = read_group(shard, group)
        return cls(arrays["codes"], arrays["steps"], arrays["summary"])


def ensure_features(workspace: Workspace, recipe: LiftRecipe, device: torch.device) -> None:
    """The views must be up to date."""
    with workspace.locked():
        jobs = [
            Job(shard.name, partial(_write, shard, recipe, device), _crop_count(shard, recipe))
            for shard in workspace.shards(*VIEWS)
        ]
        settings = {name: getattr(recipe, name) for name in _SETTINGS} | {"version": VERSION}
        plan = Plan(
            "features",
            settings,
            VIEWS,
            jobs,
            "views",
            lambda _: {},
            gpu_workers=_gpu_workers(device),
            unit_bytes=(recipe.tokens + 8) * RELEASES[recipe.backbone].channels,
        )
        workspace.ensure(plan)


def _gpu_workers(device: torch.device) -> int:
    """One process can't prepare images as fast as a GPU reads them."""
    if device.type == "cuda":
        return max(1, int(_GPU_MEMORY_SHARE * torch.cuda.mem_get_info(device)[0] / _GPU_BYTES_PER_WORKER))
    return int(device.type != "cpu")


def _crop_count(view_shard: Path, recipe: LiftRecipe) -> int:
    return sum(len(crops_of(view, recipe)) for view in read_views(view_shard) if view.split != "test")


@cache
def _backbone(size: str, pretrained: bool, device: torch.device) -> Backbone:
    keep_freed_memory()
    return Backbone(size, pretrained).on(device, "auto")


@torch.inference_mode()
def _write(view_shard: Path, recipe: LiftRecipe, device: torch.device, path: Path) -> None:
    backbone = _backbone(recipe.backbone, recipe.pretrained, device)
    with new_shard(path) as file:
        for row, view in enumerate(read_views(view_shard)):
            if view.split == "test":
                continue
            whole, rng = Pictures(view_shard, row).image(), Random("snapshot", view.id)
            for crop in crops_of(view, recipe):
                image, may_change = crop.of_picture(whole), crop.number or not view.photographed
                if view.split == "train" and may_change and rng.chance(recipe.snapshot_chance):
                    image = as_snapshot(image, rng)
                tokens, summary = backbone(image, crop.window)
                steps = tokens.abs().amax((0, 1)).clamp(min=1e-6) / 127
                arrays = {"codes": (tokens / steps).round().to(torch.int8), "steps": steps, "summary": summary}
                for name, values in arrays.items():
                    file[f"{group_name(row, crop)}/{name}"] = values.cpu().numpy()
