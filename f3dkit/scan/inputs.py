"""From what a user names to the photos of a scan."""

import logging
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from data_tools.errors import InputError
from data_tools.photos import PHOTO_SUFFIXES, Photo, PhotoLike, read_photo
from f3dkit.predict.depth_files import DepthFiles
from f3dkit.predict.files import find_photos
from f3dkit.predict.intrinsics import Intrinsics
from f3dkit.predict.observation import DepthLike, Observation
from f3dkit.predict.projection import panorama_camera_of
from f3dkit.scan.scanning import MAX_BARE_PHOTOS, Source
from f3dkit.scan.transforms_file import TransformsFile

type Photos = str | os.PathLike[str] | Sequence[PhotoLike | Photo]
type Depths = str | os.PathLike[str] | Sequence[DepthLike | None]

_TRANSFORMS = "transforms.json"
log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Inputs:
    """Making one reads no photo, so what can be refused at once is."""

    sources: list[Source]
    poses: TransformsFile | None

    @classmethod
    def of(
        cls, photos: Photos, intrinsics: Intrinsics | None, depth: Depths | None, depth_scale: float | None
    ) -> Inputs:
        items = [photos] if isinstance(photos, str | os.PathLike) else photos
        if not isinstance(items, list | tuple) or not items:
            raise InputError("photos is a list of photos, a folder of them, or a transforms.json.")
        paths = [Path(item) for item in items if isinstance(item, str | os.PathLike)]
        if path := _transforms_path(paths, len(items)):
            if intrinsics is not None or depth is not None:
                raise InputError(f"{path} gives each photo's intrinsics and depth map, so give none beside it.")
            poses = TransformsFile(path)
            return cls(poses.sources(depth_scale), poses)
        if depth is None and depth_scale is not None:
            raise InputError("A depth scale needs depth maps.")
        is_by_stem = isinstance(depth, str | os.PathLike)
        if len(paths) == len(items):
            items = find_photos(paths)
        elif is_by_stem:
            raise InputError("A folder of depth maps needs photos that are files. Give a list with each one's map.")
        depth_of: Callable[[int], DepthLike | None]
        if isinstance(depth, str | os.PathLike):
            files = DepthFiles(Path(depth), find_photos(paths))
            items, depth_of = files.photos, lambda index: files.of(files.photos[index])
        elif depth is None or (isinstance(depth, list | tuple) and len(depth) == len(items)):
            depth_of = (depth or [None] * len(items)).__getitem__
        else:
            raise InputError(f"For {len(items)} photos, depth is a folder, or a list with each one's depth map.")
        if len(items) < 2:
            raise InputError("A scan needs several photos. For one photo or one panorama, use `f3d predict`.")
        if len(items) > MAX_BARE_PHOTOS:
            raise InputError(
                f"There are {len(items)} photos, and a scan takes {MAX_BARE_PHOTOS} that have no poses. "
                f"Choose fewer, or give their poses in a {_TRANSFORMS}."
            )

        def read(index: int, name: str) -> Observation:
            photo = read_photo(items[index], name)
            if intrinsics is None and panorama_camera_of(photo, None):
                raise InputError(f"{photo.name} is a panorama, which `f3d predict` takes by itself.")
            try:
                own_depth = depth_of(index)
                return Observation.read(photo, intrinsics, own_depth, None if own_depth is None else depth_scale)
            except InputError as error:
                raise InputError(f"{photo.name}: {error}") from error

        places = zip(_names(items), (str(own.parent) if isinstance(own, Path) else "" for own in items), strict=True)
        return cls([Source(name, partial(read, n, name), folder) for n, (name, folder) in enumerate(places)], None)


def _transforms_path(paths: list[Path], count: int) -> Path | None:
    """One that is named, or that is in a folder with no photos of its own, as nerfstudio's are."""
    if files := [path for path in paths if path.suffix.lower() == ".json"]:
        if count > 1:
            raise InputError(f"{files[0]} names its own photos, so give it alone.")
        return files[0]
    if count == len(paths) == 1 and (path := paths[0] / _TRANSFORMS).is_file():
        if not any(own.suffix.lower() in PHOTO_SUFFIXES for own in paths[0].iterdir()):
            return path
        log.info("The folder's photos are taken without poses. To use its %s, name that.", _TRANSFORMS)
    return None


def _names(items: Sequence[PhotoLike | Photo]) -> list[str]:
    """File names, or whole paths if two would be the same."""
    paths = [Path(own if isinstance(own, str | os.PathLike) else f"photo {n}") for n, own in enumerate(items, 1)]
    return [path.name if len({own.name for own in paths}) == len(paths) else path.as_posix() for path in paths]
