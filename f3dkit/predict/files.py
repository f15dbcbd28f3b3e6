"""From the paths that a user names to the files that they get."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from data_tools.errors import InputError
from data_tools.photos import PHOTO_SUFFIXES
from f3dkit.scene import Scene

# Something that stands near the start of each kind of file that we write.
_SIGNATURES = {".json": b'"intrinsics_source"', ".npz": b"voxels.npy", ".glb": b"f3dkit", ".png": b"f3dkit"}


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


def check_nothing_is_lost(folder: Path, stems: Sequence[str], formats: Collection[str]) -> None:
    """Earlier results may be replaced, but not a user's own files, such as the photo room.png by its picture."""
    for name in {*formats, "npz"} if "json" in formats else formats:
        for path in (folder / f"{stem}.{name}" for stem in stems):
            if path.exists() and not _is_our_output(path):
                raise InputError(
                    f"{path} is not an earlier result, and would be replaced. Choose another --out folder."
                )


def write_outputs(
    scene: Scene, pixels: np.ndarray, folder: Path, stem: str, formats: Collection[str], note: str = ""
) -> list[Path]:
    """`note` is printed on the picture."""
    written = scene.save(folder / f"{stem}.json") if "json" in formats else []
    if "glb" in formats:
        from f3dkit.export.glb import write_glb  # late: these libraries take a second to import

        written.append(write_glb(scene, pixels, folder / f"{stem}.glb"))
    if "png" in formats:
        from f3dkit.export.picture import write_picture

        written.append(write_picture(scene, pixels, folder / f"{stem}.png", note))
    return written


def _is_photo(path: Path) -> bool:
    return path.suffix.lower() in PHOTO_SUFFIXES and not path.name.startswith(".") and not _is_our_output(path)


def _is_our_output(path: Path) -> bool:
    if path.suffix not in _SIGNATURES or not path.is_file():
        return False
    with path.open("rb") as file:
        return _SIGNATURES[path.suffix] in file.read(512)
