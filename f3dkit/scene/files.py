"""A scene's pair of files: NAME.json and NAME.npz."""

import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NotRequired, TypedDict, get_args
from zipfile import BadZipFile

import numpy as np
from pydantic import ConfigDict, TypeAdapter, with_config

from data_tools.errors import InputError, explain
from data_tools.store.files import atomic, write_text
from f3dkit.scene.design_fields import design_fields, read_design
from f3dkit.scene.edited_arrays import npz_path_of
from f3dkit.scene.library_fields import library_arrays, library_fields, read_library_models
from f3dkit.scene.objects import Intervals, SceneObjects
from f3dkit.scene.room import Plane, Room, room_of
from f3dkit.scene.scene import Projection, ScaleSource, Scene, SceneWarning
from f3dkit.scene.shape_arrays import ID_FIELD, read_shapes, shape_arrays, voxel_ids
from f3dkit.scene.support import read_supports, support_fields
from f3dkit.scene.view_fields import is_scenes_own, photo_arrays, read_camera, read_photo, read_views, view_fields

FORMAT_VERSION = 1

_ROOM_TOLERANCE = 0.011  # of a figure in `room`, so that it may be rounded to centimetres
_JSON_FIELDS = {  # name in the file: (column, shape of one row)
    "category": ("category", ()),
    "score": ("score", ()),
    "box_2d": ("box_2d", (4,)),
    "translation": ("translation_m", (3,)),
    "rotation": ("rotation_wxyz", (4,)),
    "size": ("size_m", (3,)),
}
_INTERVALS = {"distance_interval": ("distance_m", (2,)), "size_interval": ("size_m", (3, 2))}
_Fields = Mapping[str, tuple[str, tuple[int, ...]]]


@with_config(ConfigDict(allow_inf_nan=False))
class _OptionalFields(TypedDict):
    planes: NotRequired[tuple[Plane, ...]]
    room: NotRequired[Room | None]
    scale_source: NotRequired[ScaleSource]
    warnings: NotRequired[tuple[SceneWarning, ...]]


_OPTIONAL_FIELDS = TypeAdapter(_OptionalFields)


def write_scene(scene: Scene, json_path: Path) -> list[Path]:
    objects = scene.objects.with_voxels_of_meshes()
    arrays: dict[str, Any] = shape_arrays(scene, objects) | library_arrays(objects.library_model) | photo_arrays(scene)
    with atomic(json_path.with_suffix(".npz")) as partial:
        np.savez(partial, **arrays)  # compressing would take a twentieth of a prediction, and save a seventh
    write_text(json_path, json.dumps(scene_document(scene), indent=1, allow_nan=False))
    return [json_path, json_path.with_suffix(".npz")]


def scene_document(scene: Scene) -> dict[str, Any]:
    """The JSON's content."""
    objects = scene.objects.with_voxels_of_meshes()
    columns = {name: getattr(objects, column).tolist() for name, (column, _) in _JSON_FIELDS.items()}
    if scene.intervals is not None:
        columns |= {name: getattr(scene.intervals, column).tolist() for name, (column, _) in _INTERVALS.items()}
    columns[ID_FIELD] = voxel_ids(objects.voxels).tolist()
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    for row, design, model, support in zip(rows, objects.design, objects.library_model, objects.support, strict=True):
        row |= design_fields(design) | library_fields(model) | support_fields(support)
    camera = asdict(scene.camera) | {"intrinsics_source": scene.intrinsics_source, "up": scene.up}
    return {
        "format_version": FORMAT_VERSION,
        "camera": camera if scene.projection == "pinhole" else camera | {"projection": scene.projection},
        "objects": rows,
        "planes": list(map(asdict, scene.planes)),
        "room": (room := scene.room) and asdict(room),
        "scale_source": scene.scale_source,
        "warnings": list(map(asdict, scene.warnings)),
        **view_fields(scene.views),
    }


