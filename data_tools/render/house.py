"""All the views of one house."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from data_tools.errors import InputError
from data_tools.frames import Camera
from data_tools.houses import House, HouseInfo, Light, Room, Shot
from data_tools.photos import read_photo
from data_tools.render.cameras import Viewpoint, choose_viewpoints
from data_tools.render.home_cameras import choose_home_viewpoints
from data_tools.render.stage import Stage
from data_tools.render.surfaces import Surfaces
from data_tools.render.view import shade, visible_objects
from data_tools.seeding import Random
from data_tools.settings import Settings
from data_tools.store.houses import ModelLibrary
from data_tools.store.views import EncodedView
from data_tools.views import View

_LAMP_SPACING_M = 3.0


def render_house(house: House, library: ModelLibrary, settings: Settings, skipped: list[str]) -> Iterator[EncodedView]:
    """A view whose given image can't be read is left out, and the cause is added to `skipped`."""
    info = house.info
    categories = [library.infos[placement.model_id].class_among(settings.classes) for placement in info.placements]
    stage = Stage(house, library.mesh, settings.renderer)
    surfaces = Surfaces(stage)
    targets = {index: category for index, category in enumerate(categories) if category in settings.classes}
    for view_id, room, viewpoint, image_path in _viewpoints(stage, targets, settings):
        camera, pose = viewpoint.camera, viewpoint.T_world_camera
        hits = stage.viewer.rasterise(camera, pose)
        maps = stage.maps(camera, pose, hits)
        if image_path:
            try:
                image = _given_image(image_path, camera)
            except InputError as error:
                skipped.append(str(error))
                continue
        else:
            lights = info.lights or _lamps(room, pose[:3, 3])
            image = shade(stage, surfaces, lights, camera, pose, hits, maps, Random("shading", view_id))
        objects = visible_objects(info, library.infos, pose, maps.instance, settings.classes)
        objects = objects[np.isin(objects.category, settings.classes)]
        yield EncodedView.of(View(view_id, info.id, info.split, camera, pose, room.floor_y_m, objects), image, maps)


def _viewpoints(
    stage: Stage, targets: dict[int, str], settings: Settings
) -> Iterator[tuple[str, Room, Viewpoint, str]]:
    """The id, room, viewpoint and image file, if any, of each view."""
    info, size = stage.house.info, (settings.data.image_width, settings.data.image_height)
    for shot in info.shots:
        viewpoint = Viewpoint(shot.camera.resized(*size), np.array(shot.T_world_camera))
        yield f"{info.id}-{shot.name}", _room_of(shot, info), viewpoint, shot.image_path
    rooms = info.rooms[:1] if info.whole_home else info.rooms
    for room_index, room in enumerate(rooms if info.place_cameras else ()):
        inside = {index: name for index, name in targets.items() if room.holds(info.placements[index].centre_m)}
        rng, count = Random("cameras", info.id, room_index), settings.data.views_per_room
        if info.whole_home and settings.cameras == "varied":
            chosen = choose_home_viewpoints(stage, room, inside, size, count, rng)
        elif inside:
            chosen = choose_viewpoints(stage, room, list(inside), settings.cameras, size, count, rng)
        else:
            continue
        for index, viewpoint in enumerate(chosen):
            yield f"{info.id}-{room_index}-{index}", room, viewpoint, ""


def _room_of(shot: Shot, info: HouseInfo) -> Room:
    position = np.array(shot.T_world_camera)[:3, 3]
    return min(info.rooms, key=lambda room: room.distance_m(position))


def _given_image(path: str, camera: Camera) -> np.ndarray:
    return cv2.resize(read_photo(Path(path)).pixels, (camera.width, camera.height), interpolation=cv2.INTER_AREA)


def _lamps(room: Room, eye: np.ndarray) -> list[Light]:
    """For houses that come without lights: a grid of lamps under the ceiling, and one by the camera."""
    outline, y = np.array(room.outline_xz_m), room.floor_y_m + min(room.height_m, 3) * 0.8
    low, extent = outline.min(0), np.ptp(outline, axis=0)
    counts = np.ceil(extent / _LAMP_SPACING_M).clip(1, 4).astype(int)
    grid = [low + extent * (np.array(cell) + 0.5) / counts for cell in np.ndindex(*counts)]
    spots = [(x, y, z) for x, z in grid if room.holds((x, y, z))] + [(eye[0], eye[1] + 0.2, eye[2])]
    return [Light(position_m=spot, extent_m=(0.4, 0.1, 0.4), power_rgb=(1, 0.97, 0.92)) for spot in spots]
