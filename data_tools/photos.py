"""Reading a photo as it is displayed, with what it says about its camera."""

import io
import os
import struct
import warnings
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from data_tools.errors import InputError, explain
from data_tools.exif import exif_focal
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
_UNNAMED = "The photo"
_LONGEST_NAME = 300
_TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_SIGNED_SAMPLES = 2  # TIFF's SampleFormat
_SENSOR_BITS = (8, 10, 12, 14, 16, 24, 31, 32)  # how much of a deep integer sample may be in use
_OVERSHOOT = 1.25  # sharpening and resampling leave floats somewhat beyond black and white
_DIMMEST_WHITE = 64  # of 255. Floats that end between 1 and this are radiance or metres.

type PhotoLike = str | os.PathLike[str] | bytes | bytearray | memoryview | BinaryIO | Image.Image | np.ndarray


@dataclass(frozen=True, eq=False)
class Photo:
    pixels: np.ndarray  # (H, W, 3) uint8 RGB
    exif_focal_px: float | None = None
    exif_doubt: str = ""  # why the EXIF focal length was set aside, or may be wrong
    name: str = _UNNAMED  # what a message about it begins with
    xmp: str = ""  # its metadata of that kind


def is_photo_like(source: object) -> bool:
    kinds = Photo | str | os.PathLike | bytes | bytearray | memoryview | Image.Image | np.ndarray
    return isinstance(source, kinds) or hasattr(source, "read")


def read_photo(source: PhotoLike | Photo, unnamed: str = _UNNAMED) -> Photo:
    """Messages call it `unnamed` if it has no file."""
    if isinstance(source, Photo):
        return source
    if not is_photo_like(source):
        raise InputError(
            f"A photo is a path, bytes, an open file, a PIL image or a NumPy array, not {type(source).__name__}."
        )
    name = _name_of(source) or unnamed
    try:
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            _opened(source, name) as image,
        ):
            _check_size(*image.size, name)
            focal_px, doubt = exif_focal(image.getexif(), image.size)
            pixels, xmp = _displayed_pixels(image, name), image.info.get("xmp") or ""
            return Photo(pixels, focal_px, doubt, name, xmp.decode(errors="replace") if isinstance(xmp, bytes) else xmp)
    except UnidentifiedImageError:
        raise InputError(f"{name} is not a JPEG, PNG, WebP, AVIF, HEIC, BMP or TIFF image.") from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, Image.DecompressionBombError) as error:
        raise InputError(f"{name} can't be read as a photo: {explain(error)}") from error


def resized(pixels: np.ndarray, width: int, height: int) -> np.ndarray:
    """Averaged where it shrinks, and interpolated where it grows."""
    interpolation = cv2.INTER_AREA if width < pixels.shape[1] else cv2.INTER_LINEAR
    return cv2.resize(pixels, (width, height), interpolation=interpolation)


def fitted(pixels: np.ndarray, longest_side: int) -> np.ndarray:
    return resized(pixels, *fitted_size(pixels.shape[1], pixels.shape[0], longest_side))


def shrunk(pixels: np.ndarray, longest_side: int) -> np.ndarray:
    """Unchanged if it is no larger."""
    return fitted(pixels, longest_side) if max(pixels.shape[:2]) > longest_side else pixels


def _name_of(source: object) -> str:
    path = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    if not path or not isinstance(path, str | os.PathLike):
        return ""
    name = os.fsdecode(path)
    return name if len(name) <= _LONGEST_NAME else f"{name[:40]}…{name[-40:]}"


@contextmanager
def _opened(source: Any, name: str) -> Iterator[Image.Image]:
    """The caller's own file or image stays open."""
    with ExitStack() as stack:
        match source:
            case Image.Image():
                yield source
            case np.ndarray():
                if source.dtype != np.uint8 or source.ndim < 2 or source.shape[2:] not in ((), (3,), (4,)):
                    raise InputError(
                        "An array must be uint8, (height, width) or with 3 or 4 channels, "
                        f"not {source.shape} {source.dtype}."
                    )
                yield Image.fromarray(source)
            case bytes() | bytearray() | memoryview():
                yield _image_in(io.BytesIO(source), name)
            case str() | os.PathLike():
                yield _image_in(stack.enter_context(Path(source).open("rb")), name)
            case _ if isinstance(source.read(0), bytes):
                yield _image_in(source, name)
            case _:
                raise InputError(f'{name} is open as text. Open it with mode "rb".')


