"""Setting a scene's scale from one measurement. Scaling about the camera leaves its image as it is."""

import reprlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np

from data_tools.errors import InputError
from data_tools.meshes import join
from data_tools.raycast import RayCaster
from f3dkit.scene.objects import Intervals
from f3dkit.scene.room import Plane
from f3dkit.scene.scene import MAX_LAYOUT_DEPTH_M, ScaleSource, Scene

CEILING_UNSEEN = "ceiling-unseen"  # the code of a scan's warning that its height is a guess
_LIMITS_M = {"camera-height": (0.2, 5), "ceiling-height": (1.7, 12), "length": (0.1, 30)}
MAX_SURPRISE = 2.2  # between a measurement and the photo's own guess; feet give 3.3
_MAX_DISAGREEMENT = 1.3  # between the scales that two measurements give
_MIN_CEILING_SHARE = 0.01  # of the photo, for the ceiling's height to be more than a guess
_MIN_LENGTH_SHARE = 0.03  # of the photo's longer side, between a length's ends
_AIM_SHARE = 0.012  # of that side: a pixel this near a thing's edge is taken to be on it
# What is left of the intervals, in log: of distance, and of size. Set on generated validation views, but for a ceiling
# and a length, which are taken to tell less than the camera's height.
NARROWING: dict[ScaleSource, tuple[float, float]] = {
    "camera-height": (0.9, 1),
    "ceiling-height": (0.95, 1),
    "length": (0.95, 1),
    "depth": (0.6, 0.9),
}
_WHOLE_ROOM_NARROWING = (0.6, 1.0)  # many views leave little error but that of the scale


@dataclass(frozen=True)
class Measurements:
    """What a user knows of the room, in metres. Raises InputError for what can't be."""

    camera_height_m: float | None = None
    ceiling_height_m: float | None = None
    length: Sequence[float] | np.ndarray | None = None  # x1, y1, x2, y2 in pixels, and the distance between

    def __post_init__(self) -> None:
        is_listed = isinstance(self.length, tuple | list | np.ndarray) and np.shape(np.array(self.length, object)) == (
            5,
        )
        if self.length is not None and not (is_listed and all(map(_is_number, self.length))):
            raise InputError(f"length is x1, y1, x2, y2 in pixels and then metres, not {reprlib.repr(self.length)}.")
        for name, value_m in self.values_m().items():
            least_m, most_m = _LIMITS_M[name]
            if not _is_number(value_m) or not least_m <= value_m <= most_m:
                raise InputError(
                    f"The {_spoken(name)} is in metres, from {least_m} to {most_m}, not {reprlib.repr(value_m)}."
                )
        if self.camera_height_m and self.ceiling_height_m and self.camera_height_m >= self.ceiling_height_m:
            raise InputError(
                f"A camera at {self.camera_height_m:g} m isn't below a ceiling at {self.ceiling_height_m:g} m."
            )

    def values_m(self) -> dict[ScaleSource, float]:
        """Those that are given, the most telling first."""
        length_m = None if self.length is None else self.length[4]
        values: dict[ScaleSource, float | None]
        values = {"camera-height": self.camera_height_m, "ceiling-height": self.ceiling_height_m, "length": length_m}
        return {name: value_m for name, value_m in values.items() if value_m is not None}


def scaled_to(scene: Scene, measurements: Measurements) -> Scene:
    """The most telling measurement sets the scale, unless a depth map has. The others must agree with it."""
    if not (values_m := measurements.values_m()):
        return scene
    if (room := scene.room) is None:
        raise InputError("Measurements need a run that finds the room's floor and walls, such as the shipped lift.")
    guesses_m = {"camera-height": _plane(scene, "floor").distance, "ceiling-height": room.height}
    if measurements.length is not None:
        guesses_m["length"] = _length_m(scene, np.reshape(measurements.length[:4], (2, 2)))
    factors = {name: float(value_m / guesses_m[name]) for name, value_m in values_m.items()}
    for name, factor in factors.items():
        if not 1 / MAX_SURPRISE < factor < MAX_SURPRISE:
            raise InputError(
                f"A {_spoken(name)} of {values_m[name]:g} m doesn't fit the photo, which suggests about "
                f"{guesses_m[name]:.1f} m. Is it in metres?"
            )
    if "ceiling-height" in factors and not _shows_ceiling(scene):
        del factors["ceiling-height"]
    if scene.scale_source == "depth":  # but not "poses", whose unit is only inferred
        factors = {"depth": 1.0, **factors}
    if not factors:
        message = "The photo shows too little of the ceiling for its height to set the scale. Give the camera's height."
        return _with_height(scene, values_m["ceiling-height"]).with_warning("ceiling-out-of-view", message)
    source, factor = next(iter(factors.items()))
    for name, other in factors.items():
        if not 1 / _MAX_DISAGREEMENT < other / factor < _MAX_DISAGREEMENT:
            raise InputError(
                f"The {_spoken(name)} of {values_m[name]:g} m contradicts the {_spoken(source)}, "
                f"by which it is about {guesses_m[name] * factor:.1f} m."
            )
    scene = scene if source == "depth" else narrowed(zoomed(scene, factor), source)
    return _with_height(scene, values_m["ceiling-height"]) if "ceiling-height" in values_m else scene


