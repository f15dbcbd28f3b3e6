"""The file of 2D boxes that `f3d predict --boxes` reads."""

import json
from pathlib import Path
from typing import Self
from unicodedata import normalize

from pydantic import BaseModel, FiniteFloat, TypeAdapter, model_validator

from data_tools.errors import InputError, explain


class GivenBox(BaseModel, frozen=True, str_strip_whitespace=True):
    box_2d: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]
    category: str | None = None

    @model_validator(mode="after")
    def _has_area(self) -> Self:
        x1, y1, x2, y2 = self.box_2d
        if x2 <= x1 or y2 <= y1:
            raise ValueError(f"box_2d is {list(self.box_2d)}, but must be x1, y1, x2, y2 with x1 < x2 and y1 < y2")
        return self


class BoxesFile:
    def __init__(self, path: Path) -> None:
        try:
            document = json.loads(path.read_bytes(), object_pairs_hook=_without_repeats)
            by_name = TypeAdapter(dict[str, list[GivenBox]]).validate_python(document)
        except (OSError, ValueError, RecursionError) as error:
            raise InputError(f"{path} can't be read as boxes: {explain(error)}") from error
        # macOS may spell an accented file name differently from the editor that wrote the file.
        self._path, self._by_name = path, {normalize("NFC", name): boxes for name, boxes in by_name.items()}

    def boxes_for(self, photo: Path) -> list[GivenBox]:
        if (name := normalize("NFC", photo.name)) not in self._by_name:
            raise InputError(f"{photo} has no entry in {self._path}. Use an empty list for a photo with no boxes.")
        return self._by_name[name]


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    table: dict[str, object] = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"{key!r} appears twice")
        table[key] = value
    return table
