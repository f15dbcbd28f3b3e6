"""What the values of a dataset's class maps mean."""

import tomllib
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

import numpy as np

from data_tools.errors import InputError, explain
from data_tools.sources.trees import read_file
from data_tools.taxonomy import ALL_CLASSES, BACKGROUNDS, class_named

MAX_VALUE = 65535
_MAX_LINES = 256  # a stored class map has one byte a pixel
_BUILT_IN = {"nyu40": Path(__file__).with_name("nyu40.toml")}
_FORM = 'Write a line for each value, such as 1 = "wall", 2 = ["chair", "stool"], or 0 = [] for unknown.'


@dataclass(frozen=True)
class LabelMapping:
    values: tuple[int, ...]  # as the files have them, ascending
    classes: tuple[tuple[str, ...], ...]  # for each, all that its pixels may be

    def indices(self, labels: np.ndarray) -> np.ndarray:
        """(H, W) values -> (H, W) uint8 places in `classes`. Raises ValueError for a value that has none."""
        present = np.flatnonzero(np.bincount(labels.ravel()))
        if unmapped := np.setdiff1d(present, self.values).tolist():
            shown = ", ".join(map(str, unmapped[:10])) + (", ..." if len(unmapped) > 10 else "")
            raise ValueError(f"the mapping has no line for {shown}. `{unmapped[0]} = []` would mean unknown")
        return np.searchsorted(self.values, np.arange(present[-1] + 1)).astype(np.uint8)[labels]


UNLABELLED = LabelMapping((0,), ((),))


def read_mapping(name_or_path: str, own_classes: tuple[str, ...]) -> LabelMapping:
    """`own_classes` may be named besides the taxonomy's. Value 0 is unknown unless the file says otherwise."""
    path = _BUILT_IN.get(name_or_path.lower(), Path(name_or_path))
    if not path.exists():
        raise InputError(f"--labels {name_or_path} is neither a file nor one of: {', '.join(_BUILT_IN)}.")
    try:
        table = tomllib.loads(read_file(path).decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. {_FORM}") from error
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"{path} can't be read as a label mapping: {explain(error)}. {_FORM}") from error
    if not table:
        raise InputError(f"{path} maps no values. {_FORM}")

    known, lines = (*ALL_CLASSES, *own_classes, *BACKGROUNDS), dict[int, tuple[str, ...]]()
    for key, entry in table.items():
        if not (key.isascii() and key.isdigit() and len(key) < 10 and int(key) <= MAX_VALUE):
            raise InputError(f"{path}: {key[:80]!r} is not a value from 0 to {MAX_VALUE}. {_FORM}")
        if int(key) in lines:
            raise InputError(f"{path} maps {int(key)} twice.")
        names = entry if isinstance(entry, list) else [entry]
        lines[int(key)] = tuple(dict.fromkeys(_class_name(name, known, f"{path}, value {key}") for name in names))
    lines = dict(sorted(({0: ()} | lines).items()))
    if len(lines) > _MAX_LINES:
        raise InputError(f"{path} maps {len(lines)} values, and the limit is {_MAX_LINES}.")
    return LabelMapping(tuple(lines), tuple(lines.values()))


def _class_name(name: object, known: tuple[str, ...], place: str) -> str:
    if not isinstance(name, str):
        raise InputError(f"{place}: {str(name)[:80]} is not a name in quotes. {_FORM}")
    if found := class_named(name, known):
        return found
    guess = "".join(f" Did you mean {close!r}?" for close in get_close_matches(name.lower(), known, 1, 0.75))
    raise InputError(
        f"{place}: {name[:80]!r} is not a class.{guess} A class of your own needs --classes +NAME; "
        f'for a thing that has none, write "other". The names are: {", ".join(dict.fromkeys(known))}.'
    )
