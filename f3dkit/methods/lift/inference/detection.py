"""From each token's vote to a list of objects."""

from dataclasses import dataclass

import numpy as np
from torchvision.ops import batched_nms, box_iou, nms

from data_tools.tables import Table
from f3dkit.devices import to_array
from f3dkit.methods.lift.network.objects import ObjectHeads
from f3dkit.methods.lift.network.room import RoomOutputs

_MIN_VOTE = 0.08
_VOTE_IOU, _SAME_CLASS_IOU, _ANY_CLASS_IOU = 0.65, 0.5, 0.75


@dataclass(frozen=True, eq=False)
class Detections(Table):
    box_2d: np.ndarray  # (N, 4) in tokens
    class_index: np.ndarray  # (N,) one past the last class where that is unknown
    score: np.ndarray  # (N,)

    def best_first(self) -> Detections:
        return self[np.argsort(-self.score, kind="stable")]


def find_boxes(heads: ObjectHeads, room: RoomOutputs, most: int) -> Detections:
    """Of one image, best first."""
    votes, vote_scores = room.clipped(room.boxes).flatten(0, 2), room.class_logits.sigmoid().flatten(0, 2)
    strength = vote_scores.amax(1)
    counts = strength >= strength.max().clamp(max=_MIN_VOTE)
    votes, vote_scores, strength = votes[counts], vote_scores[counts], strength[counts]

    # Each leading vote becomes the average of those that agree with it, which the box heads then judge and refine.
    leaders = nms(votes, strength, _VOTE_IOU)[:most]
    overlaps = box_iou(votes[leaders], votes)
    weights = (overlaps > _VOTE_IOU) * overlaps * strength**2
    weights = weights / weights.sum(1, keepdim=True)
    regions = heads.regions(room, (weights @ votes)[None])
    class_scores = (regions.class_logits[0].sigmoid() * (weights @ vote_scores)).sqrt()
    best, classes = class_scores.max(1)
    scores = (best * class_scores.sum(1).clamp(max=1)).sqrt()  # what may be a sofa or a chair is surely something
    boxes = room.clipped(regions.boxes[0])

    kept = batched_nms(boxes, scores, classes, _SAME_CLASS_IOU)
    kept = kept[nms(boxes[kept], scores[kept], _ANY_CLASS_IOU)]
    return Detections(to_array(boxes[kept]), classes[kept].cpu().numpy(), to_array(scores[kept]))
