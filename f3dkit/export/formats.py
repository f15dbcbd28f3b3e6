"""Writing a scene's files into a folder, without harm to what is there."""

import hashlib
import logging
import os
from collections.abc import Collection, Container
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from data_tools.errors import InputError
from f3dkit.export.writers import FORMATS, Subject

if TYPE_CHECKING:
    import numpy as np

    from data_tools.photos import Photo, PhotoLike
    from data_tools.store.bundles import Content
    from f3dkit.scene import Scene

SUFFIXES = {name: own.suffix for name, own in FORMATS.items()}
UNITS = ("metric", "imperial")
DEFAULT_FORMATS = ("json", "glb", "png", "html")
_MAIN_SUFFIXES = (".json", ".glb")  # a stranger's file of these would pass for part of the result beside it
_COLOURLESS_FORMATS = {"json", "svg", "dxf", "voxels", "depth"}
log = logging.getLogger(__name__)


def check_formats(formats: Collection[str], units: str = "metric") -> None:
    """Raise an InputError if one is unknown, or its library is not installed. Call it before any long work."""
    if unknown := set(formats) - set(FORMATS):
        raise InputError(f"{min(unknown)!r} is not one of the formats: {', '.join(FORMATS)}.")
    if units not in UNITS:
        raise InputError(f"units is {' or '.join(map(repr, UNITS))}, not {units!r}.")
    for name in formats:
        if (library := FORMATS[name].library) and not find_spec(library.module):
            remedy = f"Install it with `pip install {library.package}`, or with f3dkit's `{library.extra}` extra"
            raise InputError(f"The {name} format needs {library.package}. {remedy}.")


def export(
    scene: Scene,
    photo: PhotoLike | Photo | None,
    folder: Path | str,
    stem: str,
    formats: Collection[str] = DEFAULT_FORMATS,
    note: str = "",
    *,
    units: str = "metric",
) -> list[Path]:
    """Write `folder`/`stem` in each format, and return the paths. `note` is shown on the picture and the page.

    Earlier results of that name are replaced. If any other file is in the way, the stem is numbered. With no `photo`,
    colours come from the scene's own copy of it, or else are plain.
    """
    from data_tools.store.ledger import ledger_of  # imports are late throughout, so that `f3d --help` is quick

    check_formats(formats, units)
    subject, place = Subject(scene, _pixels_of(photo, scene), stem, note, units), Path(folder, f"{stem}.json")
    written = ledger_of(place.parent).write_set(
        place.stem, _contents(subject, formats), photo_digest(photo, subject.pixels), replaces_any_source=True
    )
    _list_in_index(subject, written, stem)
    return written


def export_prediction(
    scene: Scene,
    photo_path: Path,
    pixels: np.ndarray,
    folder: Path,
    formats: Collection[str],
    note: str,
    photo_key: str,
    avoided_stems: Container[str],
    *,
    units: str = "metric",
) -> list[Path]:
    """Like `export`, under the photo's stem, but it replaces only the results of the photo with this key.

    Those in other formats stay if they show the same scene, or were edited.
    """
    from data_tools.store.ledger import ledger_of

    subject = Subject(scene, pixels, photo_path.stem, note, units)
    written = ledger_of(folder).write_set(
        photo_path.stem,
        _contents(subject, formats),
        photo_key,
        edition=hashlib.sha256(b"".join(subject.json_and_npz)).hexdigest(),
        avoided_stems=avoided_stems,
        related_suffixes=_MAIN_SUFFIXES,
    )
    _list_in_index(subject, written, photo_path.name)
    return written


def export_saved(
    json_path: Path, folder: Path, formats: Collection[str], photo: Path | None = None, *, units: str = "metric"
) -> list[Path]:
    """Like `export`, under the JSON's stem. The files join the results that it was written with, and delete none."""
    from data_tools.store.ledger import ledger_of
    from f3dkit.export.completing import with_layout_depth, with_voxels
    from f3dkit.export.summary import printable
    from f3dkit.scene import Scene

    check_formats(formats, units)
    scene = Scene.load(json_path, needs_arrays=False)
    if "json" in formats:
        scene = with_layout_depth(with_voxels(scene))
    if photo is None and scene.pixels is None and set(formats) - _COLOURLESS_FORMATS:
        remedy = "Keep the original NPZ beside it, or give --photo"
        log.warning("%s has no photo with it, so its colours are plain. %s.", printable(json_path), remedy)
    try:
        subject = Subject(scene, _pixels_of(photo, scene), json_path.stem, "", units)
        contents = _contents(subject, formats)
    except InputError as error:
        raise InputError(f"{json_path}: {error}") from error
    source, edition = ledger_of(json_path.parent).origin(json_path.name)
    if not source:  # we didn't write it, and edits change its content, so it is known by its place
        place = json_path.name if json_path.parent.resolve() == folder.resolve() else json_path.resolve()
        source = hashlib.sha256(os.fsencode(place)).hexdigest()
    written = ledger_of(folder).write_set(json_path.stem, contents, source, edition=edition, keeps_other_editions=True)
    _list_in_index(subject, written, json_path.stem)
    return written


def photo_digest(photo: PhotoLike | Photo | None, pixels: np.ndarray) -> str:
    """Of its file, or if it has none that can be read again, of its pixels."""
    from data_tools.store.files import file_digest

    if isinstance(photo, str | Path) and Path(photo).is_file():
        return file_digest(Path(photo))
    return hashlib.sha256(pixels.tobytes()).hexdigest()


def _pixels_of(photo: PhotoLike | Photo | None, scene: Scene) -> np.ndarray | None:
    from data_tools.photos import read_photo

    if photo is None:
        return None
    pixels, camera = read_photo(photo).pixels, scene.camera
    if pixels.shape[:2] != (camera.height, camera.width):
        raise InputError(f"The scene is of a {camera.width}×{camera.height} photo, unlike the one given with it.")
    return pixels


def _contents(subject: Subject, formats: Collection[str]) -> dict[str, Content]:
    return {own.suffix: own.write(subject) for name, own in FORMATS.items() if name in formats}


def _list_in_index(subject: Subject, written: list[Path], title: str) -> None:
    from f3dkit.export.index import save_card

    for page in (path for path in written if path.suffix == ".html"):
        save_card(page, title, subject.scene, subject.pixels)
