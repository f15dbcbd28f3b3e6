"""The report's pictures of data and of predictions."""

import numpy as np
from matplotlib import colormaps
from PIL import Image, ImageDraw

from data_tools.dataset import Dataset, Sample, spread
from data_tools.frames import Camera, axis_rotation, transform
from data_tools.seeding import Random
from f3dkit.evaluation.comparison import comparison
from f3dkit.evaluation.maps import true_cues
from f3dkit.evaluation.report import Evaluation
from f3dkit.evaluation.scene_iou import is_confident
from f3dkit.export.drawing import shaded, sheet
from f3dkit.export.surfaces import grid_mesh
from f3dkit.methods.factored3d.batches import choose_boxes
from f3dkit.methods.factored3d.recipe import ObjectStage

_TILE = 112
_CUE_OBJECTS = 10


def mean_shapes(dataset: Dataset) -> Image.Image:
    baselines, tiles = dataset.baselines, []
    turn = np.diag([1, -1, -1]) @ axis_rotation("x", 0.4) @ axis_rotation("y", -0.6)
    for grid, scale_m in zip(baselines.mean_shape, baselines.median_scale_m, strict=True):
        mesh = grid_mesh(grid, scale_m / np.linalg.norm(scale_m)).moved(transform(turn, np.array([0, 0, 3])))
        tiles.append(shaded([mesh], np.zeros(3), Camera.centred(208, 208, 600).rays()))
    return sheet([tiles], baselines.category.tolist())


def proposals(dataset: Dataset) -> Image.Image:
    stage, rows = ObjectStage(epochs=1, boxes="proposed", positives_per_image=10, boxes_per_image=30), []
    for sample in spread([sample for sample in dataset.samples("train") if len(sample.objects)], 4):
        positive, _, negative = choose_boxes(sample.view.objects, dataset.proposals(sample), stage, Random("report"))
        rows.append([_with_boxes(sample, boxes, colour) for boxes, colour in ((positive, "lime"), (negative, "red"))])
    return sheet(list(zip(*rows, strict=True)), row_labels=["Positive", "Negative"])


def cue_maps(evaluation: Evaluation) -> Image.Image | None:
    """From the run that has the most cues. Each is shown on the instance's pixels, which are those it learns."""
    samples = [own for own in evaluation.dataset.samples("test") if len(own.objects) and own.view.has_maps]
    with_cues = [own for own in evaluation.predictions.values() if own.cues]
    if not with_cues or not samples:
        return None
    predictions, columns = max(with_cues, key=lambda own: len(own.read_cues(samples[0]))), []
    for sample in spread(samples, _CUE_OBJECTS):
        row, truth = int(np.diff(sample.objects.box_2d.reshape(-1, 2, 2), axis=1).prod(2).argmax()), true_cues(sample)
        crop = Image.fromarray(sample.pictures.image()).crop(tuple(sample.objects.box_2d[row]))
        tiles = {"Box": crop.resize((_TILE, _TILE))}
        for cue, maps in predictions.read_cues(sample).items():
            for label, own in ((f"True {cue}", truth[cue][row]), (predictions.name, maps[row])):
                rgb = 0.5 - own.transpose(1, 2, 0) / 2 if cue == "normal" else colormaps["viridis"](own[0])[..., :3]
                rgb = np.where(np.isnan(truth[cue][row, 0, ..., None]), 1, rgb)
                tile = Image.fromarray((255 * rgb).astype(np.uint8)).resize((_TILE, _TILE), Image.Resampling.NEAREST)
                tiles[label if label.startswith("True") else f"{cue.title()} from {label}"] = tile
        columns.append(tiles)
    return sheet([[tiles[label] for tiles in columns] for label in columns[0]], row_labels=list(columns[0]))


def scenes(evaluation: Evaluation) -> dict[str, Image.Image]:
    """The views where the first run's scene IoU is best, median and worst, beside those of a few other runs."""
    first = next(iter(evaluation.draws))
    ious = evaluation.scores[first].scene_ious or {}
    rows = dict.fromkeys(row for row in (first, "pose-emd", "cue-all", "lift") if row in evaluation.predictions)
    ranked, pictures = sorted(ious, key=ious.__getitem__), {}
    for label, place in (("Best", -1), ("Median", len(ranked) // 2), ("Worst", 0)) if ranked else ():
        sample = ranked[place]
        found = {row: evaluation.predictions[row].read_found(sample) for row in rows}
        found = {row: own.with_objects(is_confident(own.objects)) for row, own in found.items()}
        title = f"{label} scene for {first}: IoU {ious[sample]:.2f}"
        pictures[title] = comparison(sample.pictures.image(), found, (evaluation.dataset, sample))
    return pictures


def _with_boxes(sample: Sample, boxes: np.ndarray, colour: str) -> Image.Image:
    image = Image.fromarray(sample.pictures.image())
    zoom = 300 / image.width
    image = image.resize((300, round(image.height * zoom)))
    for box in boxes * zoom:
        ImageDraw.Draw(image).rectangle(box.tolist(), outline=colour)
    return image
