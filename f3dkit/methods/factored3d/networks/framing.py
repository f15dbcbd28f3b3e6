"""Factored3D takes no intrinsics, so a photo is brought into the camera that it was trained with."""

import numpy as np

from data_tools.frames import Camera
from data_tools.photos import resized
from data_tools.views import View

_ZOOM_RANGE = (0.4, 2.5)  # of the network's input, relative to the training images' long side


def network_camera(view: View, trained: Camera) -> Camera:
    """A photo's own camera. For rendered views it is withheld, as in the papers."""
    return view.camera if view.photographed else trained.resized(view.camera.width, view.camera.height)


def as_trained(image: np.ndarray, camera: Camera, trained: Camera) -> np.ndarray:
    """The image at the training focal length."""
    size = np.array([camera.width * trained.fx / camera.fx, camera.height * trained.fy / camera.fy])
    zoom = size.max() / max(trained.width, trained.height)
    width, height = np.rint(size * np.clip(zoom, *_ZOOM_RANGE) / zoom).clip(min=32).astype(int).tolist()
    return resized(image, width, height)


def box_inputs(boxes: np.ndarray, camera: Camera, trained: Camera, image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(N, 4) boxes in `camera`'s pixels -> the same in `image`'s, and in the training camera's over its height."""
    in_image = (boxes.reshape(-1, 2, 2) / (camera.width, camera.height)).clip(0, 1)
    rays = (in_image * (camera.width, camera.height) - (camera.cx, camera.cy)) / (camera.fx, camera.fy)
    in_training_camera = rays * (trained.fx, trained.fy) + (trained.cx, trained.cy)
    return (in_image * image.shape[1::-1]).reshape(-1, 4).round(3), in_training_camera.reshape(-1, 4) / trained.height
