"""Reading a photo as it is displayed, with what it says about its camera."""

import math
import warnings
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import pi_heif
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from data_tools.errors import InputError, explain
from data_tools.frames import fitted_size

# fmt: off
PHOTO_SUFFIXES = (
    ".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".avif", ".heic", ".heif", ".hif", ".bmp", ".tif", ".tiff",
)
# Images that are not taken from a folder, so that they can be named: drawings, editors' files and cameras' raw files.
UNREAD_IMAGE_SUFFIXES = (
    ".gif", ".jxl", ".jp2", ".j2k", ".jxr", ".mpo", ".psd", ".xcf", ".svg", ".exr", ".hdr", ".tga", ".ppm", ".pgm",
    ".pnm", ".qoi", ".dng", ".raw", ".cr2", ".cr3", ".crw", ".nef", ".nrw", ".arw", ".raf", ".orf", ".rw2", ".pef",
    ".srw", ".insp",
)
# fmt: on
MAX_PIXELS = 120_000_000
MIN_SIDE, MAX_ASPECT = 32, 6
_FULL_FRAME_DIAGONAL_MM = math.hypot(36, 24)

PhotoLike = str | Path | Image.Image | np.ndarray

pi_heif.register_heif_opener()


@dataclass(frozen=True, eq=False)
class Photo:
    pixels: np.ndarray  # (H, W, 3) uint8 RGB
    exif_focal_px: float | None = None


def read_photo(source: PhotoLike | Photo) -> Photo:
    if isinstance(source, Photo):
        return source
    if isinstance(source, np.ndarray):
        if source.dtype != np.uint8 or source.ndim < 2 or source.shape[2:] not in ((), (3,), (4,)):
            raise InputError(
                f"An array must be uint8, (height, width) or with 3 or 4 channels, not {source.shape} {source.dtype}."
            )
        source = Image.fromarray(source)
    if isinstance(source, Image.Image):
        return _decode(source, "The photo")
    try:
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            Image.open(source) as image,
        ):
            return _decode(image, str(source))
    except UnidentifiedImageError:
        raise InputError(f"{source} is not a JPEG, PNG, WebP, HEIC, BMP or TIFF image.") from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, Image.DecompressionBombError) as error:
        raise InputError(f"{source} can't be read as a photo: {explain(error)}") from error


def resized(pixels: np.ndarray, width: int, height: int) -> np.ndarray:
    """Averaged where it shrinks, and interpolated where it grows."""
    interpolation = cv2.INTER_AREA if width < pixels.shape[1] else cv2.INTER_LINEAR
    return cv2.resize(pixels, (width, height), interpolation=interpolation)


def fitted(pixels: np.ndarray, longest_side: int) -> np.ndarray:
    return resized(pixels, *fitted_size(pixels.shape[1], pixels.shape[0], longest_side))


def shrunk(pixels: np.ndarray, longest_side: int) -> np.ndarray:
    """Unchanged if it is no larger."""
    return fitted(pixels, longest_side) if max(pixels.shape[:2]) > longest_side else pixels


def _decode(image: Image.Image, name: str) -> Photo:
    short, long = sorted(image.size)
    if short * long > MAX_PIXELS or short < MIN_SIDE or long > MAX_ASPECT * short:
        raise InputError(
            f"{name} is {image.width}×{image.height}. Photos may have up to {MAX_PIXELS // 10**6} megapixels, "
            f"sides of at least {MIN_SIDE} pixels, and proportions up to {MAX_ASPECT}:1."
        )
    focal_mm = image.getexif().get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.FocalLengthIn35mmFilm)
    focal_mm = focal_mm if isinstance(focal_mm, int) else 0  # cameras also write 0 for "unknown"
    upright = ImageOps.exif_transpose(image)
    if upright.mode.startswith("I;16"):  # Pillow would clip it to white
        upright = Image.fromarray((np.asarray(upright) >> 8).astype(np.uint8))
    if upright.has_transparency_data:  # what lies under a clear pixel is arbitrary
        upright = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright.convert("RGBA"))
    focal_px = focal_mm * math.hypot(short, long) / _FULL_FRAME_DIAGONAL_MM if focal_mm > 0 else None
    return Photo(np.array(upright.convert("RGB")), focal_px)
