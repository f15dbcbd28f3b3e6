"""Textures for the mesh formats: as files, and in place of the vertex colours that most programs ignore."""

import io
from dataclasses import replace

import numpy as np
from PIL import Image

from f3dkit.export.materials import PbrMaterial
from f3dkit.export.part import Part, Primitive

_JPEG_QUALITY = 90
_MAX_PNG_TEXELS = 128 * 128  # a texture this small is kept exactly
_PALETTE_SIDE = 32  # texels


def image_file(pixels: np.ndarray) -> tuple[str, bytes]:
    """Its suffix and its data."""
    suffix, kind = (".png", "png") if pixels[..., 0].size <= _MAX_PNG_TEXELS else (".jpg", "jpeg")
    Image.fromarray(pixels).save(file := io.BytesIO(), kind, quality=_JPEG_QUALITY, compress_level=1)
    return suffix, file.getvalue()


def textured_primitives(parts: list[Part]) -> list[list[Primitive]]:
    """Each part's, with no vertex colours, and no texture of one colour. Matching objects hold the same list."""
    looks = {(part.mesh, part.materials): part for part in reversed(parts)}  # the first of each, as in the GLB
    primitives = {look: list(map(_textured, part.primitives)) for look, part in looks.items()}
    return [primitives[part.mesh, part.materials] for part in parts]


def without_plain_texture(material: PbrMaterial) -> PbrMaterial:
    if (texture := material.texture) is None or texture[..., 0].size > _MAX_PNG_TEXELS or np.ptp(texture, (0, 1)).any():
        return material
    return replace(material, colour=texture[0, 0] / 255, texture=None)


def _textured(primitive: Primitive) -> Primitive:
    if primitive.colours is None:
        return replace(primitive, material=without_plain_texture(primitive.material))
    texture, uv = _palette(primitive.colours)
    material = replace(primitive.material, colour=primitive.colours.mean(0), texture=texture)
    return replace(primitive, material=material, uv=uv, colours=None)


def _palette(colours: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A texture of the plane that best fits (V, 3) colours, and their (V, 2) places in it.

    Colour is linear in u and v, so it blends across a face as vertex colours do.
    """
    mean = colours.mean(0)
    axes = np.linalg.eigh(np.cov(colours.T))[1][:, 1:].T  # the two principal components
    places = (colours - mean) @ axes.T
    least, span = places.min(0), np.ptp(places, axis=0).clip(min=1e-6)
    steps = np.linspace(0, 1, _PALETTE_SIDE)
    texels = mean + (least + span * np.dstack(np.meshgrid(steps, steps[::-1]))) @ axes
    uv = ((places - least) / span * (_PALETTE_SIDE - 1) + 0.5) / _PALETTE_SIDE  # between the outer texels' centres
    return np.rint(255 * texels.clip(0, 1)).astype(np.uint8), uv
