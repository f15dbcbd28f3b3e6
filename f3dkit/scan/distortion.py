"""Removing a lens's distortion, in OpenCV's two models."""

import cv2
import numpy as np

from data_tools.frames import Camera

_WIDEST = np.radians(110)  # of a fisheye's view, that is kept
_ZOOMS = np.geomspace(1, 3, 56)


class Distortion:
    def __init__(self, camera: Camera, terms: tuple[float, ...], is_fisheye: bool) -> None:
        """Its `pinhole` is zoomed in until the photo fills it. Raises ValueError if none is."""
        self._camera, self._terms, self._is_fisheye = camera, np.array(terms), is_fisheye
        least_px = max(camera.width, camera.height) / 2 / np.tan(_WIDEST / 2) if is_fisheye else 0
        for zoom in _ZOOMS * max(1, least_px / camera.fx):
            self.pinhole = Camera(camera.width, camera.height, camera.fx * zoom, camera.fy * zoom, camera.cx, camera.cy)
            columns, rows = self._sources(64, 64)
            is_inside = min(columns.min(), rows.min()) >= -0.5 and max(columns.max(), rows.max()) <= 63.5
            if is_inside and (np.diff(columns, axis=1) > 0).all() and (np.diff(rows, axis=0) > 0).all():
                return
        raise ValueError("its distortion is too strong to be a lens's")

    def removed(self, picture: np.ndarray, interpolation: int) -> np.ndarray:
        """A photo, or a map of any size."""
        return cv2.remap(picture, *self._sources(*picture.shape[1::-1]), interpolation, borderMode=cv2.BORDER_REPLICATE)

    def _sources(self, width: int, height: int) -> tuple[np.ndarray, np.ndarray]:
        """Where each of the pinhole's pixels lies in the photo, at this size."""
        old, new = (_matrix(own.resized(width, height)) for own in (self._camera, self.pinhole))
        model = cv2.fisheye if self._is_fisheye else cv2
        return model.initUndistortRectifyMap(old, self._terms, np.eye(3), new, (width, height), cv2.CV_32FC1)


def _matrix(camera: Camera) -> np.ndarray:
    """OpenCV counts from the first pixel's centre."""
    return np.array([(camera.fx, 0, camera.cx - 0.5), (0, camera.fy, camera.cy - 0.5), (0, 0, 1)])
