"""The arrays of a scene that was edited on its page. The page downloads a JSON alone, which names the original NPZ."""

from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
from pydantic import BaseModel, Field, NonNegativeInt


class _EditedFrom(BaseModel):
    file: str  # the original NPZ's name
    objects: list[NonNegativeInt]  # each object's row in it
    scale: float = Field(gt=0, allow_inf_nan=False)  # by which its lengths have been multiplied


class _Document(BaseModel):
    edited_from: _EditedFrom | None = None


def npz_path_of(json_path: Path, document: Mapping[str, Any]) -> Path:
    """The original's if it lies beside the JSON, and else the one of the JSON's own name."""
    if edits := _Document.model_validate(document).edited_from:
        original = json_path.parent / PureWindowsPath(edits.file).name  # with no folder, whichever its slashes
        if original.is_file():
            return original
    return json_path.with_suffix(".npz")


def edited_arrays(stored: Mapping[str, np.ndarray], document: Mapping[str, Any]) -> dict[str, np.ndarray]:
    """Without the rows of deleted objects, and at the new scale. Raises ValueError for a row that isn't there."""
    arrays = dict(stored)
    if edits := _Document.model_validate(document).edited_from:
        for name in arrays.keys() & {"voxels", "voxel_extent"}:
            if max(edits.objects, default=-1) >= len(arrays[name]):
                raise ValueError("edited_from.objects names more objects than the .npz holds")
            arrays[name] = arrays[name][edits.objects]
        for name in arrays.keys() & {"voxel_extent", "layout_depth"}:
            arrays[name] = arrays[name] * edits.scale
    return arrays
