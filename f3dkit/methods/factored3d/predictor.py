"""Running a trained Factored3D on one image."""

import numpy as np
import torch
from torchvision.ops import nms

from data_tools.cues import CUE_CHANNELS
from data_tools.dataset import Sample
from data_tools.errors import InputError
from data_tools.frames import Camera
from data_tools.proposals import edge_boxes
from data_tools.voxels import GRID_SIDE
from f3dkit.devices import autocast, to_array
from f3dkit.methods.factored3d.networks.dispnet import DispNet
from f3dkit.methods.factored3d.networks.framing import as_trained, box_inputs, network_camera
from f3dkit.methods.factored3d.networks.object_network import ObjectNetwork, coarse_image
from f3dkit.methods.factored3d.oracle import oracle_maps
from f3dkit.methods.factored3d.recipe import FactoredRecipe
from f3dkit.models.branches import cue_map
from f3dkit.models.weights import load_weights
from f3dkit.runs import Run
from f3dkit.scene import MAX_LAYOUT_DEPTH_M, OCCUPIED, IntrinsicsSource, Scene, SceneObjects

NMS_IOU = 0.3
_DECODED_AT_ONCE = 32


class Factored3D:
    default_min_score = 0.7
    classes: tuple[str, ...] = ()  # it names none

    def __init__(self, run: Run, device: torch.device) -> None:
        assert run.last_stage
        self.record, self.device = run.record, device
        recipe, bins = run.record.recipe_as(FactoredRecipe), len(run.record.rotation_bins_wxyz)
        self.can_detect = recipe.uses_proposals(run.record.stages) and not recipe.is_oracle  # it is shown the objects
        self.objects, self.layout = ObjectNetwork(recipe, bins, branches=recipe.branches_in(run.last_stage)), DispNet()
        for network, stage in ((self.objects, run.last_stage), (self.layout, "layout")):
            load_weights(network, run.weights_path(stage))
            network.to(device).eval()

    def study(self, pixels: np.ndarray, camera: Camera | None, source: IntrinsicsSource) -> _Study:
        if self.record.recipe_as(FactoredRecipe).is_oracle:
            raise InputError(f"{self.record.recipe.name} is an oracle: it needs true maps, which a photo lacks.")
        if camera is None:
            (height, width, _), trained = pixels.shape, self.record.camera
            camera = Camera.centred(width, height, trained.fx / trained.width * max(width, height))
        return _Study(self, pixels, camera, camera, source)

    def study_view(self, sample: Sample, proposals: np.ndarray | None = None) -> _Study:
        input_camera = network_camera(sample.view, self.record.camera)
        study = _Study(self, sample.pictures.image(), input_camera, sample.view.camera, "given")
        study.proposals, study.sample = proposals, sample
        return study


