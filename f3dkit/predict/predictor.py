"""The object that `f3dkit.load` returns."""

import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

import numpy as np
import torch
from threadpoolctl import ThreadpoolController

from data_tools.errors import InputError
from data_tools.photos import Photo, PhotoLike, is_photo_like
from data_tools.taxonomy import ALL_CLASSES
from f3dkit.methods import load_model
from f3dkit.predict.boxes_file import GivenBox, category_name, checked_boxes, unknown_class_message
from f3dkit.predict.finishing import SHAPES, finished
from f3dkit.predict.intrinsics import Intrinsics, is_one_camera, unusual_camera_message
from f3dkit.predict.model import Study, Surveyor
from f3dkit.predict.observation import DepthLike, NotARoomError, Observation
from f3dkit.predict.projection import SWEEP_ADVICE, SWEEP_ASPECT, panorama_camera_of
from f3dkit.runs import Run
from f3dkit.scene import Scene
from f3dkit.scene.scaling import Measurements, scaled_to

if TYPE_CHECKING:
    from f3dkit.library import Library
    from f3dkit.scan.assembly import Chooser
    from f3dkit.scan.inputs import Depths, Inputs, Photos

type Boxes = Sequence[GivenBox | Mapping[str, object]]


@contextmanager
def _sparing_cores() -> Iterator[None]:
    """NumPy's and SciPy's idle threads spin, and so take the cores from PyTorch's. Their own work here is small."""
    with ThreadpoolController().select(prefix="libscipy_openblas").limit(limits=1):
        yield


