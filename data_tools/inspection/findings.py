"""What an inspection reports."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

from data_tools.dataset import spread

CHECKS = {
    "units": "wrong units",
    "up": "wrong up axes",
    "boxes": "boxes that miss their masks",
    "voxels": "empty voxel grids",
    "leaks": "leaks between splits",
}


@dataclass(frozen=True)
class Finding:
    check: str  # a key of CHECKS
    subject: str
    detail: str
    views: tuple[str, ...] = ()  # the ids of one that shows it, or for a leak of one on each side


def examples(findings: Sequence[Finding], count: int) -> list[Finding]:
    """Up to `count` that have views to show, and not the same ones, taken from each check in turn."""
    by_check = [{f.views: f for f in findings if f.check == check and f.views} for check in CHECKS]
    in_turn = chain.from_iterable(zip_longest(*(spread(list(own.values()), count) for own in by_check)))
    return list(filter(None, in_turn))[:count]
