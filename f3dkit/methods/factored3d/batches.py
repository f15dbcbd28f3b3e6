"""Factored3D's batches: shapes, layouts, and boxes with their objects."""

import cv2
import numpy as np

from data_tools.boxes import box_iou, mirror_boxes
from data_tools.cues import CUE_CHANNELS
from data_tools.dataset import Dataset, Sample
from data_tools.frames import matrix_from_wxyz, turned_sizes
from data_tools.houses import ModelInfo
from data_tools.rotation_bins import nearest_bin
from data_tools.seeding import Random
from data_tools.views import Objects
from f3dkit.methods.factored3d.networks.framing import as_trained, box_inputs, network_camera
from f3dkit.methods.factored3d.networks.object_network import coarse_image
from f3dkit.methods.factored3d.oracle import oracle_maps, true_cues
from f3dkit.methods.factored3d.recipe import FactoredRecipe, ObjectStage
from f3dkit.runs import RunRecord
from f3dkit.training.batches import Arrays, part_of

POSITIVE_IOU, NEGATIVE_IOU = 0.7, 0.3  # the least for a positive proposal, and the most for a negative one
EMPTY_DEPTH_M = 10_000  # of a rendered pixel whose ray hits nothing
_PADDING_GREY = 115  # ImageNet's mean

ShapeCodes = dict[tuple[str, bool], np.ndarray]  # by model id and mirroring


def collate_shapes(dataset: Dataset, models: list[ModelInfo], rng: Random) -> Arrays:
    """Either handedness, because houses hold mirrored objects whether or not images are flipped."""
    return {"grids": np.stack([dataset.shapes.grid(model.id, rng.chance(0.5)) for model in models])}


def collate_layouts(recipe: FactoredRecipe, samples: list[Sample], rng: Random) -> Arrays:
    height, width = recipe.coarse_size
    images, targets = [], []
    for sample in samples:
        depth_m = sample.pictures.layout_depth_m()
        depth_m = cv2.resize(depth_m, (width // 2, height // 2), interpolation=cv2.INTER_NEAREST_EXACT)
        direction = -1 if recipe.flips and rng.chance(0.5) else 1
        images.append(coarse_image(sample.pictures.image(), recipe.coarse_size)[:, ::direction])
        missing_depth_m = np.nan if sample.view.photographed else EMPTY_DEPTH_M
        targets.append(1 / np.where(depth_m > 0, depth_m, missing_depth_m)[:, ::direction])
    return {"coarse_images": np.stack(images), "inverse_depth": np.stack(targets)}


def collate_objects(
    dataset: Dataset, run: RunRecord, stage: ObjectStage, codes: ShapeCodes, samples: list[Sample], rng: Random
) -> Arrays:
    """Regions list the positives first, in random order; the targets have one row for each positive."""
    images, boxes_by_image, is_positive, targets = [], [], list[bool](), []
    cue_names, cues = [name for name in CUE_CHANNELS if stage.losses.get(name)], []
    recipe, oracles = run.recipe_as(FactoredRecipe), []
    for index, sample in enumerate(samples):
        camera, objects = network_camera(sample.view, run.camera), sample.view.objects
        image = as_trained(sample.pictures.image(), camera, run.camera)
        proposals = dataset.proposals(sample) if stage.boxes == "proposed" else np.zeros((0, 4))
        if flipped := recipe.flips and rng.chance(0.5):
            objects, proposals = objects.in_mirrored_image(camera.width), mirror_boxes(proposals, camera.width)
            image, camera = cv2.flip(image, 1), camera.mirrored()
        positive_boxes, owners, negative_boxes = choose_boxes(objects, proposals, stage, rng)
        images.append(image)
        boxes = np.r_[positive_boxes, negative_boxes]
        regions, corners = box_inputs(boxes, camera, run.camera, image)
        boxes_by_image.append(np.column_stack([np.full(len(boxes), index), regions, corners]))
        is_positive += [True] * len(positive_boxes) + [False] * len(negative_boxes)
        targets.append(objects[owners])
        if cue_names:
            cues.append(true_cues(sample, positive_boxes, objects.instance[owners], flipped))
        oracles.append(oracle_maps(recipe.branches, sample, boxes, flipped))

    order = rng.permutation(sum(map(len, targets)))
    truth = Objects.concatenate(targets)[order]
    box_order = np.r_[np.flatnonzero(is_positive)[order], np.flatnonzero(np.logical_not(is_positive))]
    boxes = np.concatenate(boxes_by_image)[box_order]
    turns, rotations = truth.facings()
    scales_m = turned_sizes(dataset.shapes.scales_m(truth)[:, None], turns)
    scales_m[~truth.has_shape & (run.settings.voxel_fit == "cube")] = np.nan  # a box alone doesn't give the cube
    shaped = np.flatnonzero(truth.has_shape & truth.front_known)
    arrays = (
        {
            "images": _padded(images),
            "coarse_images": np.stack([coarse_image(image, recipe.coarse_size) for image in images]),
            "regions": boxes[:, :5],  # the image's index, then the box in its pixels
            "corners": boxes[:, 5:],
            "rotation_bins": nearest_bin(rotations.reshape(-1, 4), np.array(run.rotation_bins_wxyz)).reshape(-1, 4),
            "translation_m": truth.translation_m,
            "scales_m": scales_m,
            "rotation": matrix_from_wxyz(truth.rotation_wxyz),
            "front_known": truth.front_known,
            "seed": np.array(rng.integers(2**31)),
        }
        | {f"cue_{name}": np.concatenate([own[name] for own in cues])[order] for name in cue_names}
        | {name: np.concatenate([own[name] for own in oracles])[box_order] for name in oracles[0]}
    )
    if stage.shape_target == "voxels":
        shaped = shaped[: part_of(stage.decoded_per_batch, len(samples), stage.batch_size)]
        return arrays | {"shaped": shaped, "grids": dataset.shapes.grids(truth[shaped])}
    return arrays | {"shaped": shaped, "codes": np.array([codes[shape] for shape in truth[shaped].shape_keys()])}


def _padded(images: list[np.ndarray]) -> np.ndarray:
    """With grey, at the right and the bottom."""
    batch = np.full((len(images), *np.max([image.shape for image in images], axis=0)), _PADDING_GREY, np.uint8)
    for slot, image in zip(batch, images, strict=True):
        slot[: image.shape[0], : image.shape[1]] = image
    return batch


def choose_boxes(
    objects: Objects, proposals: np.ndarray, stage: ObjectStage, rng: Random
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Positive boxes, the row in `objects` of each, and negative boxes. No negative covers an ignored object."""
    true_rows = rng.permutation(np.flatnonzero(~objects.ignore))
    if stage.boxes == "true":
        true_rows = true_rows[: stage.positives_per_image]
    proposals = rng.permutation(proposals)
    overlaps = box_iou(proposals, objects.box_2d)
    best, owners = overlaps.max(1), overlaps.argmax(1)
    matched = np.flatnonzero((best >= POSITIVE_IOU) & ~objects.ignore[owners])
    matched = matched[: max(stage.positives_per_image - len(true_rows), 0)]
    negatives = proposals[best < NEGATIVE_IOU][: max(stage.boxes_per_image - len(true_rows) - len(matched), 0)]
    return np.r_[objects.box_2d[true_rows], proposals[matched]], np.r_[true_rows, owners[matched]], negatives
