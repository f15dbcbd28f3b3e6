"""The units and axes of a user's own meshes, which options and catalog.toml files state."""

import re
import tomllib
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, Field, field_validator, model_validator

from data_tools.errors import InputError, explain
from data_tools.frames import transform
from data_tools.sources.mesh_files.collada.document import R_UPRIGHT_FILE
from data_tools.sources.mesh_files.contents import Contents

CONVENTIONS_FILE = "catalog.toml"
CONVENTIONS_NAMES = re.compile(r"catalog(ue)?\.toml(\.txt)?", re.IGNORECASE)  # Notepad adds .txt unseen
METRES_PER_UNIT = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048}

Axis = Literal["+x", "-x", "+y", "-y", "+z", "-z"]


class Conventions(BaseModel, frozen=True, extra="forbid"):
    units: Literal["m", "cm", "mm", "in", "ft"] = "m"
    up: Axis = "+y"
    front: Axis = "+z"
    credit: str = Field("", exclude=True)  # the maker and the licence, which change no model

    @field_validator("units", "up", "front", mode="before")
    @classmethod
    def _tidy(cls, value: object) -> str:
        text = str(value).strip().lower()
        return f"+{text}" if text in ("x", "y", "z") else text

    @model_validator(mode="after")
    def _axes_differ(self) -> Self:
        if self.up[1] == self.front[1]:
            raise ValueError(f"up ({self.up}) and front ({self.front}) must be different axes; state both")
        return self

    def T_object_mesh(self, contents: Contents) -> np.ndarray:
        """What a file states of its own units and up axis has been applied to its mesh, and isn't applied twice."""
        up, front = (np.eye(3)["xyz".index(axis[1])] * int(f"{axis[0]}1") for axis in (self.up, self.front))
        linear = np.array([np.cross(up, front), up, front])
        if self.up == contents.stated_up:
            linear = linear @ R_UPRIGHT_FILE[self.up].T
        return transform(linear * (1 if contents.states_units else METRES_PER_UNIT[self.units]), np.zeros(3))


def conventions_for(path: Path, files: list[Path], stated: dict[str, str]) -> Conventions:
    """The file nearest to the mesh wins, key by key."""
    values, origin = dict(stated), "--units, --up and --front"
    try:
        for file in sorted(files, key=lambda file: len(file.parts)):
            if file.parent in path.parents:
                origin = str(file)
                values |= tomllib.loads(file.read_text(encoding="utf-8-sig"))
        return Conventions.model_validate(values)
    except UnicodeDecodeError as error:
        raise InputError(f"{origin} is not UTF-8 text. Save it as UTF-8.") from error
    except (OSError, ValueError) as error:
        raise InputError(f"{origin}: {explain(error)}") from error
