"""The object that `f3dkit.load` returns."""

import math
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any, overload

import numpy as np
from pydantic import TypeAdapter, ValidationError

from data_tools.errors import InputError, explain
from data_tools.frames import Camera
from data_tools.photos import Photo, PhotoLike, read_photo
from f3dkit.devices import pick_device
from f3dkit.methods.factored3d.predictor import Factored3D
from f3dkit.methods.lift.inference.model import Lift
from f3dkit.predict.boxes_file import GivenBox
from f3dkit.predict.model import Model
from f3dkit.recipes import LiftRecipe
from f3dkit.runs import Run
from f3dkit.scene import IntrinsicsSource, Scene

Boxes = Sequence[GivenBox | Mapping[str, object]]


def load_model(run: Run, device: str) -> Model:
    if not run.can_predict:
        raise InputError(f"The run {run.name} has no object network yet. Finish it with `f3d train`.")
    return (Lift if isinstance(run.record.recipe, LiftRecipe) else Factored3D)(run, pick_device(device))


class Predictor:
    def __init__(self, run: Run, device: str = "auto") -> None:
        self.run = run
        self._model = load_model(run, device)

    def predict(
        self,
        photo: PhotoLike | Photo,
        intrinsics: Sequence[float] | None = None,
        boxes: Boxes | None = None,
        min_score: float | None = None,
    ) -> Scene:
        """`photo` is a path, a PIL image or an RGB array, and `intrinsics` is fx, fy, cx, cy in its pixels.

        With `boxes`, each {"box_2d": [x1, y1, x2, y2], "category": optional}, the scene has one object per box, in
        order. Otherwise it has the objects found with at least `min_score`, best first.
        """
        photo, model = read_photo(photo), self._model
        given = None if boxes is None else _checked(boxes, *photo.pixels.shape[1::-1])
        if given is None and not model.can_detect:
            raise InputError(f"The run {self.run.name} can't find objects before stage 2. Train on, or give boxes.")
        study = model.study(photo.pixels, *photo_camera(photo, intrinsics))
        if given is None:
            return study.find(model.default_min_score if min_score is None else min_score)
        return study.given(np.reshape([box.box_2d for box in given], (-1, 4)), [box.category for box in given])

    def predict_many(
        self,
        photos: Iterable[PhotoLike | Photo],
        intrinsics: Sequence[float] | Sequence[Sequence[float] | None] | None = None,
        boxes: Sequence[Boxes | None] | None = None,
        min_score: float | None = None,
    ) -> list[Scene]:
        """`intrinsics` are those of all the photos, or a list with each one's. `boxes` has each one's."""
        photos = list(photos)
        is_shared = intrinsics is None or all(isinstance(value, Real) for value in intrinsics)
        cameras: Any = [intrinsics] * len(photos) if is_shared else intrinsics
        boxes = [None] * len(photos) if boxes is None else boxes
        if not len(photos) == len(cameras) == len(boxes):
            raise InputError(
                f"For {len(photos)} photos, there are {len(cameras)} intrinsics and {len(boxes)} box lists."
            )
        return [self.predict(*own, min_score) for own in zip(photos, cameras, boxes, strict=True)]

    @overload
    def __call__(self, photo: PhotoLike | Photo, *options: Any, **named: Any) -> Scene: ...
    @overload
    def __call__(self, photo: Iterable[PhotoLike | Photo], *options: Any, **named: Any) -> list[Scene]: ...
    def __call__(self, photo: Any, *options: Any, **named: Any) -> Scene | list[Scene]:
        """`predict`, or `predict_many` for several photos or a 4D array."""
        is_one = photo.ndim < 4 if isinstance(photo, np.ndarray) else isinstance(photo, PhotoLike | Photo)
        return (self.predict if is_one else self.predict_many)(photo, *options, **named)


def photo_camera(photo: Photo, intrinsics: Sequence[float] | None) -> tuple[Camera | None, IntrinsicsSource]:
    height, width, _ = photo.pixels.shape
    if intrinsics is not None:
        values = [float(value) for value in intrinsics]
        if len(values) != 4 or not all(map(math.isfinite, values)) or min(values[:2]) < max(width, height) / 20:
            raise InputError(f"The intrinsics {values} are not fx, fy, cx, cy in pixels for a {width}×{height} photo.")
        if not (0 <= values[2] <= width and 0 <= values[3] <= height):
            raise InputError(f"The principal point {values[2:]} is outside the {width}×{height} photo.")
        return Camera(width, height, *values), "given"
    if photo.exif_focal_px:
        return Camera.centred(width, height, photo.exif_focal_px), "exif"
    return None, "assumed"


def _checked(boxes: Boxes, width: int, height: int) -> list[GivenBox]:
    try:
        given = TypeAdapter(list[GivenBox]).validate_python(boxes)
    except ValidationError as error:
        raise InputError(f"Box {explain(error)}") from error
    for box in given:
        x1, y1, x2, y2 = box.box_2d
        if min(x2, width) - max(x1, 0) < 1 or min(y2, height) - max(y1, 0) < 1:
            raise InputError(f"The box {list(box.box_2d)} covers no whole pixel of the {width}×{height} photo.")
    return given
