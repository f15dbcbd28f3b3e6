"""Recognising a picture under another name, size or compression."""

import hashlib

import cv2
import numpy as np

HASH_BYTES = 32
_FREQUENCIES = 16  # along each axis; each pair gives a bit
_THUMBNAIL_PX = 64
_MIN_DETAIL = 0.5  # the median size of those coefficients, in grey levels; below it, their signs are rounding noise
_MAX_DIFFERENT_BITS = 32  # of 256; unrelated pictures differ in about half


def picture_hash(image: np.ndarray) -> bytes:
    """The perceptual hash (pHash) of an RGB image: which of its lowest DCT coefficients are above their median.

    A nearly blank picture gets a digest of its pixels instead, so that it matches only an exact copy.
    """
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY).astype(np.float32)
    thumbnail = cv2.resize(grey, (_THUMBNAIL_PX, _THUMBNAIL_PX), interpolation=cv2.INTER_AREA)
    coefficients = cv2.dct(thumbnail)[:_FREQUENCIES, :_FREQUENCIES]
    if np.median(np.abs(coefficients)) < _MIN_DETAIL:
        return hashlib.sha256(image.tobytes()).digest()
    return np.packbits(coefficients > np.median(coefficients)).tobytes()


class KnownPictures:
    def __init__(self, hashes: list[bytes]) -> None:
        self._words = np.frombuffer(b"".join(hashes), np.uint64).reshape(-1, HASH_BYTES // 8)

    def __len__(self) -> int:
        return len(self._words)

    def __contains__(self, image: np.ndarray) -> bool:
        different_bits = np.bitwise_count(self._words ^ np.frombuffer(picture_hash(image), np.uint64)).sum(1)
        return bool((different_bits <= _MAX_DIFFERENT_BITS).any())
