"""Recognising a picture under another name, size or compression, mirrored, or lightly cropped.

A known picture is kept as one hash of its whole frame, since runs store those. The search is all on the side of the
picture in hand: it is framed in many ways, as if either of the two were a crop of the other.
"""

import hashlib
from functools import cache
from itertools import product

import cv2
import numpy as np

HASH_BYTES = 32
_FREQUENCIES = 16  # along each axis; each pair gives a bit
_THUMBNAIL_PX = 64
_MIN_DETAIL = 0.5  # the median size of those coefficients, in grey levels; below it, their signs are rounding noise
# Disagreement is a weighted share of the bits. Of 600,000 pairs of photos of different rooms, the nearest had 0.23.
MAX_DISAGREEMENT = 0.17
# The more pairs are compared, the nearer the nearest unrelated ones come, so the limit falls with each tenfold more.
_USUAL_PAIRS, _FALL_PER_TENFOLD = 1e6, 0.02

# Shares cut off the two ends of an axis. An eighth off each turns 4:3 into 16:9 or a square.
_Cuts = tuple[tuple[float, ...], ...]
_CUTS: _Cuts = (*product((0, 0.025, 0.05, 0.075, 0.1), repeat=2), (0.125, 0.125))
# Low frequencies bear a rough framing, so a few cuts make the shortlist on which all are tried.
_ROUGH_CUTS: _Cuts = ((0, 0), (0.05, 0.05), (0.025, 0.075), (0.075, 0.025), (0.125, 0.125))
_SHORTLIST = 32

_DOWN, _ACROSS = np.indices((_FREQUENCIES, _FREQUENCIES), np.float32).reshape(2, -1)  # each bit's frequencies
_IS_LOW = np.maximum(_DOWN, _ACROSS) < _FREQUENCIES // 2
_MIRRORING = 1 - 2 * (_ACROSS % 2)  # a mirror image has the odd frequencies negated
_WHITENING = np.hypot(_DOWN, _ACROSS) ** 1.5  # about undoes the fall of a photo's spectrum


def picture_hash(image: np.ndarray) -> bytes:
    """The perceptual hash (pHash) of an RGB image: which of its lowest DCT coefficients are above their median.

    A nearly blank picture gets a digest of its pixels instead, so that it matches only an exact copy.
    """
    if (thumbnail := _thumbnail(image)) is None:
        return hashlib.sha256(image.tobytes()).digest()
    coefficients = _spectrum(thumbnail)
    return np.packbits(coefficients > np.median(coefficients)).tobytes()


class KnownPictures:
    def __init__(self, hashes: list[bytes], searches: int = 1) -> None:
        """`searches` is how many pictures will be looked for."""
        tenfolds = np.log10(max(len(hashes) * searches / _USUAL_PAIRS, 1))
        self._max_disagreement = MAX_DISAGREEMENT - _FALL_PER_TENFOLD * tenfolds
        self._places = {own: place for place, own in enumerate(hashes)}
        bits = np.unpackbits(np.frombuffer(b"".join(hashes), np.uint8)).reshape(-1, 8 * HASH_BYTES)
        self._signs = bits.view(np.int8) * 2 - 1
        self._low_signs = self._signs[:, _IS_LOW].astype(np.float32)

    def __len__(self) -> int:
        return len(self._signs)

    def original_of(self, image: np.ndarray) -> int | None:
        """The place among the hashes of the picture that this is a copy of, if any."""
        place, disagreement = self.nearest(image)
        return place if disagreement <= self._max_disagreement else None

    def nearest(self, image: np.ndarray) -> tuple[int | None, float]:
        """The place of the most similar picture, and the weighted share of its bits that the best framing denies."""
        if not len(self):
            return None, 1
        if (thumbnail := _thumbnail(image)) is None:
            place = self._places.get(picture_hash(image))
            return place, float(place is None)
        rough = _votes(thumbnail, _ROUGH_CUTS)
        rough = np.r_[rough, rough * _MIRRORING][:, _IS_LOW]
        shortlist = np.argsort(-(rough @ self._low_signs.T).max(0))[:_SHORTLIST]
        signs = np.r_[self._signs[shortlist], self._signs[shortlist] * _MIRRORING]
        agreements = (_votes(thumbnail, _CUTS) @ signs.T).max(0)
        return int(shortlist[agreements.argmax() % len(shortlist)]), float(1 - agreements.max()) / 2


def _thumbnail(image: np.ndarray) -> np.ndarray | None:
    """None for a nearly blank picture."""
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY).astype(np.float32)
    thumbnail = cv2.resize(grey, (_THUMBNAIL_PX, _THUMBNAIL_PX), interpolation=cv2.INTER_AREA)
    return thumbnail if np.median(np.abs(_spectrum(thumbnail))) >= _MIN_DETAIL else None


def _spectrum(thumbnail: np.ndarray) -> np.ndarray:
    return cv2.dct(thumbnail)[:_FREQUENCIES, :_FREQUENCIES]


def _votes(thumbnail: np.ndarray, cuts: _Cuts) -> np.ndarray:
    """(framings, bits) each bit's sign, weighted by how clear it is. A framing's weights add up to 1."""
    bases = _framed_bases(cuts)
    spectra = bases @ (thumbnail - thumbnail.mean()) @ bases.mT
    by_framing = spectra.reshape(2, len(cuts), _FREQUENCIES, len(cuts), _FREQUENCIES).swapaxes(2, 3)
    whitened = by_framing.reshape(-1, _FREQUENCIES**2) * _WHITENING
    votes = (whitened / np.abs(whitened).mean(1, keepdims=True).clip(min=1e-9)).clip(-1, 1)
    return votes / np.abs(votes).sum(1, keepdims=True).clip(min=1e-9)


@cache
def _framed_bases(cuts: _Cuts) -> np.ndarray:
    """(2, cuts × frequencies, pixels) the DCT along one axis after making each cut, and after undoing it.

    Undoing a cut repeats the edge's pixels in place of those that were lost.
    """
    along = (np.arange(4 * _THUMBNAIL_PX) + 0.5) / (4 * _THUMBNAIL_PX)
    cosines = np.cos(np.pi * np.arange(_FREQUENCIES)[:, None] * along)
    cosines[0] /= np.sqrt(2)
    start, end = np.transpose(cuts)[..., None]
    sources = np.stack([start + along * (1 - start - end), (along - start) / (1 - start - end)])
    picks = np.eye(_THUMBNAIL_PX)[(sources * _THUMBNAIL_PX).astype(int).clip(0, _THUMBNAIL_PX - 1)]
    return (cosines @ picks).reshape(2, -1, _THUMBNAIL_PX).astype(np.float32)
