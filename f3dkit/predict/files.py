"""From the paths that a user names to their photos, and to what tells one photo's results from another's."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from data_tools.errors import InputError
from data_tools.photos import PHOTO_SUFFIXES, UNREAD_IMAGE_SUFFIXES
from data_tools.store.ledger import folded, ledger_of
from f3dkit.export.formats import photo_digest
from f3dkit.export.summary import printable

log = logging.getLogger(__name__)


class PhotoKeys:
    """Identifies one command's photos by content, so that each replaces only its own earlier results."""

    def __init__(self, photos: Sequence[Path]) -> None:
        self.stems = {folded(photo.stem) for photo in photos}  # no other photo's results may be numbered into these
        self._uses = Counter[tuple[str, str]]()

    def take(self, path: Path, pixels: np.ndarray) -> str:
        """Copies of a photo that share a stem get a key each, since each may have boxes of its own."""
        digest = photo_digest(path, pixels)
        key = re.sub(r"(-\d+)+$", "", path.stem), digest  # a-2 is a name that the results of a may have
        self._uses[key] += 1
        return digest if (uses := self._uses[key]) == 1 else f"{digest}-{uses}"


def find_photos(paths: Sequence[Path]) -> list[Path]:
    """Each file, and the photos directly inside each folder, once. Images that are passed over are named."""
    photos = []
    for path in paths:
        if not path.is_dir():
            photos.append(path)
        elif inside := _photos_in(path):
            photos += inside
        else:
            raise InputError(f"{path} holds no photos ({', '.join(PHOTO_SUFFIXES)}).")
    return list({photo.absolute(): photo for photo in photos}.values())


def _photos_in(folder: Path) -> list[Path]:
    photos = []
    for path in sorted(folder.iterdir()):
        is_image = path.suffix.lower() in (*PHOTO_SUFFIXES, *UNREAD_IMAGE_SUFFIXES) and not path.is_dir()
        if not is_image or path.name.startswith("._") or ledger_of(folder).owns(path.name):  # "._": macOS's metadata
            continue
        if reason := _reason_to_pass_over(path):
            log.warning("Passed over %s: %s.", printable(path), reason)
        else:
            photos.append(path)
    return photos


def _reason_to_pass_over(path: Path) -> str | None:
    if path.suffix.lower() in UNREAD_IMAGE_SUFFIXES:
        return "convert it to JPEG or PNG to use it"
    if path.name.startswith("."):
        return "it is hidden"
    if path.suffix in (".png", ".tiff"):
        with suppress(Exception), Image.open(path) as image:  # a damaged photo is explained when it is read
            software = image.info.get("Software") if image.format == "PNG" else image.getexif()[ExifTags.Base.Software]
            if software == "f3dkit":
                return "f3dkit drew it"
    return None
