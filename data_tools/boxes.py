"""2D boxes as x1, y1, x2, y2 on pixel edges: one pixel is (0, 0, 1, 1)."""

import numpy as np


def box_iou(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """(N, 4), (M, 4) -> (N, M)."""
    a, b = a.astype(np.float64)[:, None], b.astype(np.float64)[None]
    shared = (np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])).clip(min=0).prod(-1)
    areas = (a[..., 2:] - a[..., :2]).prod(-1) + (b[..., 2:] - b[..., :2]).prod(-1)
    return shared / np.maximum(areas - shared, 1e-12)


def mirror_boxes(boxes: np.ndarray, image_width: int) -> np.ndarray:
    return np.stack([image_width - boxes[:, 2], boxes[:, 1], image_width - boxes[:, 0], boxes[:, 3]], axis=1)
