"""Detections and the class map, checked against each other.

Votes tell one object from the next, but learn that from generated rooms alone. The class map has learned from real
photos too. So it confirms or doubts each detection, and what it shows that no detection explains becomes one.
"""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from data_tools.boxes import box_iou
from data_tools.taxonomy import BACKGROUNDS, are_kin
from f3dkit.methods.lift.inference.cells import Cells
from f3dkit.methods.lift.inference.detection import Detections
from f3dkit.methods.lift.network.room import CELLS_PER_TOKEN

_HALF_CELL = 0.5 / CELLS_PER_TOKEN
_BOX_MARGIN = 0.6  # in tokens, by which an object's cells may lie outside its box
_BASE_CLAIM = 0.15  # of a box on a cell whose token voted for quite another box
_MAP_SHARE = 0.35  # of a detection's score, in log
_MIN_REGION_CELLS, _FULL_REGION_CELLS = 5, 24
_REGION_SCORE = 0.6  # of a large region that the map is sure of
_MIN_OWN_SHARE = 0.25  # of the cells of its class in its box, that an object must own not to be a repeat
_SPRAWLING = ("bed", "sofa")
_SCRAP_SHARE, _SCRAP_GAP = 0.08, 1.0  # at most: of its host's area, and in tokens from it
_REFLECTED_SHARE = 0.9  # of a box, within a mirror's


def claims(detections: Detections, cells: Cells, vote_boxes: np.ndarray) -> np.ndarray:
    """(N, cells): high where a cell is in the box and its token voted for a box like it; zero outside."""
    low, high = detections.box_2d[:, None, :2] - _BOX_MARGIN, detections.box_2d[:, None, 2:] + _BOX_MARGIN
    inside = ((cells.centres > low) & (cells.centres < high)).all(-1)
    return inside * (_BASE_CLAIM + box_iou(detections.box_2d, vote_boxes)[:, cells.tokens])


def masks(detections: Detections, cells: Cells, vote_boxes: np.ndarray, sure: float) -> np.ndarray:
    """(N, cells) soft masks. Objects of one kind share out its cells, and one that isn't `sure` takes from none."""
    strength = claims(detections, cells, vote_boxes) * detections.score[:, None]
    rivals = are_kin(cells.classes)[detections.class_index][:, detections.class_index] & (detections.score >= sure)
    strongest = np.array([strength[row].max(0, initial=0) for row in rivals]).reshape(strength.shape)
    return cells.chance_of_kin().T[detections.class_index] * ((strength > 0) & (strength >= strongest))


def checked(detections: Detections, cells: Cells, vote_boxes: np.ndarray, sure: float) -> Detections:
    """With scores that the map has had its say in, and with what they miss. Best first."""
    weights, of_kin = claims(detections, cells, vote_boxes) ** 4, cells.chance_of_kin().T[detections.class_index]
    support = (weights * of_kin).sum(1) / weights.sum(1).clip(min=1e-9)
    detections = replace(detections, score=detections.score ** (1 - _MAP_SHARE) * support**_MAP_SHARE)
    own = masks(detections, cells, vote_boxes, sure)
    own_share = own.sum(1) / (of_kin * (weights > 0)).sum(1).clip(min=1e-9)
    detections = replace(detections, score=detections.score * np.sqrt(own_share / _MIN_OWN_SHARE).clip(max=1))
    explained = (claims(detections, cells, vote_boxes) > 0) & (detections.score >= sure)[:, None]
    detections = Detections.concatenate([detections, _unexplained(detections, explained, cells)])
    detections = _with_loose_ends(detections, cells, sure)
    return detections[~_is_reflection(detections, cells.classes, sure)].best_first()


def _with_loose_ends(detections: Detections, cells: Cells, sure: float) -> Detections:
    """A scrap of a bed or a sofa that touches a much larger and surer one is its far end, and joins its box."""
    names, boxes, kept = (
        np.array(cells.classes)[detections.class_index],
        detections.box_2d.copy(),
        detections.score.copy(),
    )
    areas = (boxes[:, 2:] - boxes[:, :2]).prod(1)
    for row in np.flatnonzero(np.isin(names, _SPRAWLING) & (kept >= sure)):
        gaps = np.maximum(boxes[:, :2] - boxes[row, 2:], boxes[row, :2] - boxes[:, 2:]).max(1)
        is_host = (names == names[row]) & (kept > kept[row]) & (_SCRAP_SHARE * areas > areas[row]) & (gaps < _SCRAP_GAP)
        for host in np.flatnonzero(is_host)[:1]:
            boxes[host] = np.r_[boxes[[host, row], :2].min(0), boxes[[host, row], 2:].max(0)]
            kept[row] *= _SCRAP_SHARE
    return replace(detections, box_2d=boxes, score=kept)


def _is_reflection(detections: Detections, classes: tuple[str, ...], sure: float) -> np.ndarray:
    """What stands before a mirror reaches past its edge. What lies wholly within it is seen in it."""
    is_mirror = np.array(classes)[detections.class_index] == "mirror"
    boxes, mirrors = detections.box_2d[:, None], detections.box_2d[is_mirror & (detections.score >= sure)]
    shared = (np.minimum(boxes[..., 2:], mirrors[:, 2:]) - np.maximum(boxes[..., :2], mirrors[:, :2])).clip(min=0)
    share = shared.prod(-1) / (boxes[..., 2:] - boxes[..., :2]).prod(-1)
    return ~is_mirror & (share > _REFLECTED_SHARE).any(1)


def _unexplained(detections: Detections, explained: np.ndarray, cells: Cells) -> Detections:
    """Each connected region of one kind that lies outside the boxes of that kind."""
    kin, of_kin = are_kin(cells.classes), cells.chance_of_kin()
    likeliest, found = of_kin.argmax(1), []
    for class_index in np.unique(likeliest[of_kin.max(1) > 0.5]):
        is_free = ~explained[kin[class_index, detections.class_index]].any(0)
        regions, count = ndimage.label(((of_kin[:, class_index] > 0.5) & is_free).reshape(cells.shape))
        for region in (np.flatnonzero(regions == number) for number in range(1, count + 1)):
            if len(region) >= _MIN_REGION_CELLS:
                box = np.r_[cells.centres[region].min(0) - _HALF_CELL, cells.centres[region].max(0) + _HALF_CELL]
                own_class = (cells.probabilities[region, len(BACKGROUNDS) :].sum(0) * kin[class_index]).argmax()
                size_share = min(1, len(region) / _FULL_REGION_CELLS) ** 0.25
                found.append((box, own_class, _REGION_SCORE * of_kin[region, class_index].mean() * size_share))
    boxes, classes, scores = zip(*found, strict=True) if found else ((), (), ())
    return Detections(np.reshape(boxes, (-1, 4)), np.array(classes, int), np.array(scores))
