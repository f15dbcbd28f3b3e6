"""Views of every house."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from data_tools.houses import House
from data_tools.render.stage import Stage
from data_tools.render.surfaces import Surfaces
from data_tools.render.view import shade, visible_objects
from data_tools.seeding import Random
from data_tools.settings import SPLITS, Settings
from data_tools.store.houses import ModelLibrary, item_count, open_library, read_houses
from data_tools.store.views import read_views, write_views
from data_tools.store.workspace import Job, Plan, Workspace
from data_tools.synth.cameras import choose_viewpoints
from data_tools.views import RenderedView, View

VERSION = 1


def ensure_views(workspace: Workspace) -> dict[str, Any]:
    workspace.require_data()
    with workspace.locked():
        settings, models = workspace.settings, tuple(workspace.shards("models"))
        recipe = {
            "version": VERSION,
            "cameras": settings.cameras,
            "classes": list(settings.classes),
            "size": [settings.data.image_width, settings.data.image_height],
            "per_room": settings.data.views_per_room,
        }
        jobs = [
            Job(shard.name, partial(_write, shard, models, settings), item_count(shard))
            for shard in workspace.shards("houses")
        ]
        return workspace.ensure(Plan("views", recipe, ("houses",), jobs, "houses", _summarise))


def render_house(house: House, library: ModelLibrary, settings: Settings) -> Iterator[RenderedView]:
    info, preset = house.info, settings.data
    stage = Stage(house, library.mesh)
    surfaces = Surfaces(stage)
    targets = [i for i, p in enumerate(info.placements) if library.infos[p.model_id].category in settings.classes]
    size = (preset.image_width, preset.image_height)
    for room_index, room in enumerate(info.rooms):
        rng = Random("cameras", info.id, room_index)
        viewpoints = choose_viewpoints(stage, room, targets, settings.cameras, size, preset.views_per_room, rng)
        for index, viewpoint in enumerate(viewpoints):
            view_id = f"{info.id}-{room_index}-{index}"
            camera, pose = viewpoint.camera, viewpoint.T_world_camera
            hits = stage.look(camera, pose)
            maps = stage.maps(camera, pose, hits)
            objects = visible_objects(info, library.infos, settings.classes, pose, maps.instance)
            image = shade(stage, surfaces, camera, pose, hits, maps, Random("shading", view_id))
            yield RenderedView(View(view_id, info.id, info.split, camera, pose, room.floor_y_m, objects), image, maps)


def _write(house_shard: Path, model_shards: tuple[Path, ...], settings: Settings, path: Path) -> None:
    library = open_library(model_shards)
    write_views(path, (view for house in read_houses(house_shard) for view in render_house(house, library, settings)))


def _summarise(shards: list[Path]) -> dict[str, Any]:
    views, objects = Counter[str](), Counter[str]()
    for path in shards:
        for view in read_views(path):
            views[view.split] += 1
            objects[view.split] += int((~view.objects.ignore).sum())
    return {"views": {split: views[split] for split in SPLITS}, "objects": {split: objects[split] for split in SPLITS}}
