"""Factored3D's object network: a box in an image to a shape code, rotation bin, translation and scale."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torchvision.ops import roi_pool

from f3dkit.devices import constant
from f3dkit.methods.factored3d.networks.blocks import full_precision, fully_connected
from f3dkit.methods.factored3d.networks.resnet import ResNetTrunk
from f3dkit.methods.factored3d.networks.voxel_autoencoder import CODE_SIZE, VoxelDecoder
from f3dkit.methods.factored3d.recipe import ORACLE_BRANCHES, FactoredRecipe
from f3dkit.models.branches import build_branch

_FINE_STRIDE, _COARSE_STRIDE, _POOLED_SIDE = 16, 32, 4


@dataclass(frozen=True, eq=False)
class Factors:
    shape_code: Tensor  # (N, 20)
    rotation_logits: Tensor  # (N, bins)
    translation_m: Tensor  # (N, 3) in the camera frame
    log_scale: Tensor  # (N, 3) natural log of the voxel grid's extent in metres


def coarse_image(image: np.ndarray, coarse_size: tuple[int, int]) -> np.ndarray:
    """The whole image squashed to (height, width), for the coarse branch and the layout network."""
    return cv2.resize(image, coarse_size[::-1], interpolation=cv2.INTER_AREA)


class ObjectNetwork(nn.Module):
    def __init__(
        self, recipe: FactoredRecipe, rotation_bins: int, pretrained: bool = False, branches: Sequence[str] = ()
    ) -> None:
        super().__init__()
        coarse_cells = (recipe.coarse_size[0] // _COARSE_STRIDE) * (recipe.coarse_size[1] // _COARSE_STRIDE)
        self.fine_head = fully_connected(256 * _POOLED_SIDE**2, 300, 300)
        self.coarse_head = fully_connected(512 * coarse_cells, 300, 300)
        self.box_head = fully_connected(4, 50, 50, 50)
        self.joint = fully_connected(650, 300, 300)
        self.shape = fully_connected(300, CODE_SIZE)
        self.rotation = nn.Linear(300, rotation_bins)
        self.translation = nn.Linear(300, 3)
        self.scale = nn.Linear(300, 3)
        self.objectness = nn.Linear(300, 1)
        for layer in self.modules():
            if isinstance(layer, nn.Linear):
                nn.init.normal_(layer.weight, std=0.02)
                if layer.bias is not None:
                    nn.init.zeros_(layer.bias)
        self.fine_trunk = ResNetTrunk(3, recipe.frozen_blocks, pretrained)
        self.coarse_trunk = ResNetTrunk(4, recipe.frozen_blocks, pretrained)
        self.decoder = VoxelDecoder()
        built = [build_branch(name) for name in branches]
        self._branch_names, self._trains_all = branches, True
        self.branches: Any = nn.ModuleList(built)
        # As if each branch were concatenated with the rest. Its columns start at zero, so adding it changes nothing.
        self.branch_columns = nn.ParameterList(torch.zeros(300, branch.width) for branch in built)

    def train_estimators_alone(self) -> None:
        """The rest keeps its weights and its batch statistics."""
        self._trains_all = False
        self.requires_grad_(False)
        for branch in self.branches:
            branch.estimator.requires_grad_(True)

    def train(self, mode: bool = True) -> Self:
        super().train(mode and self._trains_all)
        for branch in self.branches:
            branch.estimator.train(mode)
        return self

    def forward(
        self, images: Tensor, coarse_images: Tensor, regions: Tensor, corners: Tensor, true_maps: Mapping[str, Tensor]
    ) -> tuple[Tensor, dict[str, Tensor]]:
        """(N, 300) features for N boxes, and each branch's estimates.

        Images are (B, H, W, 3) uint8. `regions` is (N, 5): the image's index, then the box in its pixels. `corners` is
        (N, 4): the box in the training camera, divided by that camera's height. Of `true_maps`, an oracle's branch
        reads the one under its name.
        """
        return self.box_features(*self.feature_maps(images, coarse_images), regions, corners, true_maps)

    def feature_maps(self, images: Tensor, coarse_images: Tensor) -> tuple[Tensor, Tensor]:
        return self.fine_trunk(images), self.coarse_trunk(coarse_images)

    def box_features(
        self, fine_map: Tensor, coarse_map: Tensor, regions: Tensor, corners: Tensor, true_maps: Mapping[str, Tensor]
    ) -> tuple[Tensor, dict[str, Tensor]]:
        with full_precision(fine_map):
            # roi_pool takes the last pixel inside the box, where our boxes give the edge after it.
            pooled = roi_pool(fine_map, regions - constant([0, 0, 0, 1, 1], regions), _POOLED_SIDE, 1 / _FINE_STRIDE)
            coarse = self.coarse_head(coarse_map.flatten(1)).index_select(0, regions[:, 0].long())
            first: Any = self.joint[0]
            x = first[0](torch.cat([self.fine_head(pooled.flatten(1)), coarse, self.box_head(corners)], dim=1))
            estimates = {}
            for name, branch, columns in zip(self._branch_names, self.branches, self.branch_columns, strict=True):
                estimates[name] = true_maps[name] if name in ORACLE_BRANCHES else branch.estimator(pooled)
                x = x + branch(estimates[name], corners) @ columns.T
            return self.joint[1](first[1:](x)), estimates

    def factors(self, features: Tensor) -> Factors:
        with full_precision(features):
            return Factors(*(head(features) for head in (self.shape, self.rotation, self.translation, self.scale)))

    def objectness_logits(self, features: Tensor) -> Tensor:
        with full_precision(features):
            return self.objectness(features)[:, 0]
