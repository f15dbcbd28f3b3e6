"""One object, as one photo has it."""

from dataclasses import dataclass

import numpy as np

from data_tools.frames import axis_rotation, matrix_from_wxyz
from data_tools.synth.designs import Design
from f3dkit.scan.frame import Frame
from f3dkit.scan.objects.boxes import CENTRE, SIZE, YAW
from f3dkit.scene import Scene
from f3dkit.scene.library_model import LibraryModel
from f3dkit.scene.moving import moved_objects

_BORDER = 0.02  # of the photo's sides; what comes this near its edge may go on past it
_BOX_MARGIN = 0.15  # of a 2D box's sides
_CUT_WEIGHT = 0.5  # for each side of the photo that cuts the object
_FULL_CELLS = 150  # more of the photo than this tells no more of an object
_STRAY_M = 0.25  # a point farther outside the box than this is of something else
_MOST_POINTS = 100
_FACES = np.array([-np.eye(3), np.eye(3)]) / 2


@dataclass(frozen=True, eq=False)
class Sighting:
    frame: int
    category: str
    score: float
    box: np.ndarray  # (7,) in the world
    weight: float  # how much it tells
    shows_face: np.ndarray  # (2, 3) whether the photo reaches the middle of each of the box's faces
    points_m: np.ndarray  # (n, 3) that the photo shows of it
    size_reach: np.ndarray  # (3,) half the width of each side's interval, in log
    design: Design | None
    library_model: LibraryModel | None
    voxels: np.ndarray


def sightings_of(index: int, frame: Frame, scene: Scene, masks: np.ndarray) -> list[Sighting]:
    objects, points_m, sightings = moved_objects(scene.objects, frame.T_world_camera), frame.points_m, []
    fronts, camera = matrix_from_wxyz(objects.rotation_wxyz)[:, :, 2], scene.camera
    boxes = np.c_[objects.translation_m, objects.size_m, np.arctan2(fronts[:, 0], fronts[:, 2])]
    assert scene.intervals is not None
    for row, (box, mask) in enumerate(zip(boxes, masks, strict=True)):
        axes, (low, high) = (
            axis_rotation("y", box[YAW]),
            objects.box_2d[row].reshape(2, 2) / (camera.width, camera.height),
        )
        places, _, is_ahead = frame.look_at(box[CENTRE] + _FACES * box[SIZE] @ axes.T)
        least, most = np.clip(
            np.array([low, high]) + np.outer((-1, 1), _BOX_MARGIN * (high - low)), _BORDER, 1 - _BORDER
        )
        cuts = (low < _BORDER).sum() + (high > 1 - _BORDER).sum()
        own_m = points_m[mask > 0.5]
        own_m = own_m[(np.abs((own_m - box[CENTRE]) @ axes) < box[SIZE] / 2 + _STRAY_M).all(1)]
        sighting = Sighting(
            frame=index,
            category=str(objects.category[row]),
            score=float(objects.score[row]),
            box=box,
            weight=float(objects.score[row] ** 2 * np.sqrt(np.clip(mask.sum(), 1, _FULL_CELLS)) * _CUT_WEIGHT**cuts),
            shows_face=is_ahead & ((places > least) & (places < most)).all(-1),
            points_m=own_m[:: 1 + len(own_m) // _MOST_POINTS],
            size_reach=np.diff(np.log(scene.intervals.size_m[row]))[:, 0] / 2,
            design=objects.design[row],
            library_model=objects.library_model[row],
            voxels=objects.voxels[row].copy(),
        )
        sightings.append(sighting)
    return sightings