def read_scene(json_path: Path, needs_arrays: bool) -> Scene:
    try:
        document = json.loads(json_path.read_bytes())
        if float(document["format_version"]) > FORMAT_VERSION:
            raise InputError(f"{json_path} has format version {document['format_version']}: it needs a newer f3dkit.")
        npz_path = npz_path_of(json_path, document)
        if not needs_arrays and not npz_path.exists():
            return _scene(document, None)
        with np.load(npz_path, allow_pickle=False) as file:
            return _scene(document, file)
    except (OSError, BadZipFile, EOFError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{json_path} and its .npz can't be read as a scene: {explain(error)}") from error


def _scene(document: dict[str, Any], arrays: Mapping[str, np.ndarray] | None) -> Scene:
    """`arrays` are the NPZ's, if there is one."""
    rows, optional = document["objects"], _OPTIONAL_FIELDS.validate_python(document)
    planes = optional.get("planes", ())
    _check_planes(planes)
    _check_room(optional.get("room"), room_of(planes))
    columns = _columns(rows) | {"design": _designs(rows)}
    if arrays is not None:
        columns["library_model"] = read_library_models(rows, arrays)
    arrays = arrays or {}
    shapes = read_shapes(rows, columns, planes, arrays)
    objects = SceneObjects(**columns, voxels=shapes.voxels, voxel_extent_m=shapes.voxel_extent_m)
    _check(objects, shapes.layout_depth_m)
    objects = replace(objects, support=read_supports(rows, columns, room_of(planes)))
    camera, up = read_camera(document["camera"]), document["camera"].get("up")
    if up is not None and not _is_unit_vector(up):
        raise ValueError("camera.up is not a unit vector")
    if (projection := document["camera"].get("projection", "pinhole")) not in get_args(Projection):
        raise ValueError(f"camera.projection is {' or '.join(get_args(Projection))}, not {projection!r}")
    views = read_views(document.get("views") or [], camera, arrays)
    if views and projection != "pinhole":
        raise ValueError("a panorama has no views")
    return Scene(
        camera,
        document["camera"].get("intrinsics_source", "given"),
        objects.with_voxels_of_meshes(),  # the JSON may have been edited
        shapes.layout_depth_m,
        up=up and tuple(map(float, up)),
        planes=planes,
        intervals=Intervals(**_columns(rows, _INTERVALS)) if rows and "size_interval" in rows[0] else None,
        warnings=optional.get("warnings", ()),
        scale_source=optional.get("scale_source", "estimated"),
        projection=projection,
        views=views,
        pixels=next((view.pixels for view in views if is_scenes_own(view)), read_photo(arrays)),
    )


def _designs(rows: list[dict[str, Any]]) -> np.ndarray:
    designs = np.full(len(rows), None)
    for number, row in enumerate(rows):
        try:
            designs[number] = read_design(row)
        except ValueError as error:
            raise ValueError(f"objects.{number}: {explain(error)}") from error
    return designs


def _check(objects: SceneObjects, layout_depth_m: np.ndarray) -> None:
    numbers = (objects.score, objects.box_2d, objects.translation_m, objects.size_m, objects.voxel_extent_m)
    rules = {
        "a number is not finite": all(np.isfinite(column).all() for column in numbers),
        "a size is not three positive numbers": (np.r_[objects.size_m, objects.voxel_extent_m] > 0).all(),
        "a rotation is not a unit quaternion": np.allclose(np.linalg.norm(objects.rotation_wxyz, axis=1), 1, atol=0.02),
        "layout_depth is not a map of positive depths": layout_depth_m.ndim == 2 and (layout_depth_m > 0).all(),
    }
    for fault, holds in rules.items():
        if not holds:
            raise ValueError(fault)


def _is_unit_vector(vector: list[float]) -> bool:
    return np.shape(vector) == (3,) and bool(abs(np.linalg.norm(vector) - 1) < 0.02)


def _check_planes(planes: tuple[Plane, ...]) -> None:
    for number, plane in enumerate(planes):
        if not _is_unit_vector(plane.normal):
            raise ValueError(f"planes.{number}.normal is not a unit vector")
        if plane.ends is not None and list(map(len, plane.ends)) != [3, 3]:
            raise ValueError(f"planes.{number}.ends are not two points of three numbers each")
        if plane.kind != "wall" and plane.distance <= 0:
            raise ValueError(f"planes.{number}.distance, from the camera to the {plane.kind}, is not positive")


def _check_room(written: Room | None, derived: Room | None) -> None:
    """`room` is never read back, so an edit to it alone would be lost without a word."""
    for name, value in asdict(written).items() if written else ():
        ours, theirs = _figures(getattr(derived, name, None)), _figures(value)
        if derived is None or ours.shape != theirs.shape or (np.abs(ours - theirs) > _ROOM_TOLERANCE).any():
            raise ValueError(
                f'room.{name} disagrees with "planes", which it follows from. Edit those, and delete "room"'
            )


def _figures(field: Any) -> np.ndarray:
    """A list of points, a number, a truth value or None, as a flat array."""
    return np.hstack([0.0, *field] if isinstance(field, list) else [float(field or 0)])


def _columns(rows: list[dict[str, Any]], fields: _Fields = _JSON_FIELDS) -> dict[str, np.ndarray]:
    return {
        column: np.array([row[name] for row in rows], str if name == "category" else float).reshape(len(rows), *shape)
        for name, (column, shape) in fields.items()
    }