def _image_in(file: BinaryIO, name: str) -> Image.Image:
    if not (hasattr(file, "seekable") and file.seekable()):
        file = io.BytesIO(file.read())
    try:
        return Image.open(file)
    except UnidentifiedImageError:
        file.seek(0)
        header = file.read(8)
        file.seek(0)
        if header[4:] == b"ftyp":
            from pi_heif import HeifImageFile  # late, so that no other format loads libheif

            return HeifImageFile(file)
        if header.startswith(_TIFF_SIGNATURES):
            return _deep_tiff(file, name)
        raise


def _deep_tiff(file: BinaryIO, name: str) -> Image.Image:
    """Pillow has no mode for colour in floats or 32-bit integers, nor for grey in 16 or 64-bit floats."""
    import tifffile

    try:
        with tifffile.TiffFile(file, name="TIFF") as tiff:
            page = tiff.pages.first
            _check_size(page.imagewidth, page.imagelength, name)
            is_grey = page.photometric == tifffile.PHOTOMETRIC.MINISBLACK and page.axes == "YX"
            if not is_grey and (page.photometric != tifffile.PHOTOMETRIC.RGB or page.samplesperpixel not in (3, 4)):
                raise ValueError("its samples are not grey, RGB or RGBA")
            samples = np.moveaxis(page.asarray(), 0, -1) if page.axes == "SYX" else page.asarray()
    except (LookupError, TypeError, ImportError, struct.error, zlib.error) as error:
        raise ValueError(f"the TIFF is damaged, or its compression is unsupported ({error})") from error
    image = Image.fromarray(_eight_bit(samples, name))
    file.seek(0)
    image.getexif().load_from_fp(file)
    return image


def _check_size(width: int, height: int, name: str) -> None:
    short, long = sorted((width, height))
    if short * long > MAX_PIXELS or short < MIN_SIDE or long > MAX_ASPECT * short:
        raise InputError(
            f"{name} is {width}×{height}. Photos may have up to {MAX_PIXELS // 10**6} megapixels, "
            f"sides of at least {MIN_SIDE} pixels, and proportions up to {MAX_ASPECT}:1."
        )


def _displayed_pixels(image: Image.Image, name: str) -> np.ndarray:
    sample_format = image.getexif().get(ExifTags.Base.SampleFormat)
    upright = ImageOps.exif_transpose(image)
    if upright.mode.startswith(("I", "F")):  # Pillow would clip these to 0…255
        samples = np.asarray(upright)
        is_unsigned = image.format == "TIFF" and sample_format != _SIGNED_SAMPLES
        if upright.mode == "I" and is_unsigned:  # Pillow holds every 32-bit integer as a signed one
            samples = samples.view(np.uint32)
        upright = Image.fromarray(_eight_bit(samples, name))
    if upright.has_transparency_data:  # what lies under a clear pixel is arbitrary
        upright = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright.convert("RGBA"))
    return np.array(upright.convert("RGB"))


def _eight_bit(samples: np.ndarray, name: str) -> np.ndarray:
    """Deep samples don't say which value is white, so it is the least usual one that holds them all."""
    low, high = samples.min().item(), samples.max().item()
    if samples.dtype.kind in "iu" and low >= 0 and high.bit_length() <= max(_SENSOR_BITS):
        bits = next(bits for bits in _SENSOR_BITS if high.bit_length() <= bits)
        return (samples >> (bits - 8)).astype(np.uint8)
    if samples.dtype.kind == "f":
        white = 255 if high >= _DIMMEST_WHITE else 1
        if (1 - _OVERSHOOT) * white <= low and high <= _OVERSHOOT * white:
            return np.rint(samples.clip(0, white) * np.float32(255 / white)).astype(np.uint8)
    raise InputError(
        f"{name} has values from {low:.4g} to {high:.4g}, like a depth map or an HDR image. A photo's floats run "
        "from 0 to 1 or 255, and its integers from 0. Export it with 8 or 16 bits."
    )
