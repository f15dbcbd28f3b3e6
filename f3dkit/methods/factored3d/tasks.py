"""What each of Factored3D's stages trains, on what, and toward what."""

from functools import cached_property, partial

import numpy as np
import torch

from data_tools.dataset import Dataset, Sample
from data_tools.frames import matrix_from_wxyz
from data_tools.settings import Split
from f3dkit.losses.voxels import mean_iou
from f3dkit.methods.factored3d.batches import ShapeCodes, collate_layouts, collate_objects, collate_shapes
from f3dkit.methods.factored3d.losses import binary_loss, layout_loss
from f3dkit.methods.factored3d.named_losses import stage_losses
from f3dkit.methods.factored3d.networks.dispnet import DispNet
from f3dkit.methods.factored3d.networks.object_network import ObjectNetwork
from f3dkit.methods.factored3d.networks.voxel_autoencoder import VoxelAutoencoder
from f3dkit.methods.factored3d.object_losses import ObjectLosses
from f3dkit.methods.factored3d.recipe import FactoredRecipe
from f3dkit.models.weights import load_weights
from f3dkit.runs import Run
from f3dkit.training.batches import Batch
from f3dkit.training.tasks import Figures, Task

_SPLITS: tuple[Split, Split] = ("train", "val")
_ENCODED_AT_ONCE = 16
_LAST_CODES: dict[object, ShapeCodes] = {}  # stages 1 and 2 need the same ones


class Tasks:
    """Builds each stage's task from the run's finished stages, or from those of `init`."""

    def __init__(self, run: Run, dataset: Dataset, device: torch.device, init: Run | None = None) -> None:
        self._run, self._dataset, self._device, self._init = run, dataset, device, init
        self._recipe = run.record.recipe_as(FactoredRecipe)

    def build(self, stage: str) -> Task:
        torch.manual_seed(self._run.record.seed)
        if stage == "autoencoder":
            return self._autoencoder()
        return self._layout() if stage == "layout" else self._objects(stage)

    def _autoencoder(self) -> Task:
        network = VoxelAutoencoder()
        classes = self._dataset.settings.classes
        models = [model for model in self._dataset.models if model.class_among(classes) in classes]
        tested = self._dataset.models_only_in("val", "test")  # a photo's own meshes are part of its labels
        models = [model for model in models if model.id not in tested]
        seen, unseen = ([model for model in models if model.held_out == held_out] for held_out in (False, True))
        return Task(network, partial(_measure_shapes, network), partial(collate_shapes, self._dataset), seen, unseen)

    def _layout(self) -> Task:
        network = DispNet()
        if self._init:
            load_weights(network, self._init.weights_path("layout"))
        training, validation = (
            [sample for sample in self._dataset.samples(split) if sample.view.has_maps] for split in _SPLITS
        )
        return Task(
            network, partial(_measure_layout, network), partial(collate_layouts, self._recipe), training, validation
        )

    def _objects(self, stage: str) -> Task:
        recipe, settings = self._recipe, self._recipe.object_stages[stage]
        bins = torch.tensor(matrix_from_wxyz(np.array(self._run.record.rotation_bins_wxyz))).float().to(self._device)
        network = ObjectNetwork(recipe, len(bins), recipe.pretrained and stage == "1", recipe.branches_in(stage))
        if self._init:
            load_weights(network, self._init.weights_path(str(self._init.last_stage)))
        elif stage == "1":
            network.decoder.load_state_dict(self._trained_autoencoder.decoder.state_dict())
        else:
            before = recipe.stages[recipe.stages.index(stage) - 1]
            load_weights(network, self._run.weights_path(before), may_lack=("branch",))
        if settings.trains == "estimators":
            network.train_estimators_alone()
        codes = self._codes() if settings.shape_target == "code" else {}
        collate = partial(collate_objects, self._dataset, self._run.record, settings, codes)
        splits = self._with_objects("train"), self._with_objects("val")
        return Task(network, ObjectLosses(network, settings, stage_losses(recipe, stage), bins), collate, *splits)

    def _with_objects(self, split: Split) -> list[Sample]:
        return [sample for sample in self._dataset.samples(split) if not sample.view.objects.ignore.all()]

    @cached_property
    def _trained_autoencoder(self) -> VoxelAutoencoder:
        network = VoxelAutoencoder()
        load_weights(network, self._run.weights_path("autoencoder"))
        return network.to(self._device).eval()

    def _codes(self) -> ShapeCodes:
        key = self._run.weights_path("autoencoder"), self._run.record.data["views"], self._device
        if key not in _LAST_CODES:
            _LAST_CODES.clear()
            _LAST_CODES[key] = self._encode_shapes()
        return _LAST_CODES[key]

    def _encode_shapes(self) -> ShapeCodes:
        samples = self._with_objects("train") + self._with_objects("val")
        model_ids = sorted({model_id for sample in samples for model_id in sample.objects.model_id.tolist()})
        shapes = [(model_id, mirrored) for model_id in model_ids for mirrored in (False, True)]
        codes = []
        with torch.no_grad():
            for start in range(0, len(shapes), _ENCODED_AT_ONCE):
                part = shapes[start : start + _ENCODED_AT_ONCE]
                grids = np.stack([self._dataset.shapes.grid(*shape) for shape in part])
                codes += list(self._trained_autoencoder.encoder(torch.from_numpy(grids).to(self._device)).cpu().numpy())
        return dict(zip(shapes, codes, strict=True))


def _measure_shapes(network: VoxelAutoencoder, batch: Batch) -> Figures:
    logits = network(batch["grids"])
    return {"loss": binary_loss(logits, batch["grids"]), "shape_iou": mean_iou(logits, batch["grids"])}


def _measure_layout(network: DispNet, batch: Batch) -> Figures:
    return {"loss": layout_loss(network(batch["coarse_images"]), batch["inverse_depth"])}
