"""Writing files whole or not at all, and reading HDF5 safely from several processes."""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any
from uuid import uuid4

import h5py
import numpy as np
from pydantic import BaseModel, ValidationError

from data_tools.errors import InputError, explain

_PARTIAL = ".partial-"
_PARTIAL_NAME = re.compile(re.escape(_PARTIAL) + r"[0-9a-f]{12}4[0-9a-f]{3}[89ab][0-9a-f]{15}(\.[^.]*)?")  # a UUID 4
_REMEDIES = dict.fromkeys(("models", "houses"), "`f3d generate`") | dict.fromkeys(
    ("imported-models", "imported-houses", "photos"), "`f3d import`"
)


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a temporary path that becomes `path` only if the block finishes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{_PARTIAL}{uuid4().hex}{path.suffix}")  # other machines may be writing here too
    try:
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        if error.errno and error.filename in (None, str(partial)):
            error.filename, error.filename2 = str(path), None
        raise
    finally:
        partial.unlink(missing_ok=True)


def remove_partials(*folders: Path) -> None:
    """Those that a killed command left. Each has the random name that `atomic` gave it, which can't be a user's."""
    for folder in folders:
        for path in folder.glob(f"{_PARTIAL}*"):
            if _PARTIAL_NAME.fullmatch(path.name):
                path.unlink(missing_ok=True)


def write_bytes(path: Path, data: bytes) -> None:
    with atomic(path) as partial:
        partial.write_bytes(data)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


def file_digest(path: Path) -> str:
    """The SHA-256 of its bytes."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class _Versioned(BaseModel):
    format_version: int


def read_versioned[Record: BaseModel](path: Path, kind: type[Record], newest_version: int) -> Record:
    text = path.read_bytes()
    try:
        if (version := _Versioned.model_validate_json(text).format_version) > newest_version:
            raise InputError(f"{path} has format version {version}: it needs a newer f3dkit.")
        return kind.model_validate_json(text)
    except ValidationError as error:
        raise InputError(f"{path} is damaged, or is not f3dkit's: {explain(error)}") from error


@contextmanager
def new_shard(path: Path, notes: object = ()) -> Iterator[h5py.File]:
    """An HDF5 file that is assembled in memory and written once. `notes` are JSON-like."""
    with h5py.File(path, "w", driver="core", backing_store=False) as file:
        yield file
        if notes:
            file["notes"] = json.dumps(notes)
        file.flush()
        write_bytes(path, file.id.get_file_image())


def read_notes(path: Path) -> list[Any]:
    file = open_shard(path)
    return json.loads(file["notes"][()]) if "notes" in file else []


def open_shard(path: Path) -> h5py.File:
    """A cached read-only handle that belongs to this process."""
    try:
        return _open_shard(path, path.stat().st_mtime_ns, os.getpid())
    except OSError as error:
        raise damaged_shard(path) from error


def damaged_shard(path: Path) -> InputError:
    remedy = _REMEDIES.get(path.parent.name, "the command")
    return InputError(f"{path} is missing or damaged. Delete it and run {remedy} again to rebuild it.")


@lru_cache(maxsize=128)
def _open_shard(path: Path, _modified_ns: int, _process_id: int) -> h5py.File:
    return h5py.File(path, "r", locking=False)


def write_columns(group: h5py.Group, columns: dict[str, np.ndarray]) -> None:
    for name, column in columns.items():
        group[name] = column.astype(object).astype(h5py.string_dtype()) if column.dtype.kind == "U" else column


def read_columns(group: h5py.Group) -> dict[str, np.ndarray]:
    return {
        name: data.asstr()[()].astype(str) if h5py.check_string_dtype(data.dtype) else data[()]
        for name, data in group.items()
    }
