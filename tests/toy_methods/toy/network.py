from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import nn

from data_tools.dataset import Dataset
from data_tools.frames import Camera
from data_tools.voxels import GRID_SIDE
from f3dkit.devices import to_array
from f3dkit.models.weights import load_weights
from f3dkit.scene import Scene, SceneObjects
from f3dkit.training.tasks import Task

UPRIGHT_WXYZ = (0.0, 1.0, 0.0, 0.0)
ROOM_DEPTH_M = 4.0


@dataclass(frozen=True)
class BoxBatch:
    corner_rays: np.ndarray  # (N, 4)
    poses: np.ndarray  # (N, 6) the translation in metres, then the log of the size


def new_network(recipe):
    return nn.Sequential(nn.Linear(4, recipe.width), nn.ReLU(), nn.Linear(recipe.width, 6))


def corner_rays(boxes, camera):
    return (boxes - (camera.cx, camera.cy) * 2) / ((camera.fx, camera.fy) * 2)


def regression_task(training):
    torch.manual_seed(training.run.record.seed)
    network, dataset = new_network(training.run.record.recipe), Dataset(training.workspace)
    if training.init:
        load_weights(network, training.init.weights_path("regression"))
    splits = ([sample for sample in dataset.samples(split) if len(sample.objects)] for split in ("train", "val"))
    return Task(network, partial(measure, network), collate, *splits, bucket=lambda sample: sample.view.camera.width)


def collate(samples, rng):
    rays = [corner_rays(sample.objects.box_2d, sample.view.camera) for sample in samples]
    poses = [np.c_[sample.objects.translation_m, np.log(sample.objects.size_m)] for sample in samples]
    return BoxBatch(np.concatenate(rays), np.concatenate(poses))


def measure(network, batch):
    return {"loss": (network(batch.corner_rays).float() - batch.poses).abs().mean()}


class Toy:
    can_detect = False
    default_min_score = 0.5
    classes = ()

    def __init__(self, run, device):
        self.network, self.device = new_network(run.record.recipe), device
        load_weights(self.network, run.weights_path("regression"))
        self.network.to(device).requires_grad_(False)

    def study(self, pixels, camera, source):
        height, width, _ = pixels.shape
        return ToyStudy(self, camera or Camera.centred(width, height, width), source)

    def study_view(self, sample, proposals=None):
        return ToyStudy(self, sample.view.camera, "given")


@dataclass(frozen=True)
class ToyStudy:
    model: Toy
    camera: Camera
    source: str
    looks_like_a_room = True

    def given(self, boxes, categories):
        rays = torch.tensor(corner_rays(boxes, self.camera), dtype=torch.float32, device=self.model.device)
        translation_m, log_size = np.hsplit(to_array(self.model.network(rays)), 2)
        objects = SceneObjects(
            category=np.array([category or "object" for category in categories], str),
            score=np.ones(len(boxes)),
            box_2d=boxes,
            translation_m=translation_m,
            rotation_wxyz=np.tile(UPRIGHT_WXYZ, (len(boxes), 1)),
            size_m=np.exp(log_size),
            voxels=np.ones((len(boxes), GRID_SIDE, GRID_SIDE, GRID_SIDE), np.float16),
            voxel_extent_m=np.exp(log_size),
        )
        return Scene(self.camera, self.source, objects, np.full((3, 4), ROOM_DEPTH_M))

    def cues(self, boxes):
        return {}
