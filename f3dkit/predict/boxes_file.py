"""The file of 2D boxes that `f3d predict --boxes` reads."""

import json
from pathlib import Path
from typing import Self

from pydantic import BaseModel, FiniteFloat, TypeAdapter, model_validator

from data_tools.errors import InputError, explain


class GivenBox(BaseModel, frozen=True):
    box_2d: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]
    category: str | None = None

    @model_validator(mode="after")
    def _has_area(self) -> Self:
        x1, y1, x2, y2 = self.box_2d
        if x2 <= x1 or y2 <= y1:
            raise ValueError(f"box_2d is {list(self.box_2d)}, but must be x1, y1, x2, y2 with x1 < x2 and y1 < y2")
        return self


def read_boxes(path: Path) -> dict[str, list[GivenBox]]:
    """By photo file name."""
    try:
        document = json.loads(path.read_bytes(), object_pairs_hook=_without_repeats)
        return TypeAdapter(dict[str, list[GivenBox]]).validate_python(document)
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"{path} can't be read as boxes: {explain(error)}") from error


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    table: dict[str, object] = {}
    for key, value in pairs:
        if table.setdefault(key, value) is not value:
            raise ValueError(f"{key!r} appears twice")
    return table
