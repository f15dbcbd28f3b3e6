"""The 2D boxes that a user gives, and the file of them that `f3d predict --boxes` reads."""

import json
import reprlib
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Self
from unicodedata import normalize

from pydantic import BaseModel, FiniteFloat, TypeAdapter, ValidationError, model_validator

from data_tools.errors import InputError, explain
from data_tools.taxonomy import class_named


class GivenBox(BaseModel, frozen=True, str_strip_whitespace=True):
    box_2d: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]
    category: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _has_known_keys(cls, box: object) -> object:
        if isinstance(box, Mapping) and (unknown := [key for key in box if key not in cls.model_fields]):
            keys = reprlib.repr(unknown)[1:-1]
            raise ValueError(f"a box takes box_2d and category, not {keys}")
        return box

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
        except json.JSONDecodeError as error:
            raise InputError(f"{path} is not plain JSON: {error}") from error
        except (OSError, ValueError, RecursionError) as error:
            raise InputError(f"{path} can't be read as boxes: {explain(error)}") from error
        # macOS may spell an accented file name differently from the editor that wrote the file.
        self._path, self._by_name = path, {normalize("NFC", name): boxes for name, boxes in by_name.items()}

    def boxes_for(self, photo: Path) -> list[GivenBox]:
        if (name := normalize("NFC", photo.name)) not in self._by_name:
            raise InputError(f"{photo} has no entry in {self._path}. Use an empty list for a photo with no boxes.")
        return self._by_name[name]


def checked_boxes(boxes: object, width: int, height: int) -> list[GivenBox]:
    try:
        given = TypeAdapter(list[GivenBox]).validate_python(boxes)
    except ValidationError as error:
        raise InputError(f'Boxes are a list of {{"box_2d": [x1, y1, x2, y2]}}. {explain(error)}') from error
    for box in given:
        x1, y1, x2, y2 = box.box_2d
        if min(x2, width) - max(x1, 0) < 1 or min(y2, height) - max(y1, 0) < 1:
            raise InputError(f"The box {list(box.box_2d)} covers no whole pixel of the {width}×{height} photo.")
    return given


def category_name(word: str | None, classes: tuple[str, ...]) -> str | None:
    """The class's own name, among a model's `classes` or else in the taxonomy. Any other word is kept.

    A model with no classes makes no use of the word, and hands it back as it is.
    """
    if not word or not classes:
        return word or None
    return class_named(word, classes) or class_named(word) or word


def unknown_class_message(name: str, classes: tuple[str, ...]) -> str:
    close = get_close_matches(name.lower(), classes, n=1, cutoff=0.75)
    advice = f"Did you mean {close[0]!r}?" if close else f"It knows {', '.join(classes)}."
    return (
        f"The model has no class {reprlib.repr(name)}, so the box keeps that name, "
        f"but is reconstructed as the class that it most resembles. {advice}"
    )


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    table: dict[str, object] = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"{key!r} appears twice")
        table[key] = value
    return table
