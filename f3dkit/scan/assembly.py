"""From placed frames to a scene."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from data_tools.cuboids import projected_bounds
from data_tools.frames import Camera
from f3dkit.scan.frame import Frame, looks_like_a_room
from f3dkit.scan.objects.doorways import doorways
from f3dkit.scan.objects.merged import merged_objects
from f3dkit.scan.objects.sightings import Sighting, sightings_of
from f3dkit.scan.objects.tracking import tracks_of
from f3dkit.scan.progress import progress
from f3dkit.scan.walls.outline import Outline, fit_outline
from f3dkit.scene import SURE, Intervals, Scene, SceneObjects, panorama
from f3dkit.scene.moving import moved_objects, moved_plane
from f3dkit.scene.scaling import CEILING_UNSEEN, zoomed
from f3dkit.scene.scene import Projection, ScaleSource
from f3dkit.scene.shell import with_layout_of_planes
from f3dkit.scene.standard_heights import standard_zoom

type Chooser = Callable[[Scene, np.ndarray], Scene]  # of a library's models, for one photo

_MIN_SIGHTING_SCORE = 0.25
_MAX_UNSEEN_SHARE = 0.15  # of a closed room's walls, before the user is told
_SCALE_REACH = 0.12  # in log, of an estimated scale: half the width of its 90% interval
_PLACE_REACH_M = {False: 0.16, True: 0.11}  # of an object within the scene, without and with measured depth
_DOORWAY_REACH = 0.2
_SIZE_SHARE = 0.9  # of the clearest photo's size intervals, that is left


@dataclass(frozen=True, eq=False)
class Origin:
    """The camera whose frame a scene has."""

    camera: Camera
    projection: Projection
    T_world_camera: np.ndarray


def assembled(
    frames: list[Frame], origin: Origin, scale_source: ScaleSource, min_score: float, choose: Chooser | None = None
) -> Scene:
    outline = fit_outline(frames)
    return scene_of(frames, outline, all_sightings(frames, outline, choose), origin, scale_source, min_score)


def all_sightings(frames: list[Frame], outline: Outline, choose: Chooser | None) -> list[Sighting]:
    planes, sightings = outline.planes(), []
    for index, frame in enumerate(progress(frames, "Finding objects") if frames[0].name else frames):
        own_planes = tuple(moved_plane(plane, np.linalg.inv(frame.T_world_camera)) for plane in planes)
        maps = replace(frame.maps, camera_height_m=float(frame.eye_m[1]))
        scene, masks = frame.survey.sightings(maps, own_planes, _MIN_SIGHTING_SCORE)
        sightings += sightings_of(index, frame, choose(scene, frame.pixels) if choose else scene, masks)
    return sightings


def scene_of(
    frames: list[Frame],
    outline: Outline,
    sightings: list[Sighting],
    origin: Origin,
    scale_source: ScaleSource,
    min_score: float,
) -> Scene:
    objects, size_reach = merged_objects(tracks_of(sightings), frames, outline, min(min_score, SURE))
    tops_m, is_sure = objects.translation_m[:, 1] + objects.size_m[:, 1] / 2, objects.score >= SURE
    names, ceiling_m = objects.category[is_sure].tolist(), outline.height_m if outline.sees_ceiling else None
    zoom = standard_zoom(names, tops_m[is_sure], ceiling_m) if scale_source == "estimated" else 1
    ways = doorways(frames, outline, objects[is_sure])
    objects, size_reach = (
        SceneObjects.concatenate([objects, ways]),
        np.r_[size_reach, np.full((len(ways), 3), _DOORWAY_REACH)],
    )
    T_camera_world = np.linalg.inv(origin.T_world_camera)
    objects = moved_objects(objects, T_camera_world)
    bounds = panorama.projected_bounds if origin.projection == "equirectangular" else projected_bounds
    objects = replace(
        objects, box_2d=np.reshape([bounds(box, origin.camera) for box in objects.cuboids()], (-1, 4)).round(2)
    )

    distance_m = np.linalg.norm(objects.translation_m, axis=1).clip(min=0.01)
    place_reach = _PLACE_REACH_M[scale_source == "depth"] / distance_m.clip(min=0.5)
    distance_reach = np.hypot(place_reach, _SCALE_REACH * (scale_source == "estimated"))
    scene = Scene(
        camera=origin.camera,
        intrinsics_source=frames[0].survey.source,
        objects=objects,
        layout_depth_m=np.zeros((0, 0)),
        up=tuple(T_camera_world[:3, 1].tolist()),
        planes=tuple(moved_plane(plane, T_camera_world) for plane in outline.planes()),
        intervals=Intervals(
            distance_m[:, None] * np.exp(distance_reach[:, None] * (-1, 1)),
            objects.size_m[..., None] * np.exp(_SIZE_SHARE * size_reach[..., None] * (-1, 1)),
        ),
        scale_source=scale_source,
        projection=origin.projection,
        views=() if origin.projection == "equirectangular" else tuple(frame.view(T_camera_world) for frame in frames),
    )
    scene = _with_warnings(with_layout_of_planes(scene), outline)
    if not looks_like_a_room(frames):
        scene = scene.with_warning("not-a-room", "This doesn't look like a room, so don't rely on the scene.")
    best_first = np.argsort(-objects.score, kind="stable")
    return zoomed(scene, zoom).with_objects(best_first[: (objects.score >= min_score).sum()])


def _with_warnings(scene: Scene, outline: Outline) -> Scene:
    if scene.room and not scene.room.closed:
        scene = scene.with_warning("room-open", "The photos show only part of the walls, so the room has no area.")
    elif outline.unseen_share > _MAX_UNSEEN_SHARE:
        message = f"No photo shows {outline.unseen_share:.0%} of the walls. They are guessed, and so is the area."
        scene = scene.with_warning("walls-unseen", message)
    if not outline.sees_ceiling:
        scene = scene.with_warning(CEILING_UNSEEN, "No photo shows the ceiling, so the room's height is a guess.")
    return scene