class _Study:
    looks_like_a_room = True  # it can't tell
    proposals: np.ndarray | None = None  # in the image that the network sees, if they are known
    sample: Sample | None = None  # the workspace's view, for an oracle

    @torch.inference_mode()
    def __init__(
        self, model: Factored3D, pixels: np.ndarray, input_camera: Camera, reported: Camera, source: IntrinsicsSource
    ) -> None:
        """The networks are given `input_camera`, and the scene has `reported`."""
        self._model, self._record = model, model.record
        self._input_camera, self._reported, self._source = input_camera, reported, source
        self._image = as_trained(pixels, input_camera, self._record.camera)
        coarse = self._tensor(coarse_image(self._image, self._record.recipe_as(FactoredRecipe).coarse_size)[None])
        with autocast(model.device, self._record.recipe.precision):
            self._maps = model.objects.feature_maps(self._tensor(self._image[None]), coarse)
            inverse_depth = model.layout(coarse)[0]
        self._layout_depth_m = 1 / inverse_depth.clamp(min=1 / MAX_LAYOUT_DEPTH_M).cpu().numpy()

    @torch.inference_mode()
    def given(self, boxes: np.ndarray, categories: list[str | None]) -> Scene:
        return self._scene(boxes, self._features(boxes)[0], np.ones(len(boxes)), categories)

    @torch.inference_mode()
    def find(self, min_score: float, keep_best: bool = False) -> Scene:
        (height, width, _), camera = self._image.shape, self._input_camera
        limit = self._record.settings.data.max_proposals
        proposals = edge_boxes(self._image, limit) if self.proposals is None else self.proposals
        boxes = (proposals * np.tile((camera.width / width, camera.height / height), 2)).round(2)
        features, _ = self._features(boxes)
        scores = to_array(self._model.objects.objectness_logits(features).sigmoid())
        rows = np.flatnonzero(scores >= (min(min_score, scores.max(initial=0)) if keep_best else min_score))
        kept = nms(torch.from_numpy(boxes[rows]).float(), torch.from_numpy(scores[rows]).float(), NMS_IOU)
        rows = rows[kept.numpy()]
        return self._scene(boxes[rows], features[self._tensor(rows)], scores[rows], [None] * len(rows))

    @torch.inference_mode()
    def cues(self, boxes: np.ndarray) -> dict[str, np.ndarray]:
        estimates = self._features(boxes)[1]
        return {name: cue_map(name, estimates[name]).cpu().numpy() for name in CUE_CHANNELS if name in estimates}

    def _features(self, boxes: np.ndarray) -> tuple[torch.Tensor, dict[str, torch.Tensor]]:
        regions, corners = box_inputs(boxes, self._input_camera, self._record.camera, self._image)
        regions = np.insert(regions, 0, 0, axis=1)  # the image's index
        inputs = self._tensor(regions.astype(np.float32)), self._tensor(corners.astype(np.float32))
        branches = self._record.recipe_as(FactoredRecipe).branches
        true_maps = oracle_maps(branches, self.sample, boxes) if self.sample else {}
        on_device = {name: self._tensor(maps) for name, maps in true_maps.items()}
        return self._model.objects.box_features(*self._maps, *inputs, on_device)

    def _scene(
        self, boxes: np.ndarray, features: torch.Tensor, scores: np.ndarray, categories: list[str | None]
    ) -> Scene:
        network = self._model.objects
        factors = network.factors(features)
        voxels = np.zeros((len(boxes), GRID_SIDE, GRID_SIDE, GRID_SIDE), np.float16)
        for start in range(0, len(boxes), _DECODED_AT_ONCE):
            part = slice(start, start + _DECODED_AT_ONCE)
            with autocast(self._model.device, self._record.recipe.precision):
                voxels[part] = network.decoder(factors.shape_code[part]).sigmoid().half().cpu().numpy()
        extent_m = np.exp(to_array(factors.log_scale))
        objects = SceneObjects(
            category=np.array([category or "object" for category in categories], str),
            score=scores,
            box_2d=boxes,
            translation_m=to_array(factors.translation_m),
            rotation_wxyz=np.array(self._record.rotation_bins_wxyz)[to_array(factors.rotation_logits).argmax(1)],
            size_m=extent_m if self._record.settings.voxel_fit == "tight" else extent_m * filled_share(voxels),
            voxels=voxels,
            voxel_extent_m=extent_m,
        )
        return Scene(self._reported, self._source, objects, self._layout_depth_m)

    def _tensor(self, array: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(array).to(self._model.device)


def filled_share(voxels: np.ndarray) -> np.ndarray:
    """(N, 3) how much of each axis a centred box needs to hold the filled cells; all of it for an empty grid."""
    filled = voxels > OCCUPIED
    layers = np.stack([filled.any((2, 3)), filled.any((1, 3)), filled.any((1, 2))], axis=1)
    reach = (np.abs(np.arange(GRID_SIDE) - (GRID_SIDE - 1) / 2) * 2 + 1) / GRID_SIDE
    return np.where(layers.any(-1), (layers * reach).max(-1), 1)
