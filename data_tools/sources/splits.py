"""A user's own division of houses into train, val and test."""

import csv
import json
import re
from collections.abc import Iterator
from pathlib import Path

from data_tools.errors import InputError, explain
from data_tools.settings import Settings, Split
from data_tools.sources.items import Problems
from data_tools.sources.notes import Harmless
from data_tools.sources.trees import read_file, visible

_NAMES: dict[str, Split] = {"train": "train", "training": "train", "test": "test", "testing": "test"}
_NAMES |= {"val": "val", "valid": "val", "validation": "val"}
_FORMS = 'lines of "ID,SPLIT", JSON such as {"train": [ID, ...]}, or a folder with train.txt, val.txt and test.txt'


def split_named_in(text: str) -> Split | None:
    """ "SUNRGBD_val" names the validation split."""
    found = {_NAMES[word] for word in re.findall(r"[a-z]+", text.lower()) if word in _NAMES}
    return found.pop() if len(found) == 1 else None


class Splits:
    """Those in a file, or else the workspace's hash of each id."""

    def __init__(self, settings: Settings, path: Path | None = None) -> None:
        self._settings, self._path = settings, path
        self._stated = _read(path) if path else None

    def assign(self, ids: list[str]) -> tuple[dict[str, Split], Problems]:
        """A house that the file doesn't list is left out."""
        if self._stated is None:
            return {name: self._settings.split_of(name) for name in ids}, Problems()
        listed = {name: self._stated[name.casefold()] for name in ids if name.casefold() in self._stated}
        if ids and not listed:
            raise InputError(f"{self._path} lists none of these houses. Their ids are like {ids[0]}.")
        problems = Problems()
        for name in (name for name in ids if name not in listed):
            problems.note("house", name, Harmless(f"it is not in {self._path}"))
        return listed, problems


def _read(path: Path) -> dict[str, Split]:
    stated: dict[str, Split] = {}
    try:
        for name, split in _pairs(path):
            if stated.setdefault(name.strip().casefold(), split) != split:
                raise ValueError(f"{name} is in both {stated[name.strip().casefold()]} and {split}")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text, and pickles are never loaded. Give {_FORMS}.") from error
    except (OSError, ValueError, csv.Error, RecursionError) as error:
        raise InputError(f"{path} can't be read as splits: {explain(error)}. Give {_FORMS}.") from error
    return stated


def _pairs(path: Path) -> Iterator[tuple[str, Split]]:
    if path.is_dir():
        for file in visible(path.iterdir()):
            if split := split_named_in(file.stem):
                yield from ((row[0], split) for row in _rows(read_file(file).decode("utf-8-sig")))
        return
    text = read_file(path).decode("utf-8-sig")
    if text.lstrip().startswith("{"):
        for key, value in json.loads(text, object_pairs_hook=list):
            if isinstance(value, list):
                yield from ((str(name), _split(key)) for name in value)
            else:
                yield key, _split(str(value))
        return
    for number, row in enumerate(_rows(text)):
        splits = [cell for cell in row if cell.lower() in _NAMES]
        if len(row) > 1 and len(splits) == 1:
            yield next(cell for cell in row if cell != splits[0]), _split(splits[0])
        elif (
            number or len(row) < 2 or not any(re.search(r"split|\b(sub)?set\b", cell.lower()) for cell in row)
        ):  # a heading
            raise ValueError(f"{', '.join(row)[:80]!r} is not an id and one of train, val and test")


def _rows(text: str) -> Iterator[list[str]]:
    lines = [line.strip() for line in text.splitlines() if not line.lstrip().startswith(("#", "sep="))]
    separator = next((mark for mark in ",;\t" if any(mark in line for line in lines)), " ")
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return filter(None, ([cell.strip() for cell in row if cell.strip()] for row in rows))


def _split(name: str) -> Split:
    if name.strip().lower() not in _NAMES:
        raise ValueError(f"{name[:80]!r} is not one of train, val and test")
    return _NAMES[name.strip().lower()]
