"""Edge Boxes for every view."""

from functools import partial
from pathlib import Path
from typing import Any

from data_tools.proposals import edge_boxes, is_recalled
from data_tools.steps.render import ensure_views
from data_tools.store.derived import read_proposals, write_proposals
from data_tools.store.files import open_shard
from data_tools.store.views import Pictures, read_views
from data_tools.store.workspace import Job, Plan, Workspace

VERSION = 1


def ensure_proposals(workspace: Workspace) -> dict[str, Any]:
    ensure_views(workspace)
    with workspace.locked():
        limit, views = workspace.settings.data.max_proposals, workspace.shards("views")
        jobs = [Job(shard.name, partial(_write, shard, limit), _view_count(shard)) for shard in views]
        recipe = {"version": VERSION, "max_boxes": limit}
        return workspace.ensure(Plan("proposals", recipe, ("views",), jobs, "views", partial(_summarise, views)))


def _view_count(view_shard: Path) -> int:
    return len(open_shard(view_shard)["image"])


def _write(view_shard: Path, limit: int, path: Path) -> None:
    rows = range(_view_count(view_shard))
    write_proposals(path, [edge_boxes(Pictures(view_shard, row).image(), limit) for row in rows])


def _summarise(view_shards: list[Path], shards: list[Path]) -> dict[str, Any]:
    views = boxes = objects = recalled = 0
    for view_shard, path in zip(view_shards, shards, strict=True):
        for row, view in enumerate(read_views(view_shard)):
            proposals, true_boxes = read_proposals(path, row), view.objects.box_2d[~view.objects.ignore]
            views, boxes, objects = views + 1, boxes + len(proposals), objects + len(true_boxes)
            recalled += int(is_recalled(true_boxes, proposals).sum())
    return {"boxes_per_view": boxes / max(views, 1), "objects": objects, "recall": recalled / max(objects, 1)}