class Predictor:
    def __init__(
        self,
        run: Run,
        device: str | torch.device = "auto",
        shapes: str = "fitted",
        settle: bool = True,
        library: Path | None = None,
    ) -> None:
        if not isinstance(shapes, str) or shapes not in SHAPES:
            raise InputError(f'shapes is "fitted" or "free", not {reprlib.repr(shapes)}.')
        if not isinstance(settle, bool | np.bool_):
            raise InputError(f"settle is True or False, not {reprlib.repr(settle)}.")
        if not isinstance(device, str | torch.device):
            raise InputError(f'device is a name such as "auto", "cpu" or "cuda", not {reprlib.repr(device)}.')
        self.run, self._shapes, self._settles = run, shapes, settle
        self._model = load_model(run, str(device))
        self.library = None if library is None else _opened_library(library, self._model.classes)

    @_sparing_cores()
    def predict(
        self,
        photo: PhotoLike | Photo,
        intrinsics: Intrinsics | None = None,
        boxes: Boxes | None = None,
        min_score: float | None = None,
        *,
        force: bool = False,
        camera_height_m: float | None = None,
        ceiling_height_m: float | None = None,
        length: Sequence[float] | None = None,
        depth: DepthLike | None = None,
        depth_scale: float | None = None,
        panorama: bool | None = None,
    ) -> Scene:
        """`photo` is a path, a file's bytes, an open file, a PIL image or an RGB array.

        `intrinsics` is fx, fy, cx, cy in its pixels, or their 3×3 matrix. With `boxes`, each
        {"box_2d": [x1, y1, x2, y2], "category": optional}, the scene has one object per box, in order. Otherwise it has
        the objects found with at least `min_score`, best first, and a photo that doesn't look like a room raises
        `NotARoomError`, unless `force` is set.

        Either height sets the scale, as does a `length` of x1, y1, x2, y2 in pixels and then metres, or a `depth` map.
        Its integers are millimetres and its floats metres, unless `depth_scale` gives the metres in one unit.

        A 360° panorama is known by itself, unless `intrinsics` or `boxes` are given. `panorama` overrides that.
        """
        _check_options(min_score, force, panorama)
        measurements = Measurements(camera_height_m, ceiling_height_m, length)
        observation = Observation.read(photo, intrinsics, depth, depth_scale)
        photo, camera, model = observation.photo, observation.camera, self._model
        least_score = model.default_min_score if min_score is None else float(min_score)
        is_ordinary = intrinsics is not None or boxes is not None
        if is_ordinary and panorama:
            raise InputError("A panorama takes neither intrinsics nor boxes.")
        if not is_ordinary and (sphere := panorama_camera_of(photo, panorama)):
            from f3dkit.scan.panorama import panorama_scene  # late, so that one photo doesn't pay for its imports

            scene = panorama_scene(self._surveyor("A panorama"), observation, sphere, least_score, force, self._chooser)
            return finished(scaled_to(scene, measurements), self._shapes, self._settles, least_score)
        given = None if boxes is None else checked_boxes(boxes, *photo.pixels.shape[1::-1])
        if given is None and not model.can_detect:
            raise InputError(f"The run {self.run.name} can't find objects before stage 2. Train on, or give boxes.")
        study = observation.studied_by(model, knows_height=camera_height_m is not None)
        if not study.looks_like_a_room and given is None and not force:
            raise NotARoomError(
                f"{photo.name} doesn't look like a room. Use --force (force=True in Python) to go on anyway."
            )
        scene = study.find(least_score) if given is None else self._from_boxes(study, given)
        scene = scaled_to(scene, measurements)
        if self.library:
            from f3dkit.library.encoder import reusable_tokens

            scene = self.library.choose(scene, photo.pixels, reusable_tokens(self.run, study))
        scene = finished(scene, self._shapes, self._settles, least_score)
        if not study.looks_like_a_room:
            scene = scene.with_warning("not-a-room", "The photo doesn't look like a room, so don't rely on the scene.")
        if intrinsics is None and photo.exif_doubt:
            scene = scene.with_warning("exif-resized" if camera else "exif-cropped", photo.exif_doubt)
        if camera and (message := unusual_camera_message(camera)):
            scene = scene.with_warning("unusual-intrinsics", message)
        if intrinsics is None and panorama is None and scene.camera.width >= SWEEP_ASPECT * scene.camera.height:
            scene = scene.with_warning("sweep-panorama", f"The photo is as wide as a panorama. {SWEEP_ADVICE}")
        return scene

    @_sparing_cores()
    def scan(
        self,
        photos: Photos | Inputs,
        intrinsics: Intrinsics | None = None,
        min_score: float | None = None,
        *,
        force: bool = False,
        camera_height_m: float | None = None,
        ceiling_height_m: float | None = None,
        length: Sequence[float] | None = None,
        depth: Depths | None = None,
        depth_scale: float | None = None,
    ) -> Scene:
        """One scene from a list or a folder of photos of one room, or from a transforms.json.

        It is in the first placed photo's frame, and `camera_height_m` and `length` are of the first photo.
        `depth` is a folder, or lists each photo's map. Each photo that is left out is named in a warning.
        """
        from f3dkit.scan.inputs import Inputs
        from f3dkit.scan.scanning import Scan

        _check_options(min_score, force)
        measurements, model, scan = (
            Measurements(camera_height_m, ceiling_height_m, length),
            self._surveyor("A scan"),
            Scan(),
        )
        inputs = photos if isinstance(photos, Inputs) else Inputs.of(photos, intrinsics, depth, depth_scale)
        scan.read(model, inputs.sources, force)
        source = (
            scan.place_by_poses(inputs.poses.name, inputs.poses.may_be_metric)
            if inputs.poses
            else scan.place_by_matches()
        )
        if (camera_height_m or length is not None) and scan.frames[0].name != (first := inputs.sources[0].name):
            raise InputError(f"The measurement is of the first photo, {first}, which is left out: {scan.left_out[0]}")
        least_score = self._model.default_min_score if min_score is None else float(min_score)
        scene = scaled_to(scan.scene(source, least_score, self._chooser), measurements)
        return finished(scene, self._shapes, self._settles, least_score)

    def predict_many(
        self,
        photos: Iterable[PhotoLike | Photo],
        intrinsics: Intrinsics | Sequence[Intrinsics | None] | None = None,
        boxes: Sequence[Boxes | None] | None = None,
        min_score: float | None = None,
        *,
        force: bool = False,
        camera_height_m: float | None = None,
        ceiling_height_m: float | None = None,
        depth: Sequence[DepthLike | None] | None = None,
        depth_scale: float | None = None,
    ) -> list[Scene]:
        """`intrinsics` are those of all the photos, or a list with each one's. `boxes` and `depth` list each one's."""
        _check_options(min_score, force)
        if not _is_batch(photos):
            raise InputError(f"photos is a list of photos, not {type(photos).__name__}.")
        if boxes is not None and not _is_batch(boxes):
            raise InputError(f"For several photos, boxes is a list with each one's boxes, not {type(boxes).__name__}.")
        photos = list(photos)
        cameras: Any = [intrinsics] * len(photos) if is_one_camera(intrinsics) else intrinsics
        boxes = [None] * len(photos) if boxes is None else list(boxes)
        if not len(photos) == len(cameras) == len(boxes):
            raise InputError(
                f"For {len(photos)} photos, there are {len(cameras)} intrinsics and {len(boxes)} box lists."
            )
        depths = [None] * len(photos) if depth is None else depth
        if not isinstance(depths, list | tuple) or len(depths) != len(photos):
            raise InputError(f"For {len(photos)} photos, depth is a list with each one's depth map.")
        predict = partial(self.predict, force=force, camera_height_m=camera_height_m, ceiling_height_m=ceiling_height_m)
        return [
            predict(
                photo,
                camera,
                own_boxes,
                min_score,
                depth=own_depth,
                depth_scale=None if own_depth is None else depth_scale,
            )
            for photo, camera, own_boxes, own_depth in zip(photos, cameras, boxes, depths, strict=True)
        ]

    @overload
    def __call__(self, photo: PhotoLike | Photo, *options: Any, **named: Any) -> Scene: ...
    @overload
    def __call__(self, photo: Iterable[PhotoLike | Photo], *options: Any, **named: Any) -> list[Scene]: ...
    def __call__(self, photo: Any, *options: Any, **named: Any) -> Scene | list[Scene]:
        """`predict`, or `predict_many` for several photos or a 4D array."""
        return (self.predict_many if _is_batch(photo) else self.predict)(photo, *options, **named)

    def _surveyor(self, subject: str) -> Surveyor:
        if not isinstance(self._model, Surveyor) or not self._model.can_survey:
            raise InputError(f"{subject} needs a whole-room run, such as the shipped lift. {self.run.name} is not one.")
        return self._model

    @property
    def _chooser(self) -> Chooser | None:
        return self.library.choose if self.library else None

    def _from_boxes(self, study: Study, given: list[GivenBox]) -> Scene:
        classes = self._model.classes
        names = [category_name(box.category, classes) for box in given]
        scene = study.given(np.reshape([box.box_2d for box in given], (-1, 4)), names)
        for name in names:
            if name and classes and name not in classes:
                scene = scene.with_warning("unknown-class", unknown_class_message(name, classes))
        return scene


def _opened_library(path: Path, own_classes: tuple[str, ...]) -> Library:
    from f3dkit.library import Library  # late, since its mesh readers take a while to import

    return Library(path, tuple(dict.fromkeys((*ALL_CLASSES, *own_classes))))


def _is_batch(value: object) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim == 4
    return isinstance(value, Iterable) and not isinstance(value, Mapping) and not is_photo_like(value)


def _check_options(min_score: object, force: object, panorama: object = None) -> None:
    if not isinstance(panorama, bool | None):
        raise InputError(f"panorama is True, False or None, not {reprlib.repr(panorama)}.")
    is_score = isinstance(min_score, Real) and not isinstance(min_score, bool) and 0 <= float(min_score) <= 1
    if min_score is not None and not is_score:
        raise InputError(f"min_score is a number from 0 to 1, not {reprlib.repr(min_score)}.")
    if not isinstance(force, bool | np.bool_):
        raise InputError(f"force is True or False, not {reprlib.repr(force)}.")
