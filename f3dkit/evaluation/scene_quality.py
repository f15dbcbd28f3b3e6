"""Our scene measure: every object counts once, for its box and for its shape.

The thesis's IoU compares volumes as they are placed. Once poses are off, a solid box covers more of the truth than the
true shape does, and what lies outside its grid is free. Here shapes are compared in their own grids, and a false object
costs the same wherever it is.
"""

import numpy as np
from scipy.optimize import linear_sum_assignment

from data_tools.views import Objects
from f3dkit.evaluation.metrics import box_ious_3d, nearest_quarter_turn, voxel_iou
from f3dkit.scene import OCCUPIED, SceneObjects

_IGNORED_IOU = 0.15  # a detection that overlaps an ignored object's box this much is of that object


def scene_quality(found: SceneObjects, labelled: Objects, true_grids: np.ndarray) -> float:
    """An F-score in which a pair of objects counts for its box IoU times its shape IoU, from 0 to 1.

    `true_grids` are those of the `labelled` objects that aren't ignored.
    """
    truth, box_ious = labelled[~labelled.ignore], box_ious_3d(found.cuboids(), labelled.cuboids())
    qualities = box_ious[:, ~labelled.ignore]
    for row, column in np.argwhere(qualities):
        turn = nearest_quarter_turn(found.rotation_wxyz[row], truth.rotation_wxyz[column])
        qualities[row, column] *= voxel_iou(found.voxels[row] > OCCUPIED, np.rot90(true_grids[column], turn, (0, 2)))
    pairs = linear_sum_assignment(qualities, maximize=True)
    is_excused = (box_ious[:, labelled.ignore] >= _IGNORED_IOU).any(1)
    is_excused[pairs[0][qualities[pairs] > 0]] = False
    return float(2 * qualities[pairs].sum() / (np.count_nonzero(~is_excused) + len(truth)))
