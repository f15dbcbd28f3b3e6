"""Edge Boxes for every view."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from data_tools.photos import shrunk
from data_tools.proposals import edge_boxes, is_recalled
from data_tools.steps.render import ensure_views
from data_tools.store.derived import read_proposals, write_proposals
from data_tools.store.views import Pictures, read_views, view_count
from data_tools.store.workspace import VIEWS, Job, Plan, Workspace

VERSION = 2


def ensure_proposals(workspace: Workspace) -> dict[str, Any]:
    ensure_views(workspace)
    with workspace.locked():
        settings, views = workspace.settings, workspace.shards(*VIEWS)
        limit, side = settings.data.max_proposals, settings.data.image_width
        jobs = [Job(shard.name, partial(_write, shard, limit, side), view_count(shard)) for shard in views]
        recipe = {"version": VERSION, "max_boxes": limit, "side": side}
        summarise = partial(_summarise, views, settings.classes)
        return workspace.ensure(Plan("proposals", recipe, VIEWS, jobs, "views", summarise, unit_bytes=4 * limit))


def _write(view_shard: Path, limit: int, side: int, path: Path) -> None:
    """Photos are searched at the size of rendered views, which is about what the network sees."""
    boxes = []
    for row in range(view_count(view_shard)):
        image = Pictures(view_shard, row).image()
        small = shrunk(image, side)
        boxes.append(np.rint(edge_boxes(small, limit) * len(image) / len(small)))
    write_proposals(path, boxes)


def _summarise(view_shards: list[Path], classes: tuple[str, ...], shards: list[Path]) -> dict[str, Any]:
    views = boxes = objects = recalled = 0
    for view_shard, path in zip(view_shards, shards, strict=True):
        for row, view in enumerate(read_views(view_shard)):
            proposals, truth = read_proposals(path, row), view.objects.of_classes(classes)
            true_boxes = truth.box_2d[~truth.ignore]
            views, boxes, objects = views + 1, boxes + len(proposals), objects + len(true_boxes)
            recalled += int(is_recalled(true_boxes, proposals).sum())
    return {"boxes_per_view": boxes / max(views, 1), "objects": objects, "recall": recalled / max(objects, 1)}
