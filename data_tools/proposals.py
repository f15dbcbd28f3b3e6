"""Class-free box proposals by Edge Boxes (Zitnick and Dollár, 2014), on colour gradient edges."""

import cv2
import numpy as np

from data_tools.boxes import box_iou

RECALL_IOU = 0.7
_MIN_BOX_SHARE = 1000 / (480 * 640)


def edge_boxes(image: np.ndarray, max_boxes: int) -> np.ndarray:
    """(H, W, 3) uint8 RGB -> (N, 4) float32 boxes, best first."""
    strength, orientation = _edges(image)
    finder = cv2.ximgproc.createEdgeBoxes(
        alpha=0.65, beta=0.75, minScore=0.01, maxBoxes=max_boxes, minBoxArea=_MIN_BOX_SHARE * strength.size
    )
    xywh = np.reshape(finder.getBoundingBoxes(strength, orientation)[0], (-1, 4)).astype(np.float32)
    corner = xywh[:, :2] - 1  # OpenCV keeps the original's one-based pixels
    return np.c_[corner, corner + xywh[:, 2:] + 1].clip(0, np.tile(strength.shape[::-1], 2)).astype(np.float32)


def is_recalled(true_boxes: np.ndarray, proposals: np.ndarray) -> np.ndarray:
    return box_iou(true_boxes, proposals).max(1, initial=0) >= RECALL_IOU


def _edges(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Thin Canny edges in Lab, weighted by the strongest channel's gradient; and that gradient's angle in [0, π)."""
    lab = cv2.GaussianBlur(cv2.cvtColor(image, cv2.COLOR_RGB2Lab), (0, 0), 1.2).astype(np.float32)
    lab[..., 1:] *= 2
    dx, dy = cv2.Sobel(lab, cv2.CV_32F, 1, 0), cv2.Sobel(lab, cv2.CV_32F, 0, 1)
    channel = (dx * dx + dy * dy).argmax(-1)[..., None]
    dx, dy = (np.take_along_axis(d, channel, -1)[..., 0] for d in (dx, dy))
    thin = cv2.Canny(dx.astype(np.int16), dy.astype(np.int16), 25, 60, L2gradient=True) > 0
    strength = thin * np.sqrt(np.minimum(np.hypot(dx, dy) / 250, 1))
    return strength.astype(np.float32), (np.arctan2(dy, dx) % np.pi).astype(np.float32)
