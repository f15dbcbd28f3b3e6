import cv2
import numpy as np
import pytest

from data_tools.picture_hash import KnownPictures, picture_hash
from tests.benchmarks.copies import copies, cropped


def picture(seed):
    """Overlapping rectangles, as in a room."""
    rng, pixels = np.random.default_rng(seed), np.full((240, 320, 3), 128, np.uint8)
    for x, y, width, height, *colour in rng.integers(
        (-40, -40, 10, 10, 0, 0, 0), (320, 240, 90, 90, 255, 255, 255), (60, 7)
    ).tolist():
        cv2.rectangle(pixels, (x, y, width, height), colour, cv2.FILLED)
    return pixels


@pytest.fixture(scope="module")
def known():
    return KnownPictures([picture_hash(picture(seed)) for seed in range(100)])


@pytest.mark.parametrize("seed", range(0, 100, 20))
def test_every_sort_of_copy_leads_to_its_original(known, seed):
    found = {name: known.original_of(copy) for name, copy in copies(picture(seed), np.random.default_rng(seed)).items()}
    assert found == dict.fromkeys(found, seed)


def test_an_original_leads_to_its_known_crop():
    crop = cropped(picture(0), (0.09, 0.02, 0.06, 0.1))
    assert KnownPictures([picture_hash(picture(1)), picture_hash(crop)]).original_of(picture(0)) == 1


def test_other_pictures_are_not_copies(known):
    assert {known.original_of(picture(seed)) for seed in range(100, 130)} == {None}
    assert KnownPictures([]).original_of(picture(0)) is None


def test_a_larger_search_needs_a_closer_match():
    hashes, rng = [picture_hash(picture(0))], np.random.default_rng(0)
    flips = np.packbits(rng.random(256) < 0.13)
    doubtful = [(np.frombuffer(hashes[0], np.uint8) ^ flips).tobytes()]
    assert [KnownPictures(doubtful, searches).original_of(picture(0)) for searches in (10**6, 10**10)] == [0, None]
    assert KnownPictures(hashes, 10**10).original_of(picture(0)) == 0


def test_a_blank_picture_matches_only_itself():
    grey, white = (np.full((48, 64, 3), level, np.uint8) for level in (128, 255))
    known = KnownPictures([picture_hash(picture(0)), picture_hash(grey)])
    assert (known.original_of(grey), known.original_of(white)) == (1, None)


def test_hashes_that_runs_have_stored_keep_their_meaning():
    stored = bytes.fromhex("d6735e6ba1842ccd2cc5ca774ebb959a6c29641717c8157a43ac649b2dccd326")
    assert KnownPictures([stored]).original_of(picture(0)[:, ::-1].copy()) == 0
