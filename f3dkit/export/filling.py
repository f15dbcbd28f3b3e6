"""Means and blends of images that have gaps."""

import cv2
import numpy as np

_FILL_SIDE = 128  # texels; a smooth fill needs no more


def local_mean(image: np.ndarray, is_known: np.ndarray, sigma: float) -> np.ndarray:
    """(H, W, C) float32: a Gaussian mean of the known texels, which tends to their overall mean far from any."""
    weights = is_known.astype(np.float32)
    layers = cv2.merge([*(channel * weights for channel in cv2.split(image.astype(np.float32))), weights])
    rows, columns = is_known.shape
    step = max(1, int(sigma / 2))
    small = _reduced(layers, step)
    small = cv2.GaussianBlur(small, (0, 0), sigma / step) + 1e-3 * small.mean((0, 1))
    means = cv2.resize(small[..., :-1] / small[..., -1:].clip(min=1e-12), (columns, rows))
    return means.reshape(rows, columns, -1)


def smoothly_filled(image: np.ndarray, is_known: np.ndarray) -> np.ndarray:
    """uint8, with each gap a blend of the colours round it: the pull-push algorithm."""
    if is_known.all():
        return image
    step = -(-max(is_known.shape) // _FILL_SIDE)
    layers = cv2.copyTo(cv2.cvtColor(image, cv2.COLOR_RGB2RGBA), is_known.view(np.uint8)).astype(np.float32)
    levels = [_reduced(layers, step) * np.array([1, 1, 1, 1 / 255], np.float32)]
    while levels[-1].size > levels[-1].shape[2]:
        levels.append(_reduced(levels[-1], 2))
    filled = levels[-1][..., :3] / levels[-1][..., 3:].clip(min=1e-12)
    for level in levels[-2::-1]:
        filled = level[..., :3] + (1 - level[..., 3:]) * cv2.resize(filled, level.shape[1::-1])
    return cv2.copyTo(image, is_known.view(np.uint8), cv2.resize(cv2.convertScaleAbs(filled), image.shape[1::-1]))


def blended(front: np.ndarray, back: np.ndarray, is_front: np.ndarray, feather: float) -> np.ndarray:
    """`front` fades in over `feather` texels from the edge of its mask."""
    inside = cv2.distanceTransform(is_front.view(np.uint8), cv2.DIST_L2, 3)
    weights = np.minimum(inside / np.float32(max(feather, 1)), 1)
    return cv2.blendLinear(front, back, weights, 1 - weights)


def _reduced(image: np.ndarray, step: int) -> np.ndarray:
    return cv2.resize(image, [-(-side // step) for side in image.shape[1::-1]], interpolation=cv2.INTER_AREA)
