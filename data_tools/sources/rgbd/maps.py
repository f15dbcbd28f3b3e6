"""Reading depth maps and class maps. Each function raises ValueError or OSError, with the cause."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from data_tools.sources.rgbd.mapping import MAX_VALUE

MAP_SUFFIXES = (".png", ".tif", ".tiff", ".npy")
_SATURATED = 65535  # many sensors' "no reading"
_USUAL_MEDIAN_M = (0.3, 20)  # of a photo of a room
_PROPORTION_TOLERANCE = 0.02


def read_depth_m(source: Path | np.ndarray, metres_per_unit: float | None = None) -> np.ndarray:
    """(H, W), zero at holes. Without `metres_per_unit`, integers are millimetres and floats are metres."""
    stored, is_palette = _read_plane(source)
    if is_palette:
        raise ValueError("it is a picture with a palette, not a map of depths")
    if stored.dtype.itemsize == 1 and metres_per_unit is None:
        raise ValueError(
            "it has 8 bits a pixel, as a picture of depth does. Give 16-bit millimetres or float metres, "
            "or the metres in one step with --depth-scale"
        )
    known = np.isfinite(stored) & (stored > 0) & (stored != np.float32(_SATURATED))
    if not known.any():
        raise ValueError("it holds no positive depth")
    scale = metres_per_unit or (1 if stored.dtype.kind == "f" else 0.001)
    depth_m = np.where(known, stored.astype(np.float32) * np.float32(scale), 0)
    median_m = float(np.median(depth_m[known]))
    if not _USUAL_MEDIAN_M[0] <= median_m <= _USUAL_MEDIAN_M[1]:
        raise ValueError(
            f"at {scale:g} m a unit its median is {median_m:.3g} m, which is not a room's. "
            "Give the metres in one unit with --depth-scale"
        )
    return depth_m


def read_labels(path: Path) -> np.ndarray:
    """(H, W) uint16. A palette PNG gives its indices."""
    stored, _ = _read_plane(path)
    if not np.array_equal(stored, np.rint(stored)) or stored.min() < 0 or int(stored.max()) > MAX_VALUE:
        raise ValueError(f"its values are not all whole numbers from 0 to {MAX_VALUE}")
    return stored.astype(np.uint16)


def check_proportions(plane: np.ndarray, width: int, height: int) -> None:
    rows, columns = plane.shape
    if abs(np.log(columns / rows * height / width)) > _PROPORTION_TOLERANCE:
        raise ValueError(f"it is {columns}×{rows}, and its photo, at {width}×{height}, has other proportions")


def resampled(plane: np.ndarray, width: int, height: int) -> np.ndarray:
    """By nearest pixel: a blend of two classes, or of an edge's two depths, would be neither."""
    return cv2.resize(plane, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)


def _read_plane(source: Path | np.ndarray) -> tuple[np.ndarray, bool]:
    """One number a pixel, and whether they are a palette's indices."""
    if isinstance(source, np.ndarray):
        stored, is_palette = np.squeeze(source), False
    elif source.suffix.lower() == ".npy":
        stored, is_palette = np.squeeze(np.load(source, allow_pickle=False)), False
    else:
        with Image.open(source) as image:
            stored, is_palette = np.asarray(image), image.mode == "P"
    if stored.ndim == 3 and stored.shape[2] in (2, 3, 4):
        colours = stored[..., : 1 if stored.shape[2] == 2 else 3]  # without alpha
        if (colours != colours[..., :1]).any():
            raise ValueError("it is a colour picture, not a map with one number a pixel")
        stored = stored[..., 0]
    if stored.ndim != 2 or not stored.size or stored.dtype.kind not in "buif":
        raise ValueError(f"it holds {stored.dtype} of shape {stored.shape}, not one number a pixel")
    return stored, is_palette
