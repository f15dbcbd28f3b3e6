"""Telling which sightings are of the same object."""

from functools import cache

import numpy as np

from data_tools.taxonomy import TAXONOMY, are_kin, form_of
from f3dkit.scan.objects.boxes import SIZE, overlaps
from f3dkit.scan.objects.sightings import Sighting
from f3dkit.scan.objects.track import Track
from f3dkit.scene import SURE

_MIN_FIT = 0.27  # of a sighting to a track
_KIN_FIT, _STRANGER_FIT = 0.85, 0.55  # beside 1 for the same class
_SAME_PLACE, _WITHIN = 0.5, 0.55  # of two tracks: the overlap of any classes, or the smaller's share within its kin
_FLAT_THICKNESS_M = 0.6
_MAX_SEEN_APART = 0.35  # the share of one track's photos that show the other as a different object


def tracks_of(sightings: list[Sighting]) -> list[Track]:
    """The most telling sightings found tracks, and the rest join them. One photo never shows an object twice."""
    tracks: list[Track] = []
    boxes = np.zeros((len(sightings), 7))
    for sighting in sorted(sightings, key=lambda own: -own.weight):
        of_both, of_smaller = overlaps(_thickened(sighting.category, sighting.box), boxes[: len(tracks)])
        fits = np.sqrt(of_both * of_smaller)
        for row in np.flatnonzero(fits > _MIN_FIT).tolist():
            fits[row] *= _affinity(sighting.category, tracks[row].category) * (sighting.frame not in tracks[row].frames)
        if fits.max(initial=0) <= _MIN_FIT:
            row = len(tracks)
            tracks.append(Track((sighting,)))
        else:
            row = int(fits.argmax())
            tracks[row] = tracks[row].joined(sighting)
        boxes[row] = _thickened(tracks[row].category, tracks[row].box)
    return _merged(_merged(tracks))


def _merged(tracks: list[Track]) -> list[Track]:
    """One object may have founded several, from its two ends or under two names."""
    kept: list[Track] = []
    boxes: list[np.ndarray] = []
    for track in sorted(tracks, key=lambda own: -own.weight):
        of_both, of_smaller = overlaps(_thickened(track.category, track.box), np.reshape(boxes, (-1, 7)))
        for row in np.argsort(-of_smaller)[: (of_smaller > min(_SAME_PLACE, _WITHIN)).sum()]:
            affinity = _affinity(track.category, kept[row].category)
            is_repeat = affinity and of_both[row] > _SAME_PLACE
            if is_repeat or (
                affinity >= _KIN_FIT and of_smaller[row] > _WITHIN and not _are_seen_apart(track, kept[row])
            ):
                kept[row] = kept[row].joined(*track.sightings)
                break
        else:
            kept.append(track)
            boxes.append(_thickened(track.category, track.box))
    return kept


def _thickened(category: str, box: np.ndarray) -> np.ndarray:
    """What hangs on a wall is the same thing even if one photo has it well off that wall."""
    if form_of(category) != "flat" or category == "rug":
        return box
    thicker = box.copy()
    thicker[SIZE][2 * box[SIZE][::2].argmin()] = _FLAT_THICKNESS_M
    return thicker


def _are_seen_apart(first: Track, second: Track) -> bool:
    frames, others = ({own.frame for own in track.sightings if own.score >= SURE} for track in (first, second))
    return len(frames & others) > _MAX_SEEN_APART * len(frames)


@cache
def _affinity(first: str, second: str) -> float:
    """How readily one class is taken for the other. A thing that is built into another shares its place."""
    if first == second:
        return 1
    if are_kin((first, second)).all():
        return _KIN_FIT
    is_built_in = [name in TAXONOMY and bool(TAXONOMY[name].built_in) for name in (first, second)]
    is_pair = {first, second} == {"window", "curtain"} or ("counter" in (first, second) and any(is_built_in))
    return 0 if is_pair or (form_of(first) == "flat") != (form_of(second) == "flat") else _STRANGER_FIT
