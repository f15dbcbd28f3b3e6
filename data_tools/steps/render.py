"""Views of every house."""

import logging
from functools import partial
from pathlib import Path
from typing import Any

from data_tools.render.house import render_house
from data_tools.settings import Settings
from data_tools.steps.counts import count_views
from data_tools.store.files import read_notes
from data_tools.store.houses import item_count, open_library, read_houses
from data_tools.store.views import write_views
from data_tools.store.workspace import HOUSES, MODELS, Job, Plan, Workspace

VERSION = 3
_VIEW_BYTES, _PIXEL_BYTES = 25e3, 0.78
log = logging.getLogger(__name__)


def ensure_views(workspace: Workspace) -> dict[str, Any]:
    """Photos need no rendering, so the summary leaves them out."""
    workspace.require_data()
    with workspace.locked():
        settings, models = workspace.settings, tuple(workspace.shards(*MODELS))
        recipe = {
            "version": VERSION,
            "cameras": settings.cameras,
            "renderer": settings.renderer,
            "classes": list(settings.classes),
            "size": [settings.data.image_width, settings.data.image_height],
            "per_room": settings.data.views_per_room,
        }
        jobs = [
            Job(shard.name, partial(_write, shard, models, settings), item_count(shard))
            for shard in workspace.shards(*HOUSES)
        ]
        return workspace.ensure(
            Plan("views", recipe, HOUSES, jobs, "houses", _summarise, unit_bytes=room_bytes(settings))
        )


def room_bytes(settings: Settings) -> float:
    """About what one room's views take."""
    data = settings.data
    return data.views_per_room * (_VIEW_BYTES + data.image_width * data.image_height * _PIXEL_BYTES)


def _write(house_shard: Path, model_shards: tuple[Path, ...], settings: Settings, path: Path) -> None:
    library, skipped = open_library(model_shards), list[str]()
    views = [view for house in read_houses(house_shard) for view in render_house(house, library, settings, skipped)]
    write_views(path, views, skipped)


def _summarise(shards: list[Path]) -> dict[str, Any]:
    skipped = [reason for path in shards for reason in read_notes(path)]
    for reason in skipped:
        log.warning("Skipped a view: %s", reason)
    return count_views(shards) | {"skipped": len(skipped)}
