"""A user's own meshes, in one folder per class, with optional catalog.toml files that state units and axes."""

import logging
import re
import tomllib
from functools import partial
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, Field, field_validator, model_validator

from data_tools.errors import InputError, explain
from data_tools.frames import transform
from data_tools.houses import Model, ModelInfo, model_size
from data_tools.seeding import digest
from data_tools.sources.catalog import Entry
from data_tools.sources.mesh_files import MESH_SUFFIXES, read_mesh
from data_tools.sources.trees import Disk, file_checksum
from data_tools.synth.roles import catalogue_role, is_held_out
from data_tools.taxonomy import PAPER_CLASSES, classify

CONVENTIONS_FILE = "catalog.toml"
CONVENTIONS_NAMES = re.compile(r"catalog(ue)?\.toml(\.txt)?", re.IGNORECASE)  # Notepad adds .txt unseen
METRES_PER_UNIT = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048}
_LONGEST_SIDE_M = (0.25, 6.0)  # furniture outside this range is in other units than stated
_ASSET_SUFFIXES = (".mtl", ".png", ".jpg", ".jpeg", ".bmp", ".tga", ".webp")
_FOLDER_NAMES = {"tv": "television", "couch": "sofa", "couche": "sofa", "armchair": "chair"}
log = logging.getLogger(__name__)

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

    def T_object_file(self) -> np.ndarray:
        up, front = (np.eye(3)["xyz".index(axis[1])] * int(f"{axis[0]}1") for axis in (self.up, self.front))
        return transform(np.array([np.cross(up, front), up, front]) * METRES_PER_UNIT[self.units], np.zeros(3))


def list_folder(root: Path, stated: dict[str, str], classes: tuple[str, ...] = PAPER_CLASSES) -> list[Entry]:
    """`stated` gives units, up or front for the files that no catalog.toml covers."""
    entries, others = [], set()
    files = [path for path in sorted(root.rglob("*")) if path.is_file() and not _is_hidden(path.relative_to(root))]
    assets = digest([file_checksum(path) for path in files if path.suffix.lower() in _ASSET_SUFFIXES])
    conventions_files = [path for path in files if CONVENTIONS_NAMES.fullmatch(path.name)]
    for path in (path for path in files if path.suffix.lower() in MESH_SUFFIXES):
        parts = path.relative_to(root).parts
        if len(parts) == 1:
            raise InputError(f"{path} is in no class folder. Move it into one of: {', '.join(classes)}, clutter.")
        conventions = conventions_for(path, conventions_files, stated)
        model_id, category = f"folder/{root.resolve().name}/{'/'.join(parts)}", _category(parts[0])
        if classify(category, "", classes) not in (*classes, "clutter"):
            others.add(parts[0])
        checksum = digest(model_id, conventions.model_dump(), file_checksum(path), assets)
        entries.append(Entry(str(path), checksum, partial(_read_model, root, path, model_id, category, conventions)))
    if others:
        log.warning("%s: used as clutter, not being one of the classes: %s", root, ", ".join(sorted(others)))
    return entries


def _is_hidden(path: Path) -> bool:
    return any(part.startswith((".", "__MACOSX")) for part in path.parts)


def _category(folder_name: str) -> str:
    name = folder_name.strip().lower()
    singular = _FOLDER_NAMES.get(name.removesuffix("s"), name.removesuffix("s"))
    return singular if singular in PAPER_CLASSES else name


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
    except ValueError as error:
        raise InputError(f"{origin}: {explain(error)}") from error


def _read_model(root: Path, path: Path, model_id: str, category: str, conventions: Conventions) -> Model:
    mesh = read_mesh(Disk(root), path.relative_to(root).as_posix())
    unit_mesh, size_m = mesh.moved(conventions.T_object_file()).in_unit_box()
    if category in PAPER_CLASSES and not _LONGEST_SIDE_M[0] <= size_m.max() <= _LONGEST_SIDE_M[1]:
        raise InputError(
            f"{path} would be a {category} {size_m.max():.3g} m long, read in {conventions.units}. "
            f"State its units with --units or in {CONVENTIONS_FILE}."
        )
    info = ModelInfo(
        id=model_id,
        category=category,
        role=catalogue_role(category, f"{category} {path.stem}", size_m, len(mesh.faces), known_indoor=True),
        family=model_id.split("/")[1],
        size_m=model_size(size_m),
        held_out=category in PAPER_CLASSES and is_held_out(unit_mesh),
    )
    return Model(info, unit_mesh)
