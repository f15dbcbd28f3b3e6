"""The formats that a scene can be written in."""

import hashlib
from collections.abc import Collection, Container
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from data_tools.errors import InputError

if TYPE_CHECKING:
    import numpy as np

    from data_tools.photos import Photo, PhotoLike
    from f3dkit.export.part import Part
    from f3dkit.scene import Scene

SUFFIXES = {
    "json": (".json", ".npz"),
    "glb": (".glb",),
    "png": (".png",),
    "html": (".html",),
    "obj": (".obj",),
    "ply": (".ply",),
    "voxels": (".zip",),
    "depth": (".tiff",),
}
DEFAULT_FORMATS = ("json", "glb", "png", "html")
_MAIN_SUFFIXES = (".json", ".glb")  # a stranger's file of these would pass for part of the result beside it


def export(
    scene: Scene,
    photo: PhotoLike | Photo,
    folder: Path | str,
    stem: str,
    formats: Collection[str] = DEFAULT_FORMATS,
    note: str = "",
) -> list[Path]:
    """Write `folder`/`stem` in each format, and return the paths. `note` is shown on the picture and the page.

    Earlier results of that name are replaced. If any other file is in the way, the stem is numbered.
    """
    from data_tools.photos import read_photo  # imports are late throughout, so that no format pays for another's
    from data_tools.store.ledger import ledger_of

    if unknown := set(formats) - set(SUFFIXES):
        raise InputError(f"{min(unknown)!r} is not one of the formats: {', '.join(SUFFIXES)}.")
    pixels, camera, place = read_photo(photo).pixels, scene.camera, Path(folder, f"{stem}.json")
    if pixels.shape[:2] != (camera.height, camera.width):
        raise InputError(f"The scene is of a {camera.width}×{camera.height} photo, unlike the one given with it.")
    contents = _Contents(scene, pixels, stem, note)
    written = ledger_of(place.parent).write_set(
        place.stem, contents.by_suffix(formats), photo_digest(photo, pixels), replaces_any_source=True
    )
    contents.list_in_index(written, stem)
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
) -> list[Path]:
    """Like `export`, under the photo's stem, but it replaces only the results of the photo with this key.

    Those in other formats stay if they show the same scene, or were edited.
    """
    from data_tools.store.ledger import ledger_of

    contents = _Contents(scene, pixels, photo_path.stem, note)
    written = ledger_of(folder).write_set(
        photo_path.stem,
        contents.by_suffix(formats),
        photo_key,
        edition=hashlib.sha256(b"".join(contents.scene_files.values())).hexdigest(),
        avoided_stems=avoided_stems,
        related_suffixes=_MAIN_SUFFIXES,
    )
    contents.list_in_index(written, photo_path.name)
    return written


def photo_digest(photo: PhotoLike | Photo, pixels: np.ndarray) -> str:
    """Of its file, or if it has none that can be read again, of its pixels."""
    from data_tools.store.files import file_digest

    if isinstance(photo, str | Path) and Path(photo).is_file():
        return file_digest(Path(photo))
    return hashlib.sha256(pixels.tobytes()).hexdigest()


@dataclass(eq=False)
class _Contents:
    scene: Scene
    pixels: np.ndarray
    title: str
    note: str

    def by_suffix(self, formats: Collection[str]) -> dict[str, bytes]:
        others = {SUFFIXES[name][0]: self._of(name) for name in SUFFIXES if name in formats and name != "json"}
        return self.scene_files | others if "json" in formats else others

    def list_in_index(self, written: list[Path], title: str) -> None:
        from f3dkit.export.index import save_card

        for page in (path for path in written if path.suffix == ".html"):
            save_card(page, title, self.scene, self.pixels)

    @cached_property
    def scene_files(self) -> dict[str, bytes]:
        with TemporaryDirectory() as folder:
            return {path.suffix: path.read_bytes() for path in self.scene.save(Path(folder, "scene.json"))}

    def _of(self, name: str) -> bytes:
        if name == "glb":
            return self._glb
        if name == "png":
            from f3dkit.export.picture import picture_bytes

            return picture_bytes(self.scene, self.pixels, self.note)
        if name == "html":
            from f3dkit.export.pages import scene_page_bytes

            return scene_page_bytes(self.scene, self.pixels, self._glb, self.title, self.note)
        from f3dkit.export import plain_formats

        return {
            "obj": lambda: plain_formats.obj_bytes(self._parts),
            "ply": lambda: plain_formats.ply_bytes(self.scene, self._parts),
            "voxels": lambda: plain_formats.binvox_zip_bytes(self.scene),
            "depth": lambda: plain_formats.depth_tiff_bytes(self.scene),
        }[name]()

    @cached_property
    def _parts(self) -> list[Part]:
        from f3dkit.export.parts import scene_parts

        return scene_parts(self.scene, self.pixels)

    @cached_property
    def _glb(self) -> bytes:
        from f3dkit.export.glb import glb_bytes

        return glb_bytes(self.scene, self._parts)
