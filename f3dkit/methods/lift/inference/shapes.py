"""The heads' shapes and the carver's, averaged."""

import math

import numpy as np
import torch
from torch import Tensor

from f3dkit.methods.lift.network.carver import Carver, OrientedBoxes
from f3dkit.methods.lift.network.room import RoomOutputs
from f3dkit.scene import OCCUPIED

_FILLED = 0.4  # of the two's mean probability; chosen on generated validation views
_AT_ONCE = 8


def voxels(recalled_logits: Tensor, carver: Carver | None, room: RoomOutputs, boxes: OrientedBoxes) -> np.ndarray:
    """Probabilities, with their odds scaled so that the scene files' threshold is the right one."""
    logits = recalled_logits
    if carver and len(logits):
        carved = torch.cat([carver(room, boxes[row : row + _AT_ONCE]) for row in range(0, len(logits), _AT_ONCE)])
        logits = ((logits.sigmoid() + carved.sigmoid()) / 2).logit() - _log_odds(_FILLED)
    return (logits + _log_odds(OCCUPIED)).sigmoid().half().cpu().numpy()


def _log_odds(probability: float) -> float:
    return math.log(probability / (1 - probability))
