"""A library's index on disk: one NPZ a model, in the user's cache folder.

A file is written whole or not at all, and is named by a digest of what it was made from. So runs need no lock, an
interrupted one loses nothing, and a file that is missing or damaged is simply made again.
"""

import logging
import os
import re
import sys
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from data_tools.errors import explain
from data_tools.seeding import digest
from data_tools.store.files import atomic

_RECORD_NAME = re.compile(r"[0-9a-f]{16}\.npz")
log = logging.getLogger(__name__)

type Arrays = Mapping[str, np.ndarray]


def user_cache_folder() -> Path:
    """$XDG_CACHE_HOME is honoured on every platform, if it is absolute as its specification requires."""
    if (stated := Path(os.environ.get("XDG_CACHE_HOME", ""))).is_absolute():
        return stated / "f3dkit"
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData/Local", "f3dkit", "Cache")
    return Path.home() / ("Library/Caches" if sys.platform == "darwin" else ".cache") / "f3dkit"


class IndexCache:
    def __init__(self, library: Path) -> None:
        library = library.resolve()
        self.folder = user_cache_folder() / "libraries" / digest(str(library))
        self._refusal = "it lies inside the library" if self.folder.resolve().is_relative_to(library) else ""
        self._has_warned = False

    def read[T](self, key: str, parse: Callable[[Arrays], T]) -> T | None:
        """None if the record is missing, or if it can't be parsed."""
        # A damaged archive fails in many ways, and none of them matters.
        with suppress(Exception), self._path(key).open("rb") as raw, np.load(raw, allow_pickle=False) as file:
            return parse(file)
        return None

    def write(self, key: str, arrays: Mapping[str, Any]) -> None:
        if not self._refusal:
            try:
                with atomic(self._path(key)) as partial:
                    np.savez(partial, **arrays)
            except OSError as error:
                self._refusal = explain(error)
        if self._refusal and not self._has_warned:
            self._has_warned = True
            log.warning(
                "The library's index can't be kept in %s (%s), so it will be made again next time. "
                "Set $XDG_CACHE_HOME to another folder.",
                self.folder,
                self._refusal,
            )

    def discard(self, key: str) -> None:
        with suppress(OSError):
            self._path(key).unlink()

    def keep_only(self, keys: Collection[str]) -> None:
        with suppress(OSError):
            for path in self.folder.iterdir():
                if _RECORD_NAME.fullmatch(path.name) and path.stem not in keys:
                    self.discard(path.stem)

    def _path(self, key: str) -> Path:
        return self.folder / f"{key}.npz"
