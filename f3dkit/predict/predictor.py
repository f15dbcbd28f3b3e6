"""The object that `f3dkit.load` returns."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from pydantic import TypeAdapter, ValidationError

from data_tools.errors import InputError, explain
from data_tools.frames import Camera
from data_tools.proposals import edge_boxes
from f3dkit.devices import pick_device
from f3dkit.predict.boxes_file import GivenBox
from f3dkit.predict.factored3d import Factored3D
from f3dkit.predict.photos import Photo, PhotoLike, read_photo
from f3dkit.runs import Run
from f3dkit.scene import DEFAULT_MIN_SCORE, IntrinsicsSource, Scene


class Predictor:
    def __init__(self, run: Run, device: str = "auto") -> None:
        self.run = run
        self._model = Factored3D(run, pick_device(device))

    def predict(
        self,
        photo: PhotoLike | Photo,
        intrinsics: Sequence[float] | None = None,
        boxes: Sequence[GivenBox | Mapping[str, object]] | None = None,
        min_score: float = DEFAULT_MIN_SCORE,
    ) -> Scene:
        """`photo` is a path, a PIL image or an RGB array, and `intrinsics` is fx, fy, cx, cy in its pixels.

        With `boxes`, each {"box_2d": [x1, y1, x2, y2], "category": optional}, the scene has one object per box, in
        order. Otherwise it has the objects found with at least `min_score`, best first.
        """
        photo, model = read_photo(photo), self._model
        camera, source = self._camera(photo, intrinsics)
        image = model.as_trained(photo.pixels, camera)
        if boxes is not None:
            given = _checked(boxes, camera)
            candidates = model.examine(image, camera, np.reshape([box.box_2d for box in given], (-1, 4)))
            objects = model.reconstruct(candidates, np.arange(len(given)), [box.category or "object" for box in given])
        elif model.can_detect:
            proposals = edge_boxes(image, self.run.record.settings.data.max_proposals)
            to_photo = np.tile((camera.width / image.shape[1], camera.height / image.shape[0]), 2)
            candidates = model.examine(image, camera, (proposals * to_photo).round(2))
            objects = model.reconstruct(candidates, candidates.detections(np.arange(len(proposals)), min_score))
        else:
            raise InputError(f"The run {self.run.name} can't find objects before stage 2. Train on, or give boxes.")
        return Scene(camera, source, objects, model.layout_depth_m(image))

    __call__ = predict

    def _camera(self, photo: Photo, intrinsics: Sequence[float] | None) -> tuple[Camera, IntrinsicsSource]:
        height, width, _ = photo.pixels.shape
        if intrinsics is not None:
            values = [float(value) for value in intrinsics]
            if len(values) != 4 or not all(map(math.isfinite, values)) or min(values[:2]) < max(width, height) / 20:
                raise InputError(
                    f"The intrinsics {values} are not fx, fy, cx, cy in pixels for a {width}×{height} photo."
                )
            if not (0 <= values[2] <= width and 0 <= values[3] <= height):
                raise InputError(f"The principal point {values[2:]} is outside the {width}×{height} photo.")
            return Camera(width, height, *values), "given"
        if photo.exif_focal_px:
            return Camera.centred(width, height, photo.exif_focal_px), "exif"
        trained = self.run.record.camera
        return Camera.centred(width, height, trained.fx / trained.width * max(width, height)), "assumed"


def _checked(boxes: Sequence[GivenBox | Mapping[str, object]], camera: Camera) -> list[GivenBox]:
    try:
        given = TypeAdapter(list[GivenBox]).validate_python(boxes)
    except ValidationError as error:
        raise InputError(f"Box {explain(error)}") from error
    for box in given:
        x1, y1, x2, y2 = box.box_2d
        if min(x2, camera.width) - max(x1, 0) < 1 or min(y2, camera.height) - max(y1, 0) < 1:
            raise InputError(
                f"The box {list(box.box_2d)} covers no whole pixel of the {camera.width}×{camera.height} photo."
            )
    return given
