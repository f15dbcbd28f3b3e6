"""A dataset's files, on disk or in an archive. Names from inside the dataset can't reach out of it."""

import hashlib
import os
import posixpath
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from data_tools.seeding import digest
from data_tools.sources.notes import Harmless, Note

MAX_FILE_BYTES = 256 * 2**20
MAX_ARCHIVE_BYTES = 2 * 2**30  # unpacked
MAX_ARCHIVE_ENTRIES = 50_000


class Tree(ABC):
    @abstractmethod
    def read(self, name: str, limit_bytes: int = MAX_FILE_BYTES) -> bytes:
        """Raises OSError or ValueError."""

    @abstractmethod
    def has(self, name: str) -> bool: ...

    @abstractmethod
    def label(self, name: str) -> str:
        """Names the file in messages."""

    def first(self, *names: str) -> str:
        """The first name that is there; failing that, the first, so that reading it says what is wrong."""
        for name in names:
            with suppress(PermissionError):
                if self.has(name):
                    return name
        return names[0]


class Disk(Tree):
    """Folders linked at the top level belong to the dataset, since people do spread datasets over disks."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def path(self, name: str) -> Path:
        path = (self.root / _inner_name(name)).resolve()
        if not path.is_relative_to(self.root.resolve()) and not any(map(path.is_relative_to, self._linked_folders)):
            raise PermissionError("it links to a place outside the dataset")
        return path

    def read(self, name: str, limit_bytes: int = MAX_FILE_BYTES) -> bytes:
        return read_file(self.path(name), limit_bytes)

    def has(self, name: str) -> bool:
        return (self.root / _inner_name(name)).is_file()

    def label(self, name: str) -> str:
        return os.path.join(self.root, name)  # noqa: PTH118 - keeps the name as the dataset wrote it

    @cached_property
    def _linked_folders(self) -> list[Path]:
        """Listed only for a path that leaves the root, which may hold thousands of folders."""
        with os.scandir(self.root) as entries:
            return [Path(entry.path).resolve() for entry in entries if entry.is_symlink() and entry.is_dir()]


class Archive(Tree):
    """A zip file. Nothing is ever unpacked to disk."""

    def __init__(self, path: Path) -> None:
        _check_size(path.stat().st_size, MAX_ARCHIVE_BYTES)
        self._path, self._zip = path, ZipFile(path)
        self.entries = {entry.filename: entry for entry in self._zip.infolist()}
        if len(self.entries) > MAX_ARCHIVE_ENTRIES:
            raise ValueError(f"it has more than the limit of {MAX_ARCHIVE_ENTRIES:,} entries")
        _check_size(sum(entry.file_size for entry in self.entries.values()), MAX_ARCHIVE_BYTES)

    def read(self, name: str, limit_bytes: int = MAX_FILE_BYTES) -> bytes:
        if not self.has(name):
            raise FileNotFoundError("it is not in the archive")
        entry = self.entries[_inner_name(name)]
        _check_size(entry.file_size, limit_bytes)
        try:
            with self._zip.open(entry) as file:
                return file.read(entry.file_size)  # no more than it declares
        except (BadZipFile, zlib.error, EOFError, RuntimeError) as error:  # the last, if it is encrypted
            raise ValueError(f"its entry in the archive can't be unpacked: {error}") from error

    def has(self, name: str) -> bool:
        return _inner_name(name) in self.entries

    def label(self, name: str) -> str:
        return f"{self._path}: {name}"

    def checksum(self) -> str:
        return digest([(name, entry.CRC) for name, entry in self.entries.items()])


def read_file(path: Path, limit_bytes: int = MAX_FILE_BYTES) -> bytes:
    _check_size(path.stat().st_size, limit_bytes)
    if not path.is_file():  # a pipe or a device would never end
        raise ValueError("it is not a file")
    return path.read_bytes()


def file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def stamp(*paths: Path) -> str:
    """Changes when a file, or a file directly in a folder, does. Nothing is read, so it is quick for any dataset."""
    files = [file for path in paths for file in (sorted(path.iterdir()) if path.is_dir() else [path])]
    return digest([(file.name, (stat := file.stat()).st_size, stat.st_mtime_ns) for file in files if file.exists()])


def visible(paths: Iterable[Path]) -> list[Path]:
    """Sorted, without the hidden files that macOS leaves beside the real ones."""
    return sorted(path for path in paths if not path.name.startswith((".", "__MACOSX")))


def files_under(root: Path, note: Note, follows_links: bool = True) -> Iterator[Path]:
    """Visible files, in no order. Links to folders are followed at the top level only, as `Disk` allows."""
    for folder, subfolders, names in root.walk(on_error=lambda error: note("folder", error.filename, error)):
        subfolders[:] = [path.name for path in visible(map(Path, subfolders))]
        for path in visible(folder / name for name in names):
            if not path.is_dir():
                yield path
            elif follows_links and folder == root:
                yield from files_under(path, note, follows_links=False)
            else:
                note("folder", path, Harmless("links to folders are followed at the top level only"))


def _inner_name(name: str) -> str:
    inner = posixpath.normpath(name.strip().replace("\\", "/"))
    if inner.split("/")[0] in ("", "..") or inner[1:2] == ":":
        raise PermissionError("it lies outside the dataset")
    return inner


def _check_size(size_bytes: int, limit_bytes: int) -> None:
    if size_bytes > limit_bytes:
        raise ValueError(f"it is larger than the limit of {limit_bytes // 2**20} MB")
