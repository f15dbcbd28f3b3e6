"""The table of formats. Imports are late throughout, so that no format pays for another's."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, NamedTuple

from data_tools.store.bundles import Bundle, Content

if TYPE_CHECKING:
    import numpy as np

    from f3dkit.export.part import Part
    from f3dkit.scene import Scene

_BLANK_SIDE, _BLANK_GREY = 1024, 235


@dataclass(eq=False)
class Subject:
    """What is to be written, and the work that several formats share."""

    scene: Scene
    photo: np.ndarray | None  # None for the scene's own reduced copy, if it has one
    title: str
    note: str
    units: str  # of the figures that people read

    @cached_property
    def pixels(self) -> np.ndarray:
        """For the formats that show the photo: that, at any size, or else a blank."""
        import numpy as np

        known, camera = self._known_pixels, self.scene.camera.fitted(_BLANK_SIDE)
        known = self.scene.views[0].pixels if known is None and self.scene.views else known
        return np.full((camera.height, camera.width, 3), _BLANK_GREY, np.uint8) if known is None else known

    @property
    def _known_pixels(self) -> np.ndarray | None:
        return self.scene.pixels if self.photo is None else self.photo

    @cached_property
    def json_and_npz(self) -> list[bytes]:
        scene = replace(self.scene, pixels=self._known_pixels)
        with TemporaryDirectory() as folder:
            return [path.read_bytes() for path in scene.save(Path(folder, "scene.json"))]

    @cached_property
    def parts(self) -> list[Part]:
        from f3dkit.export.parts import scene_parts

        return scene_parts(self.scene, self.photo)

    @cached_property
    def glb(self) -> bytes:
        from f3dkit.export.glb import glb_bytes

        return glb_bytes(self.scene, self.parts)


class OptionalLibrary(NamedTuple):
    module: str
    package: str
    extra: str  # of f3dkit's, which installs it


class Format(NamedTuple):
    suffix: str
    write: Callable[[Subject], Content]
    library: OptionalLibrary | None = None


def _json(subject: Subject) -> Content:
    document, arrays = subject.json_and_npz
    return lambda stem: Bundle(document, {f"{stem}.npz": arrays})


def _png(subject: Subject) -> Content:
    from f3dkit.export.picture import picture_bytes

    return picture_bytes(subject.scene, subject.pixels, subject.note, subject.units)


def _svg(subject: Subject) -> Content:
    from f3dkit.export.svg import svg_bytes

    return svg_bytes(subject.scene, subject.title, subject.units)


def _dxf(subject: Subject) -> Content:
    from f3dkit.export.dxf import dxf_bytes

    return dxf_bytes(subject.scene, subject.title, subject.units)


def _html(subject: Subject) -> Content:
    from f3dkit.export.scene_page import scene_page_bytes

    return scene_page_bytes(subject.scene, subject.pixels, subject.glb, subject.title, subject.note, subject.units)


def _obj(subject: Subject) -> Content:
    from f3dkit.export.obj import obj_content

    return obj_content(subject.parts)


def _sh3d(subject: Subject) -> Content:
    from f3dkit.export.sh3d import sh3d_bytes

    return sh3d_bytes(subject.scene, subject.parts, subject.title)


def _usdz(subject: Subject) -> Content:
    from f3dkit.export.usdz import usdz_bytes

    return usdz_bytes(subject.scene, subject.parts, subject.title)


def _mjcf(subject: Subject) -> Content:
    from f3dkit.export.mjcf import mjcf_content

    return mjcf_content(subject.scene, subject.parts, subject.title)


def _ply(subject: Subject) -> Content:
    from f3dkit.export.plain_formats import ply_bytes

    return ply_bytes(subject.scene, subject.parts)


def _voxels(subject: Subject) -> Content:
    from f3dkit.export.plain_formats import binvox_zip_bytes

    return binvox_zip_bytes(subject.scene)


def _depth(subject: Subject) -> Content:
    from f3dkit.export.plain_formats import depth_tiff_bytes

    return depth_tiff_bytes(subject.scene)


FORMATS = {
    "json": Format(".json", _json),
    "glb": Format(".glb", lambda subject: subject.glb),
    "png": Format(".png", _png),
    "html": Format(".html", _html),
    "svg": Format(".svg", _svg),
    "dxf": Format(".dxf", _dxf),
    "obj": Format(".obj", _obj),
    "sh3d": Format(".sh3d", _sh3d),
    "usdz": Format(".usdz", _usdz, OptionalLibrary("pxr", "usd-core", "usd")),
    "mjcf": Format(".xml", _mjcf),
    "ply": Format(".ply", _ply),
    "voxels": Format(".zip", _voxels),
    "depth": Format(".tiff", _depth),
}
