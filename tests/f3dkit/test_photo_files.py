"""Reading photos as editors, scanners and programs hand them over."""

import io
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import tifffile
from PIL import ExifTags, Image

from data_tools.errors import InputError
from data_tools.photos import PHOTO_SUFFIXES, UNREAD_IMAGE_SUFFIXES, read_photo

HEIC = Path(__file__).parent / "quadrants.heic"
FOCAL_PX = 517.7  # 28 mm at 640×480
PIXELS = np.array(Image.fromarray(np.random.default_rng(0).integers(0, 256, (6, 8, 3), np.uint8)).resize((640, 480)))
GREY = PIXELS[..., 1]


def as_jpeg(image, recorded=(640, 480), orientation=1):
    """With the EXIF of a 28 mm lens."""
    exif, file = Image.Exif(), io.BytesIO()
    exif[ExifTags.Base.Orientation] = orientation
    tags = exif.get_ifd(ExifTags.IFD.Exif)
    tags[ExifTags.Base.FocalLengthIn35mmFilm] = 28
    tags[ExifTags.Base.ExifImageWidth], tags[ExifTags.Base.ExifImageHeight] = recorded
    image.save(file, "JPEG", exif=exif)
    return file.getvalue()


@pytest.mark.parametrize("size", [(480, 480), (640, 360), (400, 320), (408, 306), (306, 408), (700, 480)])
def test_a_crops_exif_focal_length_is_set_aside(size):
    photo = read_photo(as_jpeg(Image.fromarray(PIXELS).crop((0, 0, *size))))
    assert photo.exif_focal_px is None and "cropped" in photo.exif_doubt and "640×480" in photo.exif_doubt


@pytest.mark.parametrize(
    ("size", "orientation", "could_be_a_crop"),
    [
        ((640, 480), 1, False),
        ((640, 480), 6, False),
        ((480, 640), 1, False),
        ((636, 476), 1, False),
        ((1280, 960), 1, False),
        ((173, 130), 1, False),
        ((320, 240), 1, True),
        ((427, 320), 8, True),
        ((352, 264), 1, True),
    ],
)
def test_a_turned_or_scaled_photo_keeps_its_exif_focal_length(size, orientation, could_be_a_crop):
    photo = read_photo(as_jpeg(Image.fromarray(PIXELS).resize(size), orientation=orientation))
    assert photo.exif_focal_px == pytest.approx(FOCAL_PX * max(size) / 640, rel=2e-3)
    assert bool(photo.exif_doubt) == could_be_a_crop


def test_a_recorded_size_of_zero_says_nothing():
    assert read_photo(as_jpeg(Image.fromarray(PIXELS), (0, 0))).exif_focal_px == pytest.approx(FOCAL_PX, rel=1e-3)


@pytest.mark.parametrize("suffix", [".avif", ".jfif", ".jpe"])
def test_less_usual_suffixes_are_photos(tmp_path, suffix):
    Image.fromarray(PIXELS[:96, :128]).save(tmp_path / f"a{suffix}", quality=95)
    assert suffix in PHOTO_SUFFIXES and suffix not in UNREAD_IMAGE_SUFFIXES
    assert np.abs(read_photo(tmp_path / f"a{suffix}").pixels - PIXELS[:96, :128].astype(int)).mean() < 3


@pytest.mark.parametrize("brand", [b"heic", b"mif1"])
def test_a_cameras_hif_is_heic(tmp_path, brand):
    data = HEIC.read_bytes()
    (tmp_path / "a.HIF").write_bytes(data[:8] + brand + data[12:])
    assert ".hif" in PHOTO_SUFFIXES and read_photo(tmp_path / "a.HIF").pixels.shape == (96, 64, 3)


def test_the_heic_reader_is_imported_only_for_a_heic(tmp_path):
    Image.fromarray(PIXELS).save(tmp_path / "a.jpg")
    program = """import sys, data_tools.photos
for path in sys.argv[1:]:
    data_tools.photos.read_photo(path)
    print("pi_heif" in sys.modules)"""
    output = subprocess.check_output([sys.executable, "-c", program, tmp_path / "a.jpg", HEIC], text=True)
    assert output.split() == ["False", "True"]


@pytest.mark.parametrize("pixels", [GREY, PIXELS], ids=["grey", "colour"])
@pytest.mark.parametrize(
    ("dtype", "white"),
    [("f2", 1), ("f4", 1), ("f8", 1), ("f4", 255), ("u2", 65535), ("u4", 2**32 - 1), ("i4", 2**31 - 1), ("i4", 65535)],
)
def test_deep_tiffs_give_the_same_pixels(tmp_path, pixels, dtype, white):
    photometric = "rgb" if pixels.ndim == 3 else "minisblack"
    tifffile.imwrite(tmp_path / "a.tif", (pixels / 255 * white).astype(dtype), photometric=photometric)
    assert np.abs(read_photo(tmp_path / "a.tif").pixels - np.atleast_3d(pixels).astype(int)).max() <= 1


def test_twelve_bits_in_sixteen_are_not_black():
    np.testing.assert_array_equal(read_photo(Image.fromarray(GREY.astype(np.uint16) << 4)).pixels[..., 0], GREY)


def test_a_planar_float_tiff_is_turned_upright(tmp_path):
    planes = np.moveaxis(np.rot90(PIXELS), -1, 0) / np.float32(255)
    orientation = (ExifTags.Base.Orientation.value, "H", 1, 6)
    tifffile.imwrite(tmp_path / "a.tif", planes, photometric="rgb", planarconfig="separate", extratags=[orientation])
    np.testing.assert_array_equal(read_photo(tmp_path / "a.tif").pixels, PIXELS)


@pytest.mark.parametrize(
    "samples",
    [
        GREY / np.float32(40),
        np.where(GREY > 99, np.nan, 0).astype("f4"),
        GREY.astype("i2") - 128,
        GREY.astype("i4") - 128,
    ],
    ids=["metres", "nan", "negative16", "negative32"],
)
def test_a_tiff_with_no_known_white_is_refused(tmp_path, samples):
    tifffile.imwrite(tmp_path / "a.tif", samples)
    with pytest.raises(InputError, match=r"a\.tif has values from"):
        read_photo(tmp_path / "a.tif")


@pytest.mark.filterwarnings("ignore::UserWarning:PIL")
@pytest.mark.parametrize("length", [4, 8, 30, 200, 500])
def test_a_cut_tiff_or_heic_is_refused(length):
    tiff = io.BytesIO()
    tifffile.imwrite(tiff, PIXELS[:64, :64] / np.float32(255), photometric="rgb", compression="zlib")
    for data in (tiff.getvalue(), HEIC.read_bytes()):
        with pytest.raises(InputError):
            read_photo(data[:length])


def test_bytes_and_open_files_are_read_like_paths(tmp_path):
    (path := tmp_path / "a.jpg").write_bytes(data := as_jpeg(Image.fromarray(PIXELS)))
    expected, stream = read_photo(path), SimpleNamespace(read=io.BytesIO(data).read)
    with path.open("rb") as file:
        for source in (data, bytearray(data), memoryview(data), io.BytesIO(data), stream, file, file):
            photo = read_photo(source)
            np.testing.assert_array_equal(photo.pixels, expected.pixels)
            assert photo.exif_focal_px == expected.exif_focal_px
        assert photo.name == str(path) and not file.closed
    with pytest.raises(InputError, match="closed file"):
        read_photo(file)
    with path.open() as text, pytest.raises(InputError, match='"rb"'):
        read_photo(text)