def zoomed(scene: Scene, factor: float) -> Scene:
    objects = scene.objects
    lengths = {name: getattr(objects, name) * factor for name in ("translation_m", "size_m", "voxel_extent_m")}
    planes = tuple(
        replace(plane, distance=plane.distance * factor, ends=plane.ends and np.multiply(plane.ends, factor).tolist())
        for plane in scene.planes
    )
    layout_m = (scene.layout_depth_m * np.float32(factor)).clip(max=MAX_LAYOUT_DEPTH_M)
    stretch = np.diag([factor] * 3 + [1])
    views = tuple(replace(own, T_scene_camera=stretch @ own.T_scene_camera / stretch.diagonal()) for own in scene.views)
    scene = scene.with_moved_objects(replace(objects, **lengths))
    return replace(scene, planes=planes, layout_depth_m=layout_m, views=views)


def narrowed(scene: Scene, source: ScaleSource) -> Scene:
    """With that source of scale, and intervals to suit."""
    if (intervals := scene.intervals) is not None:
        middles = np.linalg.norm(scene.objects.translation_m, axis=1)[..., None], scene.objects.size_m[..., None]
        shares = (
            _WHOLE_ROOM_NARROWING if scene.is_whole_room and scene.scale_source == "estimated" else NARROWING[source]
        )
        parts = zip((intervals.distance_m, intervals.size_m), middles, shares, strict=True)
        intervals = Intervals(*(middle * (bounds / middle) ** share for bounds, middle, share in parts))
    return replace(scene, intervals=intervals, scale_source=source)


def _length_m(scene: Scene, pixels: np.ndarray) -> float:
    """People measure from corner to corner, so each end lies on the nearest thing about its pixel."""
    camera, objects = scene.camera, scene.objects
    side = max(camera.width, camera.height)
    if (pixels < 0).any() or (pixels > (camera.width, camera.height)).any():
        raise InputError(f"The length's ends must be pixels of the {camera.width}×{camera.height} photo.")
    if np.linalg.norm(pixels[0] - pixels[1]) < _MIN_LENGTH_SHARE * side:
        raise InputError("The length's ends are too close together in the photo to set its scale.")
    around = pixels[:, None] + _AIM_SHARE * side * (np.mgrid[-2:3, -2:3].reshape(2, -1).T / 2)
    rays = scene.rays_through(around)
    rows, columns = scene.layout_depth_m.shape
    x, y = (pixels * (columns / camera.width, rows / camera.height)).astype(int).clip(0, (columns - 1, rows - 1)).T
    depths_m = scene.layout_depth_m[y, x].astype(float)
    meshes = [
        mesh.moved(objects.T_camera_object(index))
        for index in range(len(objects))
        if (mesh := objects.modelled_mesh(index))
    ]
    if meshes:
        hits = RayCaster(join(meshes)).first_hits(np.zeros(3), rays.reshape(-1, 3))
        depths_m = np.minimum(depths_m, np.where(hits.face >= 0, hits.distance, np.inf).reshape(2, -1).min(1))
    return float(np.linalg.norm(np.subtract(*(rays.mean(1) * depths_m[:, None]))))


def _shows_ceiling(scene: Scene) -> bool:
    if scene.is_whole_room:
        return all(warning.code != CEILING_UNSEEN for warning in scene.warnings)
    return bool(_meets_ceiling(scene).mean() >= _MIN_CEILING_SHARE)


def _meets_ceiling(scene: Scene) -> np.ndarray:
    ceiling = _plane(scene, "ceiling")
    return scene.layout_depth_m * _rises(scene) > 0.999 * ceiling.distance


def _rises(scene: Scene) -> np.ndarray:
    """Of each ray of the layout, over a metre of depth."""
    return -scene.layout_rays() @ _plane(scene, "ceiling").normal


def _with_height(scene: Scene, height_m: float) -> Scene:
    """The ceiling moves, and nothing else."""
    ceiling, above_m = _plane(scene, "ceiling"), height_m - _plane(scene, "floor").distance
    if above_m <= 0:
        raise InputError(f"A ceiling at {height_m:g} m would be below the camera.")
    planes = tuple(replace(plane, distance=float(above_m)) if plane is ceiling else plane for plane in scene.planes)
    to_ceiling_m = above_m / _rises(scene).clip(min=above_m / MAX_LAYOUT_DEPTH_M)
    layout_m = np.where(_meets_ceiling(scene), to_ceiling_m, np.minimum(scene.layout_depth_m, to_ceiling_m))
    warnings = tuple(warning for warning in scene.warnings if warning.code != CEILING_UNSEEN)
    return replace(scene, planes=planes, layout_depth_m=layout_m.astype(np.float32), warnings=warnings)


def _plane(scene: Scene, kind: str) -> Plane:
    return next(plane for plane in scene.planes if plane.kind == kind)


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and bool(np.isfinite(float(value)))


def _spoken(name: str) -> str:
    return "depth map" if name == "depth" else name.replace("-", " ")
