"""What an oracle's branch is fed in place of an estimate: the true map of its cue."""

from collections.abc import Sequence

import numpy as np

from data_tools.boxes import box_iou, mirror_boxes
from data_tools.cues import cue_maps, mirrored_cues
from data_tools.dataset import Sample
from f3dkit.methods.factored3d.recipe import ORACLE_BRANCHES

_UNKNOWN = 0.5  # off the instance; the middle of an estimator's range, which is no direction for a normal


def true_cues(sample: Sample, boxes: np.ndarray, instances: np.ndarray, flipped: bool) -> dict[str, np.ndarray]:
    """The maps of (N, 4) boxes in the image, which may have been flipped."""
    view, maps = sample.view, sample.pictures.maps() if sample.view.has_maps else None
    if flipped:
        return mirrored_cues(cue_maps(view, maps, mirror_boxes(boxes, view.camera.width), instances))
    return cue_maps(view, maps, boxes, instances)


def oracle_maps(
    branches: Sequence[str], sample: Sample, boxes: np.ndarray, flipped: bool = False
) -> dict[str, np.ndarray]:
    """For the oracles among `branches`, from 0 to 1. Each box shows the object whose own box it overlaps most."""
    if not (oracles := [name for name in branches if name in ORACLE_BRANCHES]):
        return {}
    objects = sample.view.objects.in_mirrored_image(sample.view.camera.width) if flipped else sample.view.objects
    instances = objects.instance[box_iou(boxes, objects.box_2d).argmax(1)] if len(objects) else np.zeros(len(boxes))
    cues = true_cues(sample, boxes, instances, flipped)
    cues["normal"] = (cues["normal"] + 1) / 2
    return {name: np.nan_to_num(cues[ORACLE_BRANCHES[name]], nan=_UNKNOWN) for name in oracles}
