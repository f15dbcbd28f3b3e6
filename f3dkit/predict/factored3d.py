"""Running a trained Factored3D on one image."""

from dataclasses import dataclass

import cv2
import numpy as np
import torch
from torchvision.ops import nms

from data_tools.errors import InputError
from data_tools.frames import Camera
from data_tools.voxels import GRID_SIDE
from f3dkit.devices import autocast
from f3dkit.models.dispnet import DispNet
from f3dkit.models.object_network import ObjectNetwork, coarse_image
from f3dkit.models.weights import load_weights
from f3dkit.runs import Run
from f3dkit.scene import OCCUPIED, SceneObjects

NMS_IOU = 0.3
MAX_LAYOUT_DEPTH_M = 20
_ZOOM_RANGE = (0.4, 2.5)  # of the network's input, relative to the training images' long side
_DECODED_AT_ONCE = 32


@dataclass(frozen=True, eq=False)
class Candidates:
    """Boxes, with the network's view of each."""

    boxes: np.ndarray  # (N, 4) in the photo's pixels
    features: torch.Tensor  # (N, 300)
    objectness: np.ndarray  # (N,)

    def detections(self, among: np.ndarray, min_score: float) -> np.ndarray:
        """The rows of `among` that score enough and survive suppression, best first."""
        rows = among[self.objectness[among] >= min_score]
        boxes, scores = (torch.tensor(values[rows], dtype=torch.float32) for values in (self.boxes, self.objectness))
        return rows[nms(boxes, scores, NMS_IOU).numpy()]


class Factored3D:
    def __init__(self, run: Run, device: torch.device) -> None:
        if run.last_stage not in ("1", "2", "3"):
            raise InputError(f"The run {run.name} has no object network yet. Train it with `f3d train --stage 3`.")
        self.record, self.device = run.record, device
        self.can_detect = run.record.recipe.uses_proposals(run.record.stages)
        self._bins_wxyz = np.array(run.record.rotation_bins_wxyz)
        self._objects, self._layout = ObjectNetwork(run.record.recipe, len(self._bins_wxyz)), DispNet()
        for network, stage in ((self._objects, run.last_stage), (self._layout, "layout")):
            load_weights(network, run.weights_path(stage))
            network.to(device).eval()

    def as_trained(self, image: np.ndarray, camera: Camera) -> np.ndarray:
        """The image at the training focal length. The network takes no intrinsics, so this is how they count."""
        trained = self.record.camera
        size = np.array([camera.width * trained.fx / camera.fx, camera.height * trained.fy / camera.fy])
        zoom = size.max() / max(trained.width, trained.height)
        width, height = np.rint(size * np.clip(zoom, *_ZOOM_RANGE) / zoom).clip(min=32).astype(int).tolist()
        return cv2.resize(
            image, (width, height), interpolation=cv2.INTER_AREA if width < camera.width else cv2.INTER_LINEAR
        )

    @torch.inference_mode()
    def examine(self, image: np.ndarray, camera: Camera, boxes: np.ndarray) -> Candidates:
        """`image` comes from `as_trained`; `boxes` are in `camera`'s pixels."""
        trained, corners = self.record.camera, boxes.reshape(-1, 2, 2)
        in_image = (corners / (camera.width, camera.height)).clip(0, 1)
        rays = (in_image * (camera.width, camera.height) - (camera.cx, camera.cy)) / (camera.fx, camera.fy)
        in_training_camera = rays * (trained.fx, trained.fy) + (trained.cx, trained.cy)
        regions = np.insert((in_image * image.shape[1::-1]).reshape(-1, 4).round(3), 0, 0, axis=1)
        with autocast(self.device, self.record.recipe.precision):
            features = self._objects(
                self._tensor(image[None]),
                self._coarse(image),
                self._tensor(regions.astype(np.float32)),
                self._tensor((in_training_camera.reshape(-1, 4) / trained.height).astype(np.float32)),
            )
        return Candidates(boxes, features, _array(self._objects.objectness_logits(features).sigmoid()))

    @torch.inference_mode()
    def reconstruct(
        self, candidates: Candidates, rows: np.ndarray, categories: list[str] | None = None
    ) -> SceneObjects:
        """Boxes that come with `categories` were given, not found, so they score 1."""
        factors = self._objects.factors(candidates.features[self._tensor(rows)])
        voxels = np.zeros((len(rows), GRID_SIDE, GRID_SIDE, GRID_SIDE), np.float16)
        for start in range(0, len(rows), _DECODED_AT_ONCE):
            part = slice(start, start + _DECODED_AT_ONCE)
            voxels[part] = self._objects.decoder(factors.shape_code[part]).sigmoid().half().cpu().numpy()
        extent_m = np.exp(_array(factors.log_scale))
        return SceneObjects(
            category=np.array(categories or ["object"] * len(rows), str),
            score=np.ones(len(rows)) if categories else candidates.objectness[rows],
            box_2d=candidates.boxes[rows],
            translation_m=_array(factors.translation_m),
            rotation_wxyz=self._bins_wxyz[_array(factors.rotation_logits).argmax(1)],
            size_m=extent_m if self.record.settings.voxel_fit == "tight" else extent_m * filled_share(voxels),
            voxels=voxels,
            voxel_extent_m=extent_m,
        )

    @torch.inference_mode()
    def layout_depth_m(self, image: np.ndarray) -> np.ndarray:
        with autocast(self.device, self.record.recipe.precision):
            inverse_depth = self._layout(self._coarse(image))[0]
        return 1 / inverse_depth.clamp(min=1 / MAX_LAYOUT_DEPTH_M).cpu().numpy()

    def _coarse(self, image: np.ndarray) -> torch.Tensor:
        return self._tensor(coarse_image(image, self.record.recipe.coarse_size)[None])

    def _tensor(self, array: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(array).to(self.device)


def filled_share(voxels: np.ndarray) -> np.ndarray:
    """(N, 3) how much of each axis a centred box needs to hold the filled cells; all of it for an empty grid."""
    filled = voxels > OCCUPIED
    layers = np.stack([filled.any((2, 3)), filled.any((1, 3)), filled.any((1, 2))], axis=1)
    reach = (np.abs(np.arange(GRID_SIDE) - (GRID_SIDE - 1) / 2) * 2 + 1) / GRID_SIDE
    return np.where(layers.any(-1), (layers * reach).max(-1), 1)


def _array(tensor: torch.Tensor) -> np.ndarray:
    return tensor.cpu().numpy().astype(np.float64)
