"""What two splits share."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from data_tools.dataset import Dataset, Sample
from data_tools.houses import HouseInfo
from data_tools.inspection.findings import Finding
from data_tools.picture_hash import KnownPictures, picture_hash
from data_tools.seeding import digest
from data_tools.settings import SPLITS


def find_leaks(dataset: Dataset, samples: list[Sample]) -> Iterator[Finding]:
    first_views = {(s.view.house_id, str(s.view.split)): s.view.id for s in reversed(samples)}

    def shared(what: str, houses: Iterable[tuple[str, str, str]]) -> Iterator[Finding]:
        """Each house is given as a key, its split and its id."""
        groups: dict[str, dict[str, str]] = defaultdict(dict)
        for key, split, house_id in houses:
            groups[key].setdefault(split, house_id)
        for ids in (ids for ids in groups.values() if len(ids) > 1):
            views = tuple(view for split, house_id in ids.items() if (view := first_views.get((house_id, split))))
            subject = " and ".join(dict.fromkeys(ids.values()))
            yield Finding("leaks", subject, f"{what} is in {' and '.join(ids)}", views)

    yield from shared("the same room", ((s.view.house_id, s.view.split, s.view.house_id) for s in samples))
    yield from _copies([sample for sample in samples if sample.view.photographed])
    furnished = (house for house in dataset.houses() if house.placements)
    yield from shared("the same furnishing", ((_furnishing_key(house), house.split, house.id) for house in furnished))
    for view in (sample.view for sample in samples):
        if view.split == "train" and view.objects.held_out.any():
            yield Finding("leaks", view.id, "this training view shows a held-out model", (view.id,))


def _copies(photos: list[Sample]) -> Iterator[Finding]:
    """Each photo is looked for in each of the splits before its own."""
    earlier: list[tuple[list[Sample], KnownPictures]] = []
    remaining = len(photos)
    for split in SPLITS:
        own, hashes = [sample for sample in photos if sample.view.split == split], []
        for sample in own:
            hashes.append(picture_hash(image := sample.pictures.image()))
            for others, known in earlier:
                if (place := known.original_of(image)) is not None:
                    original = others[place].view
                    ids = (original.id, sample.view.id)
                    yield Finding(
                        "leaks", " and ".join(ids), f"the same picture is in {original.split} and {split}", ids
                    )
        remaining -= len(own)
        earlier.append((own, KnownPictures(hashes, searches=remaining)))


def _furnishing_key(house: HouseInfo) -> str:
    return digest(sorted((p.model_id, np.round(p.centre_m, 2).tolist()) for p in house.placements))
