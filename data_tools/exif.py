"""The focal length that a photo's EXIF implies, and whether it still holds after editing."""

import math
from typing import NamedTuple

from PIL import ExifTags, Image

_FULL_FRAME_DIAGONAL_MM = math.hypot(36, 24)
_SIZE_TOLERANCE = 0.02  # converters trim a sensor's margin
_TIGHTEST_CROP = 1 / 3  # of each side. A photo that is smaller still has been scaled down.
# People scale to a round number of pixels, or by a round fraction. They crop to wherever the mouse stops.
_ROUND_PIXELS = (40, 50, 64)
_ROUND_DENOMINATORS = (12, 20)


class ExifFocal(NamedTuple):
    focal_px: float | None
    doubt: str = ""  # why there is none, or why it may be wrong


def exif_focal(exif: Image.Exif, size: tuple[int, int]) -> ExifFocal:
    """The 35 mm focal length is relative to the whole frame's diagonal, so it survives scaling but not cropping."""
    tags = exif.get_ifd(ExifTags.IFD.Exif)
    wanted = (ExifTags.Base.FocalLengthIn35mmFilm, ExifTags.Base.ExifImageWidth, ExifTags.Base.ExifImageHeight)
    # Cameras write 0 for "unknown".
    focal_mm, *recorded = (value if isinstance(value := tags.get(tag), int) and value > 0 else 0 for tag in wanted)
    if not focal_mm:
        return ExifFocal(None)
    focal_px = focal_mm * math.hypot(*size) / _FULL_FRAME_DIAGONAL_MM
    if not all(recorded):
        return ExifFocal(focal_px)

    # Sorted, since an editor may turn the pixels and leave the recorded size as it was.
    (short, long), (recorded_short, recorded_long) = sorted(size), sorted(recorded)
    scale = long / recorded_long
    same_proportions = math.isclose(short, scale * recorded_short, rel_tol=_SIZE_TOLERANCE, abs_tol=1)
    if same_proportions and not _TIGHTEST_CROP < scale < 1 - _SIZE_TOLERANCE:
        return ExifFocal(focal_px)
    change = f"The photo was taken at {recorded[0]}×{recorded[1]} and is now {size[0]}×{size[1]}"
    if same_proportions and _is_round_scaling(short, long, recorded_long):
        return ExifFocal(focal_px, f"{change}. Its EXIF focal length was used, which is wrong if it was cropped.")
    return ExifFocal(None, f"{change}, so it looks cropped, and its EXIF focal length was not used.")


def _is_round_scaling(short: int, long: int, recorded_long: int) -> bool:
    has_round_side = any(side % step == 0 for side in (short, long) for step in _ROUND_PIXELS)
    steps_px = (recorded_long / denominator for denominator in _ROUND_DENOMINATORS)
    return has_round_side or any(abs(math.remainder(long, step)) < 1 for step in steps_px)
