"""The formats that a scene can be written in."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from data_tools.errors import InputError

if TYPE_CHECKING:
    import numpy as np

    from data_tools.photos import Photo, PhotoLike
    from f3dkit.export.parts import Part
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
_SIGNATURES = {".json": b'"intrinsics_source"', ".npz": b"voxels.npy"}  # the others name us


def export(
    scene: Scene,
    photo: PhotoLike | Photo,
    folder: Path | str,
    stem: str,
    formats: Collection[str] = DEFAULT_FORMATS,
    note: str = "",
) -> list[Path]:
    """Write `folder`/`stem` in each format, and return the paths. `note` is shown on the picture and the page."""
    from data_tools.photos import read_photo  # imports are late throughout, so that no format pays for another's
    from data_tools.store.files import write_bytes

    if unknown := set(formats) - set(SUFFIXES):
        raise InputError(f"{min(unknown)!r} is not one of the formats: {', '.join(SUFFIXES)}.")
    pixels, folder, camera = read_photo(photo).pixels, Path(folder), scene.camera
    if pixels.shape[:2] != (camera.height, camera.width):
        raise InputError(f"The scene is of a {camera.width}×{camera.height} photo, unlike the one given with it.")
    check_nothing_is_lost(folder, [stem], formats)
    contents = _Contents(scene, pixels, stem, note)
    written = scene.save(folder / f"{stem}.json") if "json" in formats else []
    for name in (name for name in SUFFIXES if name in formats and name != "json"):
        written.append(folder / f"{stem}{SUFFIXES[name][0]}")
        write_bytes(written[-1], contents.of(name))
    return written


def check_nothing_is_lost(folder: Path, stems: Collection[str], formats: Collection[str]) -> None:
    """Earlier results may be replaced, but not a user's own files, such as the photo room.png by its picture."""
    from data_tools.store.files import require_replaceable

    paths = (folder / f"{stem}{suffix}" for stem in stems for name in formats for suffix in SUFFIXES[name])
    require_replaceable(paths, is_our_output)


def is_our_output(path: Path) -> bool:
    from data_tools.store.files import is_signed

    is_our_kind = any(path.suffix in suffixes for suffixes in SUFFIXES.values())
    return is_our_kind and is_signed(path, _SIGNATURES.get(path.suffix, b"f3dkit"))


@dataclass(eq=False)
class _Contents:
    scene: Scene
    pixels: np.ndarray
    title: str
    note: str

    def of(self, name: str) -> bytes:
        from f3dkit.export import pages, picture, plain_formats

        return {
            "glb": lambda: self._glb,
            "png": lambda: picture.picture_bytes(self.scene, self.pixels, self.note),
            "html": lambda: pages.scene_page_bytes(self.scene, self.pixels, self._glb, self.title, self.note),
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
