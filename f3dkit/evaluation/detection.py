"""Average precision of a method's own detections: by 3D IoU, and by Factored3D's tests of each factor."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from data_tools.boxes import box_iou
from data_tools.dataset import Dataset, Sample
from data_tools.frames import turned_sizes
from data_tools.views import Objects
from f3dkit.evaluation import metrics
from f3dkit.evaluation.bootstrap import Draws, Houses
from f3dkit.evaluation.predictions import FOUND_MIN_SCORE
from f3dkit.scene import OCCUPIED, SceneObjects

AP_THRESHOLDS = (0.15, 0.25)
_BOX_IOU_PASS = 0.5
_TESTS = ("box", "shape", "rotation", "translation", "scale")
FACTOR_SETTINGS = {
    "all": _TESTS,
    **{f"all-{left_out}": tuple(test for test in _TESTS if test != left_out) for left_out in _TESTS},
    "box": ("box",),
    **{f"box+{test}": ("box", test) for test in _TESTS[1:]},
    "box+rotation+shape": ("box", "rotation", "shape"),
}


@dataclass(frozen=True, eq=False)
class Ranking:
    """The detections that count, best first."""

    hits: np.ndarray
    houses: np.ndarray
    true_houses: np.ndarray  # of each object that there was to find

    def recall_and_precision(self) -> tuple[np.ndarray, np.ndarray]:
        return self.hits.cumsum() / max(len(self.true_houses), 1), self.hits.cumsum() / np.arange(1, len(self.hits) + 1)


class Detections:
    def __init__(self, merged: Mapping[str, str]) -> None:
        """`merged` renames classes, as in {"desk": "table"}."""
        self._merged, self._categories = merged, set[str]()
        self.names_classes = False  # any of the dataset's
        self._gives_shapes, self._has_true_shapes = False, True
        self._views: dict[str, list[tuple[np.ndarray, ...]]] = defaultdict(list)

    def add(self, dataset: Dataset, sample: Sample, found: SceneObjects) -> None:
        self.names_classes |= bool(np.isin(found.category, dataset.settings.classes).any())
        self._gives_shapes |= found.has_voxels
        self._has_true_shapes &= bool(sample.objects.has_shape.all())
        found, truth = found[found.score >= FOUND_MIN_SCORE], sample.view.objects
        found = found[np.argsort(-found.score, kind="stable")]
        self._add_boxes(found, truth, sample.view.house_id)

        overlaps, passes = box_iou(found.box_2d, truth.box_2d), _factor_tests(dataset, found, sample.objects)
        passes["box"] = (overlaps[:, ~truth.ignore] >= _BOX_IOU_PASS)[..., None]
        is_excused = overlaps[:, truth.ignore].max(1, initial=0) >= _BOX_IOU_PASS
        for name, tests in FACTOR_SETTINGS.items():
            passed = np.all(np.broadcast_arrays(*(passes[test] for test in tests)), axis=0).any(-1)
            self._match(name, found.score, passed * (1 + overlaps[:, ~truth.ignore]), is_excused, sample.view.house_id)

    def ranking(self, key: str) -> Ranking:
        scores, hits, houses, true_houses = map(np.concatenate, zip(*self._views[key], strict=True))
        order = np.argsort(-scores, kind="stable")
        return Ranking(hits[order], houses[order], true_houses)

    def box_figures(self, houses: Houses) -> dict[str, Draws]:
        """Per class, their mean, and with all classes taken as one. A method that names no class has only the last."""
        figures = {"count": houses.count(self.ranking(f"classless_ap@{AP_THRESHOLDS[0]}").true_houses)}
        for threshold in AP_THRESHOLDS:
            per_class = {
                key: self._ap(key, houses) * (1 if self.names_classes else np.nan)
                for key in (f"ap@{threshold}/{name}" for name in sorted(self._categories))
            }
            mean = np.ma.masked_invalid(list(per_class.values())).mean(0).filled(np.nan)
            classless = f"classless_ap@{threshold}"
            figures |= per_class | {f"map@{threshold}": mean, classless: self._ap(classless, houses)}
        return figures

    def factor_figures(self, houses: Houses) -> dict[str, Draws]:
        has_shapes = self._gives_shapes and self._has_true_shapes
        return {"count": houses.count(self.ranking("box").true_houses)} | {
            name: self._ap(name, houses) * (1 if has_shapes or "shape" not in tests else np.nan)
            for name, tests in FACTOR_SETTINGS.items()
        }

    def _ap(self, key: str, houses: Houses) -> Draws:
        return houses.average_precision(**vars(self.ranking(key)))

    def _add_boxes(self, found: SceneObjects, truth: Objects, house: str) -> None:
        ious = metrics.box_ious_3d(found.cuboids(), truth.cuboids())
        names, true_names = (
            np.array([self._merged.get(name, name) for name in objects.category.tolist()], str)
            for objects in (found, truth)
        )
        self._categories.update(true_names[~truth.ignore].tolist())
        for threshold in AP_THRESHOLDS:
            groups = {f"ap@{threshold}/{name}": (names == name, true_names == name) for name in {*names, *true_names}}
            groups[f"classless_ap@{threshold}"] = np.ones(len(found), bool), np.ones(len(truth), bool)
            for key, (rows, columns) in groups.items():
                overlaps = np.where(ious >= threshold, ious, 0)[rows]
                is_excused = overlaps[:, columns & truth.ignore].any(1)
                self._match(key, found.score[rows], overlaps[:, columns & ~truth.ignore], is_excused, house)

    def _match(self, key: str, scores: np.ndarray, fits: np.ndarray, is_excused: np.ndarray, house: str) -> None:
        """Each detection in turn takes the free object that it fits best. A miss that is excused counts neither way."""
        free, hits = np.ones(fits.shape[1], bool), np.zeros(len(scores), bool)
        for row in np.flatnonzero(fits.any(1)):
            if (options := fits[row] * free).any():
                hits[row], free[options.argmax()] = True, False
        counts = hits | ~is_excused
        self._views[key].append((scores[counts], hits[counts], np.full(counts.sum(), house), np.full(len(free), house)))


def _factor_tests(dataset: Dataset, found: SceneObjects, truth: Objects) -> dict[str, np.ndarray]:
    """(found, true, 4) whether each pair passes, for each quarter turn. A known front repeats its own four times."""
    turns, rotations = truth.facings()
    scales_m = np.where(truth.has_shape[:, None], found.voxel_extent_m[:, None], found.size_m[:, None])[:, :, None]
    true_scales_m = turned_sizes(dataset.shapes.scales_m(truth)[:, None], turns)
    ious = np.zeros((len(found), len(truth), 4))
    if found.has_voxels:
        filled = found.voxels > OCCUPIED
        for column, grid in enumerate(dataset.shapes.grids(truth)):
            for turn in set(turns[column]):
                iou = metrics.voxel_iou(filled, np.rot90(grid, turn, axes=(0, 2)))
                ious[:, column, turns[column] == turn] = iou[:, None]
    distances_m = metrics.translation_error_m(found.translation_m[:, None], truth.translation_m)
    return {
        "shape": ious >= metrics.SHAPE_IOU_PASS,
        "rotation": metrics.rotation_error_deg(found.rotation_wxyz[:, None, None], rotations)
        <= metrics.ROTATION_PASS_DEG,
        "translation": distances_m[..., None] <= metrics.TRANSLATION_PASS_M,
        "scale": metrics.scale_error(scales_m, true_scales_m) <= metrics.SCALE_PASS,
    }
