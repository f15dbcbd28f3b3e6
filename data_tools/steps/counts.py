"""Counting what shards hold, and what a whole workspace does."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from data_tools.settings import SPLITS
from data_tools.store.houses import open_library, read_house_infos, read_model_infos
from data_tools.store.views import read_views
from data_tools.store.workspace import HOUSES, MODELS, VIEWS, Workspace
from data_tools.taxonomy import classify


@dataclass(frozen=True)
class WorkspaceCounts:
    """Of the products that are up to date."""

    models: int
    houses: dict[str, int]  # by split
    photos: dict[str, int]
    views: dict[str, int]  # rendered ones and photos
    visible: dict[str, int]  # objects in those views, by split
    objects: dict[str, int]  # placements in houses and labelled objects in photos, by class

    @classmethod
    def of(cls, workspace: Workspace) -> WorkspaceCounts:
        classes = workspace.settings.classes
        current = set(filter(workspace.is_current, (*MODELS, *HOUSES, *VIEWS)))

        def summaries(*products: str) -> list[dict[str, Any]]:
            return [workspace.summary(name) for name in products if name in current]

        def by_split(key: str, *products: str) -> dict[str, int]:
            return {split: sum(summary[key][split] for summary in summaries(*products)) for split in SPLITS}

        def by_class(tallies: Iterable[list[Any]]) -> dict[str, int]:
            counts = Counter[str]()
            for category, description, count in tallies:
                counts[classify(category, description, classes)] += count
            return {name: counts[name] for name in classes}

        seen = {split: [row for found in summaries(*VIEWS) for row in found["visible"][split]] for split in SPLITS}
        placed = [row for found in summaries(*HOUSES) for row in found["placed"]]
        labelled = [row for found in summaries("photos") for rows in found["visible"].values() for row in rows]
        return cls(
            models=sum(found["count"] for found in summaries(*MODELS)),
            houses=by_split("splits", *HOUSES),
            photos=by_split("views", "photos"),
            views=by_split("views", *VIEWS),
            visible={split: sum(by_class(rows).values()) for split, rows in seen.items()},
            objects=by_class(placed + labelled),
        )


def count_models(shards: list[Path]) -> dict[str, Any]:
    return {"count": sum(not info.auxiliary for path in shards for info in read_model_infos(path))}


def count_houses(model_shards: tuple[Path, ...], shards: list[Path]) -> dict[str, Any]:
    """Objects are tallied by their source's names, so that the tally holds for any classes."""
    models = open_library(model_shards).infos
    splits, placed = Counter[str](), Counter[tuple[str, str]]()
    for path in shards:
        for house in read_house_infos(path):
            splits[house.split] += 1
            placed.update((models[p.model_id].category, models[p.model_id].description) for p in house.placements)
    return {"count": splits.total(), "splits": {split: splits[split] for split in SPLITS}, "placed": _rows(placed)}


def count_views(shards: list[Path]) -> dict[str, Any]:
    views, visible = Counter[str](), {split: Counter[tuple[str, str]]() for split in SPLITS}
    for path in shards:
        for view in read_views(path):
            views[view.split] += 1
            visible[view.split].update((name, "") for name in view.objects.category[~view.objects.ignore].tolist())
    return {
        "views": {split: views[split] for split in SPLITS},
        "visible": {split: _rows(tally) for split, tally in visible.items()},
    }


def _rows(tally: Counter[tuple[str, str]]) -> list[list[Any]]:
    return [[*names, count] for names, count in sorted(tally.items())]
