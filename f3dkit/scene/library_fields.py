"""Library models in a scene's files: the JSON names each object's, and the NPZ holds each mesh once."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from functools import cache
from typing import Any

import numpy as np
from pydantic import BaseModel, model_validator

from data_tools.errors import explain
from f3dkit.scene.library_model import LibraryModel, Orientation
from f3dkit.scene.mesh_arrays import mesh_arrays, read_unit_mesh

_FIELD = "library_model"
_NAMES, _CREDITS = "library_names", "library_credits"


class _Field(BaseModel, extra="forbid"):
    name: str
    runners_up: tuple[str, ...] | None = None
    mirrored: bool = False
    quarter_turns: int = 0
    credit: str | None = None  # for the reader; the one that counts is stored with the mesh

    @model_validator(mode="before")
    @classmethod
    def _name_alone(cls, value: object) -> object:
        if not isinstance(value, str | dict):
            raise ValueError('it is a name, or an object with a "name"')
        return {"name": value} if isinstance(value, str) else value


def library_fields(model: LibraryModel | None) -> dict[str, object]:
    if model is None:
        return {}
    fields = {"name": model.name, "runners_up": model.runners_up, **asdict(model.orientation)}
    return {_FIELD: fields | {"credit": model.credit}}


def library_arrays(models: Iterable[LibraryModel | None]) -> dict[str, np.ndarray]:
    """Each mesh is stored as its library has it."""
    by_name = {model.name: model for model in models if model}
    if not by_name:
        return {}
    arrays = {_NAMES: np.array(list(by_name)), _CREDITS: np.array([model.credit for model in by_name.values()])}
    for number, model in enumerate(by_name.values()):
        arrays |= mesh_arrays(model.oriented(Orientation()).mesh, _prefix(number))
    return arrays


def read_library_models(rows: list[dict[str, Any]], file: Mapping[str, np.ndarray]) -> np.ndarray:
    """A column of models. Raises ValueError for a row that names one which `file` lacks."""
    names, credits = (np.ravel(file.get(key, [])).astype(str).tolist() for key in (_NAMES, _CREDITS))
    if len(names) != len(credits):
        raise ValueError(f"the arrays {_NAMES} and {_CREDITS} differ in length")

    @cache
    def stored(name: str) -> LibraryModel:
        if name not in names:
            raise ValueError(
                f"the .npz holds no model {_quoted(name)}, only those that were drawn: "
                f"{', '.join(map(_quoted, names)) or 'none'}. Name one of those, delete the field, "
                "or take another from the library with Library.assign in Python"
            )
        number = names.index(name)
        return LibraryModel(name, (), read_unit_mesh(file, _prefix(number)), credits[number])

    models = np.full(len(rows), None)
    for number, row in enumerate(rows):
        if row.get(_FIELD) not in (None, "", {}):
            try:
                field = _Field.model_validate(row[_FIELD])
                model = replace(stored(field.name.strip()), runners_up=field.runners_up or ())
            except ValueError as error:
                raise ValueError(f"objects.{number}.{_FIELD}: {explain(error)}") from error
            models[number] = model.oriented(Orientation(field.mirrored, field.quarter_turns % 4))
    return models


def _prefix(number: int) -> str:
    return f"library_{number}_"


def _quoted(name: str) -> str:
    """As it would be typed in the JSON."""
    return json.dumps(name, ensure_ascii=False)
