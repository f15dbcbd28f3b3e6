"""The arrays of a scene that was edited on its page. The page downloads a JSON alone, which names the original NPZ."""

from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from typing import Any

from pydantic import BaseModel


class _EditedFrom(BaseModel):
    file: str  # the original NPZ's name


class _Document(BaseModel):
    edited_from: _EditedFrom | None = None


def npz_path_of(json_path: Path, document: Mapping[str, Any]) -> Path:
    """The original's if it lies beside the JSON, and else the one of the JSON's own name."""
    if edits := _Document.model_validate(document).edited_from:
        original = json_path.parent / PureWindowsPath(edits.file).name  # with no folder, whichever its slashes
        if original.is_file():
            return original
    return json_path.with_suffix(".npz")
