"""The mistakes that datasets and their readers usually make."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np

from data_tools.boxes import box_iou
from data_tools.cuboids import projected_bounds
from data_tools.dataset import Dataset, Sample, spread
from data_tools.frames import matrix_from_wxyz, move_points
from data_tools.houses import HouseInfo
from data_tools.inspection.findings import CHECKS, Finding
from data_tools.inspection.leaks import find_leaks
from data_tools.sources.posture import wrong_grid_posture

MASKED_VIEWS = 1000  # how many views have their maps read

_LONGEST_SIDE_M = (0.15, 8.0)  # of one object
_TYPICAL_SIDE_M = {"bed": 2.1, "chair": 0.9, "desk": 1.4, "sofa": 2.0, "table": 1.2, "television": 1.0}
_UNITS_FACTOR = 2.4  # under the 2.54 between inches and centimetres
_ROOM_HEIGHT_M = (1.2, 15.0)
_MAX_DISTANCE_M = 40
_MIN_CELLS = 40
_CAMERA_HEIGHT_M = (0.25, 3.0)
_MIN_SHOWN_SHARE = 0.02  # of a photo, for a floor or a ceiling to be judged


def find_mistakes(dataset: Dataset) -> list[Finding]:
    samples = dataset.all_samples()
    boxed, class_mapped = ([s for s in samples if s.view.has_class_map == wanted] for wanted in (False, True))
    findings = list(_check_models(dataset))
    findings += [finding for house in dataset.houses() for finding in _check_house(dataset, house)]
    findings += [finding for sample in boxed if sample.view.photographed for finding in _check_photo(sample)]
    findings += [finding for sample in spread(boxed, MASKED_VIEWS) for finding in _check_masks(sample)]
    findings += [finding for sample in spread(class_mapped, MASKED_VIEWS) for finding in _check_class_mapped(sample)]
    showing = _views_showing(samples)
    findings = [replace(finding, views=showing.get(finding.subject, ())) for finding in findings]
    findings += find_leaks(dataset, samples)
    return sorted(findings, key=lambda finding: list(CHECKS).index(finding.check))


def _views_showing(samples: list[Sample]) -> dict[str, tuple[str, ...]]:
    """By the id of a model, a house or a view: the first view that shows it."""
    views = [sample.view for sample in reversed(samples)]
    showing = {name: (view.id,) for view in views for name in (view.house_id, *view.objects.model_id.tolist())}
    return showing | {view.id: (view.id,) for view in views}


def _check_models(dataset: Dataset) -> Iterator[Finding]:
    classes = dataset.settings.classes
    for model in (model for model in dataset.models if model.class_among(classes) in classes):
        cells = np.argwhere(grid := dataset.shapes.grid(model.id))
        if len(cells) < _MIN_CELLS:
            yield Finding("voxels", model.id, f"only {len(cells)} cells are filled")
            continue
        tight = grid[tuple(map(slice, cells.min(0), cells.max(0) + 1, strict=True))]
        posture = wrong_grid_posture(model.category, tight, model.size_m)
        if posture and posture.is_certain and not model.is_builtin:
            yield Finding("up", model.id, str(posture))


def _check_house(dataset: Dataset, house: HouseInfo) -> Iterator[Finding]:
    classes, models = dataset.settings.classes, dataset.models_by_id
    placements = [p for p in house.placements if models[p.model_id].class_among(classes) in classes]
    if not placements:
        return
    categories = [models[placement.model_id].category for placement in placements]
    yield from _check_sizes(house.id, categories, np.array([placement.size_m for placement in placements]))
    tilted = matrix_from_wxyz(np.array([placement.rotation_wxyz for placement in placements]))[:, 1, 1] < 0.7
    if tilted.mean() >= 0.5:
        yield Finding("up", house.id, f"{tilted.sum()} of its {len(tilted)} objects are not upright")
    if not _ROOM_HEIGHT_M[0] <= (tallest := max(room.height_m for room in house.rooms)) <= _ROOM_HEIGHT_M[1]:
        yield Finding("units", house.id, f"its tallest room is {tallest:.3g} m high")


def _check_sizes(subject: str, categories: Sequence[str], sizes_m: np.ndarray) -> Iterator[Finding]:
    longest = sizes_m.max(1)
    ratios = [
        side / _TYPICAL_SIDE_M[name] for name, side in zip(categories, longest, strict=True) if name in _TYPICAL_SIDE_M
    ]
    factor = _UNITS_FACTOR if len(ratios) > 2 else _UNITS_FACTOR**1.5
    if ratios and not 1 / factor < (ratio := float(np.median(ratios))) < factor:
        yield Finding("units", subject, f"its furniture is {ratio:.3g} times the usual size")
        return
    for name, side in zip(categories, longest, strict=True):
        if name in _TYPICAL_SIDE_M and not _LONGEST_SIDE_M[0] <= side <= _LONGEST_SIDE_M[1]:
            yield Finding("units", subject, f"a {name} is {side:.3g} m long")


def _check_photo(sample: Sample) -> Iterator[Finding]:
    view, objects = sample.view, sample.objects
    if not len(objects):
        return
    yield from _check_sizes(view.id, objects.category.tolist(), objects.size_m)
    if (nearest := np.linalg.norm(objects.translation_m, axis=1).min()) > _MAX_DISTANCE_M:
        yield Finding("units", view.id, f"its nearest object is {nearest:.3g} m away")
    tilted = -matrix_from_wxyz(objects.rotation_wxyz)[:, 1, 1] < 0.45  # a camera may look down by up to 60°
    if tilted.mean() >= 0.5:
        yield Finding("up", view.id, f"{tilted.sum()} of its {len(tilted)} objects don't point up in the photo")
    for category, box, solid in zip(objects.category, objects.box_2d, objects.cuboids(), strict=True):
        bounds = projected_bounds(solid, view.camera)
        covered = (np.minimum(box[2:], bounds[2:]) - np.maximum(box[:2], bounds[:2])).clip(min=0).prod()
        if (share := covered / (box[2:] - box[:2]).prod()) < 0.3:
            yield Finding("boxes", view.id, f"a {category}'s 3D box covers {share:.0%} of its 2D box")


def _check_masks(sample: Sample) -> Iterator[Finding]:
    view, objects = sample.view, sample.objects
    if not view.has_maps:
        return
    instance, points = sample.pictures.instance(), view.camera.rays() * sample.pictures.depth_m()[..., None]
    slack_m = 0.3 if view.photographed else 0.02
    for row, solid in enumerate(objects.cuboids()):
        mask, name = instance == objects.instance[row], objects.category[row]
        x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
        within = np.abs(move_points(np.linalg.inv(solid), points[mask])) <= 0.5 + slack_m / objects.size_m[row]
        if box_iou(objects.box_2d[row : row + 1], np.array([[x, y, x + width, y + height]])).item() < 0.5:
            yield Finding("boxes", view.id, f"a {name}'s 2D box is not around its mask")
        elif (share := within.all(1).mean()) < 0.5:
            yield Finding("boxes", view.id, f"a {name}'s 3D box holds {share:.0%} of its mask")


def _check_class_mapped(sample: Sample) -> Iterator[Finding]:
    view = sample.view
    if view.T_world_camera is None:
        return
    height_m = view.T_world_camera[1, 3] - view.floor_y_m
    if np.isfinite(height_m) and not _CAMERA_HEIGHT_M[0] <= height_m <= _CAMERA_HEIGHT_M[1]:
        yield Finding("units", view.id, f"its camera is {height_m:.3g} m above the floor")
    labels, depth_m = sample.pictures.labels(), sample.pictures.depth_m()
    rise_m = view.camera.rays() @ view.T_world_camera[1, :3] * depth_m
    for names, sign, where in (({"floor", "rug"}, 1, "floor is above"), ({"ceiling"}, -1, "ceiling is below")):
        shown = np.array([bool(own) and set(own) <= names for own in view.label_classes])[labels] & (depth_m > 0)
        if shown.mean() >= _MIN_SHOWN_SHARE and sign * np.median(rise_m[shown]) > 0:
            yield Finding("up", view.id, f"what is labelled as its {where} the camera")
