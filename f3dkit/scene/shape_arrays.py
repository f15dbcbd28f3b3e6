"""Voxel grids and the layout depth in a scene's NPZ, which may be older than the JSON beside it.

The JSON names each object's grid by an id, so objects may be deleted, copied or reordered. The NPZ records the lengths
that its arrays were made for, so they follow when the JSON is rescaled.
"""

import zlib
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from data_tools.voxels import GRID_SIDE
from f3dkit.scene.objects import SceneObjects
from f3dkit.scene.room import Plane
from f3dkit.scene.scene import MAX_LAYOUT_DEPTH_M, Scene

ID_FIELD = "voxels_id"
_SAME_FACTOR = 0.01  # between the ratios of lengths that were scaled together, and then perhaps rounded


@dataclass(frozen=True, eq=False)
class Shapes:
    """For the JSON's objects, in its order."""

    voxels: np.ndarray
    voxel_extent_m: np.ndarray
    layout_depth_m: np.ndarray


def shape_arrays(scene: Scene, objects: SceneObjects) -> dict[str, np.ndarray]:
    """`objects` are the scene's, with the voxels to store."""
    return {
        "voxels": objects.voxels,
        "voxel_extent": objects.voxel_extent_m,
        "layout_depth": scene.layout_depth_m,
        ID_FIELD: voxel_ids(objects.voxels),
        "size": objects.size_m,
        "translation": objects.translation_m,
        "floor_and_ceiling": _level_distances_m(scene.planes),
    }


def read_shapes(
    rows: list[dict[str, Any]], columns: dict[str, np.ndarray], planes: Sequence[Plane], file: Mapping[str, np.ndarray]
) -> Shapes:
    """An object whose grid `file` lacks gets a filled box."""
    size_m = columns["size_m"]
    stored = file.get("voxels", np.zeros((len(file.get("voxel_extent", rows)), 0, 0, 0)))
    if stored.shape[1:] not in ((GRID_SIDE,) * 3, (0, 0, 0)):
        raise ValueError("voxels are not (N, 32, 32, 32)")
    sources = _stored_rows(rows, size_m, stored, file)
    found = [number for number, source in enumerate(sources) if source is not None]
    taken = [source for source in sources if source is not None]

    def of_found(name: str, default: np.ndarray) -> np.ndarray:
        if name not in file:
            return default[found]
        if (array := file[name]).shape != (len(stored), 3):
            raise ValueError(f"{name} in the .npz is not three numbers for each of its {len(stored)} grids")
        return array[taken]

    voxels, extent_m = np.ones((len(rows), *stored.shape[1:]), stored.dtype), size_m.copy()
    voxels[found] = stored[taken]
    old_size_m, old_extent_m = of_found("size", size_m), of_found("voxel_extent", size_m)
    with np.errstate(all="ignore"):  # a size of zero is refused later
        extent_m[found] = np.where(old_extent_m == old_size_m, size_m[found], size_m[found] / old_size_m * old_extent_m)

    new_m, old_m = _level_distances_m(planes), file.get("floor_and_ceiling", np.zeros(0))
    if not len(old_m):
        new_m = np.r_[size_m[found], columns["translation_m"][found]]
        old_m = np.r_[old_size_m, of_found("translation", columns["translation_m"])]
        new_m, old_m = np.linalg.norm(new_m, axis=1), np.linalg.norm(old_m, axis=1)
    layout_depth_m = file.get("layout_depth", np.zeros((0, 0)))
    if (factor := _common_factor(new_m, old_m)) != 1:
        layout_depth_m = (layout_depth_m * factor).clip(max=MAX_LAYOUT_DEPTH_M)
    return Shapes(voxels, extent_m, layout_depth_m)


def matching_rows(keys: Sequence[Hashable], stored_keys: Sequence[Hashable]) -> list[int | None]:
    """Where each key is stored. Among equal keys, one that has not moved keeps its place."""
    return [
        row if key in stored_keys[row : row + 1] else stored_keys.index(key) if key in stored_keys else None
        for row, key in enumerate(keys)
    ]


def _stored_rows(
    rows: list[dict[str, Any]], size_m: np.ndarray, voxels: np.ndarray, file: Mapping[str, np.ndarray]
) -> list[int | None]:
    if any(ID_FIELD in row for row in rows):
        ids = np.ravel(file[ID_FIELD] if ID_FIELD in file else voxel_ids(voxels)).tolist()
        if len(ids) != len(voxels):
            raise ValueError(f"the arrays voxels and {ID_FIELD} differ in length")
        return matching_rows([row.get(ID_FIELD) for row in rows], ids)
    # Earlier releases and other programs write no ids. An object that has kept its size is still known by that.
    stored_sizes = file.get("size", file.get("voxel_extent", np.zeros(0)))[: len(voxels)].tolist()
    sources = matching_rows(size_m.tolist(), stored_sizes)
    # One that has an unknown size, or that of an object which is still in its place, was only resized.
    if len(rows) == len(voxels) and all(source is None or sources[source] == source for source in sources):
        return list(range(len(rows)))
    if None in sources:
        raise ValueError(f"it is unclear which of the .npz's {len(voxels)} grids belong to its {len(rows)} objects")
    return [row if stored_sizes.count(size) == 1 else None for row, size in zip(sources, size_m.tolist(), strict=True)]


def voxel_ids(voxels: np.ndarray) -> np.ndarray:
    """Checksums, so that no other scene's NPZ has them."""
    return np.array([f"{zlib.crc32(grid.tobytes()):08x}" for grid in voxels], str)


def _level_distances_m(planes: Sequence[Plane]) -> np.ndarray:
    return np.array([plane.distance for kind in ("floor", "ceiling") for plane in planes if plane.kind == kind], float)


def _common_factor(new: np.ndarray, old: np.ndarray) -> float:
    """1, unless all of the lengths were scaled alike."""
    if new.shape != old.shape or not (old > 0).any():
        return 1
    ratios = new[old > 0] / old[old > 0]
    return float(ratios.mean()) if np.ptp(ratios) < _SAME_FACTOR * ratios.mean() else 1
