"""Changing one object's size, kind or attributes."""

import reprlib
from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from data_tools.errors import InputError
from data_tools.frames import matrix_from_wxyz
from data_tools.synth.choices import Recess
from data_tools.synth.designs import Design, kind_named
from f3dkit.scene.objects import SceneObjects
from f3dkit.scene.scene import Scene
from f3dkit.scene.support import Support

_SIDE_LIMITS_M = (0.001, 100)


def edited(scene: Scene, index: int, size_m: Any, kind: str | None, attributes: Mapping[str, Any]) -> Scene:
    objects = scene.objects
    if isinstance(index, bool) or not isinstance(index, Integral) or not -len(objects) <= index < len(objects):
        raise InputError(f"The scene has {len(objects)} objects, counted from 0, and no {reprlib.repr(index)}.")
    index = int(index) % len(objects)
    try:
        objects = _redesigned(objects, index, kind, attributes)
        if size_m is not None:
            objects = _resized(objects, index, _checked_size_m(size_m))
        if attributes:
            _check_built(objects.design[index], objects.size_m[index], attributes)
    except ValueError as error:
        raise InputError(f"{objects.names()[index]} can't be edited so: {error}.") from error
    scene = scene.with_moved_objects(objects.with_voxels_of_meshes())
    if size_m is not None and scene.intervals is not None:
        scene.intervals.size_m[index] = objects.size_m[index, :, None]  # it is known now, so settling keeps it
    return scene


def _check_built(design: Design, size_m: np.ndarray, named: Mapping[str, Any]) -> None:
    """A builder passes over what doesn't suit the size or the other attributes, but a user must be told."""
    built = design.completed(size_m).attributes
    for name in named.keys() & design.attributes.keys():
        if built.get(name) != named[name]:
            raise ValueError(f"{name}={named[name]!r} doesn't suit its size and its other attributes")


def _checked_size_m(size_m: Any) -> np.ndarray:
    least_m, most_m = _SIDE_LIMITS_M
    sides_m = np.array(size_m, object)
    are_numbers = all(isinstance(side, Real) and not isinstance(side, bool) for side in sides_m.flat)
    if sides_m.shape != (3,) or not are_numbers or not all(least_m <= side <= most_m for side in sides_m):
        limits = f"each from {least_m} to {most_m} m"
        raise ValueError(f"size_m is a width, a height and a depth, {limits}, not {reprlib.repr(size_m)}")
    return sides_m.astype(float)


def _redesigned(objects: SceneObjects, index: int, kind: str | None, named: Mapping[str, Any]) -> SceneObjects:
    """What isn't named stays as it is at the present size, if the kind has it."""
    category, old = str(objects.category[index]), objects.design[index]
    if old is None and kind is None:
        if named:
            raise ValueError("it has no kind, and so no attributes. Give it a kind too")
        return objects
    new_kind = kind_named(category, old.kind if kind is None else kind)
    design = Design(category, new_kind.name)
    if old:
        whole = old.completed(objects.size_m[index])
        attributes, lengths_m = {**whole.attributes, **old.attributes}, dict(old.lengths_m)
        if new_kind.name != old.kind:
            lengths_m = {
                name: float(np.clip(value_m, *new_kind.lengths_m[name]))
                for name, value_m in lengths_m.items()
                if name in new_kind.lengths_m
            }
        design = Design.carried_over(category, new_kind.name, attributes, lengths_m, old.recesses)
    values = {name: value.item() if isinstance(value, np.generic) else value for name, value in named.items()}
    lengths_m = {name: values.pop(name) for name in named if name in new_kind.lengths_m}
    designs, models = objects.design.copy(), objects.library_model.copy()
    designs[index] = replace(
        design, attributes={**design.attributes, **values}, lengths_m={**design.lengths_m, **lengths_m}
    )
    if kind is not None or named:
        models[index] = None  # it would be drawn in place of the design
    return replace(objects, design=designs, library_model=models)


def _resized(objects: SceneObjects, index: int, size_m: np.ndarray) -> SceneObjects:
    """Its back stays, and so does the face that is held. What it carries rises with it, and stays over it."""
    old_m, axes = objects.size_m[index], matrix_from_wxyz(objects.rotation_wxyz[index])
    shift_m = (size_m - old_m) / 2 * (0, _rise_of_centre(objects, index), 1)
    translation_m, sizes_m, extent_m = (
        objects.translation_m.copy(),
        objects.size_m.copy(),
        objects.voxel_extent_m.copy(),
    )
    translation_m[index] += axes @ shift_m
    sizes_m[index], extent_m[index] = size_m, size_m * (extent_m[index] / old_m)

    designs, design = objects.design.copy(), objects.design[index]
    if design and design.recesses:
        designs[index] = replace(design, recesses=_kept_in_place(design.recesses, old_m, size_m, shift_m))

    for row in _carried(objects, index):
        centre_m = (objects.translation_m[row] - objects.translation_m[index]) @ axes
        half_m = np.abs(axes.T @ matrix_from_wxyz(objects.rotation_wxyz[row])) @ objects.size_m[row] / 2
        overhang_m = (np.abs(centre_m) + half_m - old_m / 2).clip(min=0)
        play_m = (size_m / 2 - half_m + overhang_m).clip(min=0)
        moved_m = shift_m + (centre_m - shift_m).clip(-play_m, play_m) - centre_m
        # On a shelf, it keeps its share of the height.
        level = 0.5 if centre_m[1] + half_m[1] > old_m[1] / 2 else (centre_m[1] - half_m[1]) / old_m[1]
        moved_m[1] = shift_m[1] + level * (size_m[1] - old_m[1])
        translation_m[[row, *_carried(objects, row, at_any_remove=True)]] += axes @ moved_m
    return replace(objects, translation_m=translation_m, size_m=sizes_m, voxel_extent_m=extent_m, design=designs)


def _kept_in_place(
    recesses: tuple[Recess, ...], old_m: np.ndarray, size_m: np.ndarray, shift_m: np.ndarray
) -> tuple[Recess, ...]:
    """As far below the top as they were, and still open where they were open."""
    old = np.array(recesses)
    corners = (old * old_m - shift_m) / size_m
    corners[..., 1] = 0.5 - (0.5 - old[..., 1]) * old_m[1] / size_m[1]
    corners = np.where(np.abs(old) == 0.5, old, corners.clip(-0.5, 0.5))
    return tuple((tuple(low), tuple(high)) for low, high in corners.tolist() if np.less(low, high).all())


def _rise_of_centre(objects: SceneObjects, index: int) -> int:
    """For each metre that its half height grows. A door stands on the floor, though it is in a wall."""
    on = objects.support[index] and objects.support[index].on
    return -1 if on == "ceiling" else 0 if on == "wall" and objects.category[index] != "door" else 1


def _carried(objects: SceneObjects, index: int, at_any_remove: bool = False) -> list[int]:
    rows = [row for row, support in enumerate(objects.support) if support == Support("object", index)]
    for row in rows if at_any_remove else ():
        rows += [own for own in _carried(objects, row) if own not in rows]
    return rows
