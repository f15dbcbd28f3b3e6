"""The backbone's tokens for the training and validation views, kept in the workspace at one byte a number."""

from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import cv2
import numpy as np
import torch

from data_tools.seeding import Random
from data_tools.steps.render import ensure_views
from data_tools.store.files import new_shard
from data_tools.store.rows import read_group
from data_tools.store.views import Pictures, read_views, view_count
from data_tools.store.workspace import VIEWS, Job, Plan, Workspace
from data_tools.views import View
from f3dkit.methods.lift.network.backbone import CHANNELS, Backbone
from f3dkit.methods.lift.network.canvas import Window
from f3dkit.methods.lift.recipe import LiftRecipe
from f3dkit.methods.lift.training.snapshots import as_snapshot

VERSION = 1
_SAMPLES = 7  # along each side of a token, of the maps
_MIN_SHARE = 0.2  # of a token, for an object to own it


@dataclass(frozen=True, eq=False)
class Features:
    """One view's. The tokens are `codes` × `steps`."""

    codes: np.ndarray  # (H, W, CHANNELS) int8
    steps: np.ndarray  # (CHANNELS,)
    summary: np.ndarray  # (CHANNELS,)
    instance: np.ndarray  # (H, W) of the object that the token sees; 0 for none
    depth_m: np.ndarray  # (H, W) of that object, else at the token's centre; 0 if unknown
    layout_depth_m: np.ndarray  # (H, W)

    @classmethod
    def read(cls, shard: Path, row: int) -> Features:
        return cls(**read_group(shard, str(row)))


def ensure_features(workspace: Workspace, recipe: LiftRecipe, device: torch.device) -> None:
    ensure_views(workspace)
    with workspace.locked():
        shards = workspace.shards(*VIEWS)
        jobs = [Job(shard.name, partial(_write, shard, recipe, device), view_count(shard)) for shard in shards]
        settings = {name: getattr(recipe, name) for name in ("tokens", "pretrained", "snapshot_chance")}
        plan = Plan("features", settings | {"version": VERSION}, VIEWS, jobs, "views", lambda _: {})
        in_process = device.type != "cpu"  # a process for each core beats the backbone's own threads
        workspace.ensure(replace(plan, in_process=in_process, unit_bytes=recipe.tokens * (CHANNELS + 40)))


@cache
def _backbone(pretrained: bool, device: torch.device) -> Backbone:
    return Backbone(pretrained).on(device, "auto")


@torch.inference_mode()
def _write(view_shard: Path, recipe: LiftRecipe, device: torch.device, path: Path) -> None:
    with new_shard(path) as file:
        for row, view in enumerate(read_views(view_shard)):
            if view.split == "test":
                continue
            pictures, window = Pictures(view_shard, row), Window.of(view.camera, recipe.tokens)
            image, rng = pictures.image(), Random("snapshot", view.id)
            if view.split == "train" and not view.photographed and rng.chance(recipe.snapshot_chance):
                image = as_snapshot(image, rng)
            values, summary = _backbone(recipe.pretrained, device)(image, window)
            steps = values.abs().amax((0, 1)).clamp(min=1e-6) / 127
            codes, gains, whole = (
                tensor.cpu().numpy() for tensor in ((values / steps).round().to(torch.int8), steps, summary)
            )
            for name, array in vars(Features(codes, gains, whole, *token_maps(view, pictures, window.size))).items():
                file[f"{row}/{name}"] = array


def token_maps(view: View, pictures: Pictures, grid: tuple[int, int]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Instance, depth and layout depth. An object needs less than half a token, or thin ones would own none."""
    columns, rows = grid
    if not view.has_maps:
        unknown = np.zeros((rows, columns), np.float32)
        return unknown.astype(np.uint16), unknown, unknown

    def blocks(picture: np.ndarray) -> np.ndarray:
        fine = cv2.resize(picture, (columns * _SAMPLES, rows * _SAMPLES), interpolation=cv2.INTER_NEAREST_EXACT)
        return fine.reshape(rows, _SAMPLES, columns, _SAMPLES).swapaxes(1, 2).reshape(rows, columns, -1)

    instance, depth_m, centre = blocks(pictures.instance()), blocks(pictures.depth_m()), _SAMPLES**2 // 2
    candidates = np.r_[0, view.objects.instance[view.objects.instance > 0]]
    shares = (instance[..., None] == candidates).mean(2)
    shares[..., 0] = _MIN_SHARE
    owner = candidates[shares.argmax(-1)].astype(np.uint16)
    own = instance == owner[..., None]
    own_depth_m = (depth_m * own).sum(-1) / own.sum(-1).clip(min=1)
    depth_m = np.where(owner > 0, own_depth_m, depth_m[..., centre]).astype(np.float32)
    return owner, depth_m, blocks(pictures.layout_depth_m())[..., centre]
