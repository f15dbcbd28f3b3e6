"""A photo's straight edges."""

import cv2
import numpy as np

from data_tools.photos import fitted

MIN_LENGTH_PX = 22
_SIDE_PX, _MAX_EDGES = 640, 250


def straight_edges(pixels: np.ndarray) -> tuple[np.ndarray, float]:
    """(N, 2 ends, 2) from the middle of a scaled copy, longest first, but none of a frame; and its scale."""
    grey = cv2.cvtColor(fitted(pixels, _SIDE_PX), cv2.COLOR_RGB2GRAY)
    found, half = cv2.createLineSegmentDetector().detect(grey)[0], np.array(grey.shape[::-1]) / 2
    edges = np.zeros((0, 2, 2)) if found is None else found.reshape(-1, 2, 2) + 0.5 - half
    lengths = np.linalg.norm(edges[:, 1] - edges[:, 0], axis=1) * ~(np.abs(edges) > 0.96 * half).all(1).any(1)
    longest = np.argsort(-lengths)[: min((lengths >= MIN_LENGTH_PX).sum(), _MAX_EDGES)]
    return edges[longest], grey.shape[1] / pixels.shape[1]
