"""One view of a stage: its image, maps and object labels."""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np
from scipy.ndimage import find_objects

from data_tools.frames import Camera, matrix_from_wxyz, move_points, wxyz_from_matrix
from data_tools.houses import HouseInfo, Light, ModelInfo
from data_tools.raycast import Hits
from data_tools.render.lighting import radiance
from data_tools.render.reflections import Sight, after_one_bounce
from data_tools.render.stage import Stage
from data_tools.render.surfaces import Surfaces
from data_tools.seeding import Random
from data_tools.views import Maps, Objects

MIN_VISIBLE_SHARE = 500 / (480 * 640)  # the papers' 500 pixels, at any image size
_SKY_RGB = np.array([0.85, 1, 1.2])


def shade(
    stage: Stage,
    surfaces: Surfaces,
    lights: Sequence[Light],
    camera: Camera,
    T_world_camera: np.ndarray,
    hits: Hits,
    maps: Maps,
    rng: Random,
) -> np.ndarray:
    """(H, W, 3) uint8 RGB."""
    eye, directions = camera.world_rays(T_world_camera)
    normal = maps.normal.reshape(-1, 3) @ T_world_camera[:3, :3].T.astype(np.float32)
    direct = Sight(hits, eye + directions * hits.distance[:, None], normal, directions)
    sight = after_one_bounce(stage, direct, surfaces.reflects(hits))
    slant = np.abs(np.einsum("ij,ij->i", sight.normal, sight.directions)).clip(min=0.05)
    surface = surfaces.at(sight.hits, sight.normal, sight.hits.distance / np.float32(camera.fx) / np.sqrt(slant))
    points = sight.points.reshape(maps.normal.shape)
    linear = radiance(stage.caster, lights, eye, points, sight.normal.reshape(points.shape), surface, rng)
    sky = maps.depth_m == 0
    linear[sky] = 3 * _SKY_RGB * (1 if sky.all() else linear[~sky].mean())
    return _develop(linear, rng)


def visible_objects(
    house: HouseInfo,
    models: Mapping[str, ModelInfo],
    T_world_camera: np.ndarray,
    instance_map: np.ndarray,
    classes: tuple[str, ...] = (),
) -> Objects:
    """Every placement that shows, by the name of its class if it is one of `classes`."""
    regions = find_objects(instance_map)
    shown = [i for i, region in enumerate(regions) if region]
    placements = [house.placements[i] for i in shown]
    infos = [models[placement.model_id] for placement in placements]
    instance = np.array(shown, int) + 1
    T_camera_world = np.linalg.inv(T_world_camera)
    R_world_object = matrix_from_wxyz(np.reshape([placement.rotation_wxyz for placement in placements], (-1, 4)))
    return Objects(
        category=np.array([info.class_among(classes) for info in infos], str),
        model_id=np.array([info.id for info in infos], str),
        instance=instance,
        box_2d=np.reshape([(x.start, y.start, x.stop, y.stop) for y, x in (regions[i] for i in shown)], (-1, 4)) * 1.0,
        rotation_wxyz=wxyz_from_matrix(T_camera_world[:3, :3] @ R_world_object),
        translation_m=move_points(T_camera_world, np.reshape([p.centre_m for p in placements], (-1, 3))),
        size_m=np.reshape([placement.size_m for placement in placements], (-1, 3)),
        mirrored=np.array([placement.mirrored for placement in placements], bool),
        held_out=np.array([info.held_out for info in infos], bool),
        ignore=np.bincount(instance_map.ravel())[instance] <= MIN_VISIBLE_SHARE * instance_map.size,
        front_known=np.ones(len(shown), bool),
    )


def _develop(linear: np.ndarray, rng: Random) -> np.ndarray:
    """What a camera does: metering, white balance, lens softness, a tone curve and sensor noise."""
    metered = float(np.sqrt(linear[::4, ::4]).mean() ** 2) + 1e-9
    gain = rng.uniform(0.15, 0.36) / metered * np.exp(rng.normal(0, 0.04, 3))
    exposed = linear * gain.astype(np.float32)
    toned = (exposed / np.sqrt(1 + exposed * exposed * np.float32(0.8))) ** np.float32(1 / rng.uniform(1.8, 2.3))
    soft = cv2.GaussianBlur(toned, (3, 3), rng.uniform(0.45, 0.65))
    noise = rng.standard_normal((*soft.shape[:2], 1), np.float32) * np.float32(rng.uniform(0.3, 2.5))
    return (soft * 255 + noise).clip(0, 255).astype(np.uint8)
