"""From the paths that a user names to their photos, and to the names of the results."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from data_tools.errors import InputError
from data_tools.photos import PHOTO_SUFFIXES
from f3dkit.export.formats import is_our_output


def find_photos(paths: Sequence[Path]) -> list[Path]:
    """Each file, and the photos directly inside each folder, once."""
    photos = []
    for path in paths:
        if not path.is_dir():
            photos.append(path)
        elif inside := list(filter(_is_photo, sorted(path.iterdir()))):
            photos += inside
        else:
            raise InputError(f"{path} holds no photos ({', '.join(PHOTO_SUFFIXES)}).")
    return list({photo.absolute(): photo for photo in photos}.values())


def output_stems(photos: Sequence[Path]) -> list[str]:
    """Each photo's stem, numbered from the second on where file systems would take two for the same."""

    def folded(stem: str) -> str:
        return unicodedata.normalize("NFC", stem).casefold()

    taken, uses, stems = {folded(photo.stem) for photo in photos}, Counter[str](), []
    for photo in photos:
        stem = photo.stem
        uses[folded(stem)] += 1
        if (number := uses[folded(stem)]) > 1:
            while folded(stem := f"{photo.stem}-{number}") in taken:
                number += 1
            taken.add(folded(stem))
        stems.append(stem)
    return stems


def _is_photo(path: Path) -> bool:
    return path.suffix.lower() in PHOTO_SUFFIXES and not path.name.startswith(".") and not is_our_output(path)
