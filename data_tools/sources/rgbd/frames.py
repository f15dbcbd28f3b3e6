"""One photo, with its depth map and class map, as a view."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from data_tools.errors import explain
from data_tools.frames import Camera
from data_tools.photos import read_photo
from data_tools.settings import Split
from data_tools.sources.items import Reading
from data_tools.sources.rgbd.gravity import Shell, level_camera
from data_tools.sources.rgbd.mapping import UNLABELLED, LabelMapping
from data_tools.sources.rgbd.maps import check_proportions, read_depth_m, read_labels, resampled
from data_tools.sources.trees import read_file
from data_tools.store.views import EncodedView
from data_tools.views import Maps, Objects, View

_DECEIVE_SENSORS = {"window", "mirror"}
_FLIPS = (2, 3, 4)  # the EXIF orientations that keep the proportions, so that the maps can't be checked against them


@dataclass(frozen=True)
class Frame:
    image: Path
    depth: Path | None
    labels: Path | None


@dataclass(frozen=True)
class Capture:
    """What a folder's frames share."""

    intrinsics: tuple[float, float, float, float]  # fx, fy, cx, cy, in the photos' pixels
    mapping: LabelMapping | None
    metres_per_unit: float | None


def read_frame(
    frame: Frame, capture: Capture, size: tuple[int, int], group: str, split: Split, reading: Reading
) -> list[EncodedView]:
    image = read_photo(frame.image).pixels
    height, width = image.shape[:2]
    if (width, height) != size:
        raise ValueError(
            f"it is {width}×{height}, and the intrinsics are for the usual photo's {size[0]}×{size[1]}. "
            "Import each size from a folder of its own"
        )
    if _is_flipped_by_exif(frame.image):
        raise ValueError("its EXIF turns it over or mirrors it, and its maps may or may not follow. Save it upright")
    camera, mapping = Camera(width, height, *capture.intrinsics), UNLABELLED
    labels = np.zeros((height, width), np.uint8)
    if frame.labels and capture.mapping:
        with _blaming(frame.labels):
            mapping, values = capture.mapping, read_labels(frame.labels)
            check_proportions(values, width, height)
            labels = resampled(mapping.indices(values), width, height)

    def surely(*names: str) -> np.ndarray:
        return np.array([bool(own) and set(own) <= set(names) for own in mapping.classes])[labels]

    pose, floor_y_m, maps = None, np.nan, None
    if frame.depth:
        with _blaming(frame.depth):
            depth_m = read_depth_m(frame.depth, capture.metres_per_unit)
            check_proportions(depth_m, width, height)
            depth_m = resampled(depth_m, width, height) * ~surely(*_DECEIVE_SENSORS)
            shell = Shell(floor=surely("floor", "rug"), wall=surely("wall"), ceiling=surely("ceiling"))
            pose, floor_y_m = level_camera(camera, depth_m, shell)
        unknown_normal, no_instance = np.zeros((height, width, 3), np.int8), np.zeros((height, width), np.uint16)
        maps = Maps(depth_m, unknown_normal, no_instance, depth_m * (shell.floor | shell.wall | shell.ceiling))

    objects = Objects.without_shapes([], front_known=False)
    view = View(reading.name, group, split, camera, pose, floor_y_m, objects, True, label_classes=mapping.classes)
    return [EncodedView.of(view, image, maps, read_file(frame.image), labels)]


def _is_flipped_by_exif(path: Path) -> bool:
    with suppress(UnidentifiedImageError), Image.open(path) as image:  # a HEIC's decoder has turned it already
        return image.getexif().get(ExifTags.Base.Orientation) in _FLIPS
    return False


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, EOFError, SyntaxError) as error:
        raise ValueError(f"{path}: {explain(error)}") from error
