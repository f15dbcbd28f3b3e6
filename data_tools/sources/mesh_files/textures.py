"""Images to textures. One that can't be read leaves its material a plain colour."""

import posixpath
from collections.abc import Callable
from functools import lru_cache, partial
from io import BytesIO

import numpy as np
from PIL import Image, UnidentifiedImageError

from data_tools.meshes import TEXTURE_SIDE
from data_tools.photos import MAX_PIXELS
from data_tools.sources.notes import Note
from data_tools.sources.trees import Tree

_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "AVIF", "DDS", "PPM", "PSD", "SGI", "JPEG2000", "TGA")


def read_texture(tree: Tree, name: str, note: Note) -> np.ndarray | None:
    return texture_from(partial(tree.read, name), tree.label(posixpath.normpath(name)), note)


def texture_from(read: Callable[[], bytes], subject: str, note: Note) -> np.ndarray | None:
    try:
        return _decode(read())
    except UnidentifiedImageError:
        note("texture", subject, ValueError("it is not an image in a format that can be read"))
    except Exception as error:  # decoders fail on damaged files in every way imaginable
        note("texture", subject, error)
    return None


@lru_cache(maxsize=64)
def _decode(data: bytes) -> np.ndarray:
    image: Image.Image = Image.open(BytesIO(data), formats=_FORMATS)
    if image.width * image.height > MAX_PIXELS:
        raise ValueError(f"it has more than the limit of {MAX_PIXELS // 10**6} megapixels")
    image.draft("RGB", (TEXTURE_SIDE, TEXTURE_SIDE))
    if image.mode.startswith("I;16"):  # converting would clip it to white
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    return np.asarray(image.convert("RGB").resize((TEXTURE_SIDE, TEXTURE_SIDE), Image.Resampling.BILINEAR))
