"""The record of which files in a folder f3dkit wrote. Only those are ever replaced or deleted.

It is a log, `.f3dkit/written.jsonl`, in which a file's last line counts. A line is added before its file appears, so a
killed command leaves nothing unrecorded. Names are relative and files are known by content, so the folder can be moved.
"""

import hashlib
import json
import logging
import os
import threading
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache
from itertools import chain, count
from pathlib import Path, PurePath
from typing import NamedTuple

from filelock import FileLock

from data_tools.store.bundles import Content, bundle_of
from data_tools.store.files import atomic, file_digest, write_bytes

PRIVATE_FOLDER = ".f3dkit"
_ANY_CONTENT = "*"
_SPARE_LINES = 1000  # the log is rewritten once it has this many more than twice the lines that count
log = logging.getLogger(__name__)


class _Entry(NamedTuple):
    name: str  # relative to the folder, with forward slashes
    digests: list[str]  # the new content's, then that of the content it replaces; none once the file is deleted
    source: str = ""  # what the file was made from
    edition: str = ""  # which of that source's results it shows
    companion_of: str = ""  # the file that needs this one, and that keeps it as long as it stays itself

    @property
    def stem(self) -> str:
        return _split(self.companion_of or self.name)[0]


class Ledger:
    """Get one from `ledger_of`. Several processes may use a folder at once. Names are relative to it."""

    _offset: int  # in the log, of the end of the last line read
    _last_line: bytes
    _line_count: int

    def __init__(self, folder: Path) -> None:
        self.folder, self._path, self._mutex = folder, folder / PRIVATE_FOLDER / "written.jsonl", threading.RLock()
        self._forget_all()

    def names(self, source: str | None = None) -> list[str]:
        """All that are recorded, or those from one source, even if they have since been edited or removed."""
        with self._up_to_date():
            return [name for name, entry in self._entries.items() if source in (None, entry.source)]

    def owns(self, name: str) -> bool:
        """Whether the file is there, and is as we wrote it."""
        with self._up_to_date():
            return self._owned_digest(name) is not None

    def origin(self, name: str) -> tuple[str, str]:
        """The source and the edition that it was written with, even if it has since been edited."""
        with self._up_to_date():
            entry = self._entries.get(name, _Entry(name, []))
            return entry.source, entry.edition

    def write(self, name: str, data: bytes) -> Path:
        """Returns the path written: NAME, or NAME-2 and so on if a file that isn't ours is in the way."""
        stem, suffix = _split(name)
        return self.write_set(stem, {suffix: data})[0]

    def write_set(
        self,
        stem: str,
        contents: Mapping[str, Content],
        source: str = "",
        *,
        edition: str = "",
        avoided_stems: Container[str] = (),
        related_suffixes: Collection[str] = (),
        replaces_any_source: bool = False,
        keeps_other_editions: bool = False,
    ) -> list[Path]:
        """Write files that belong together, given by suffix, under one stem. Returns those that aren't in subfolders.

        They replace what the same `source` had there, and its unedited files of any other `edition` are deleted. The
        stem is numbered, with a note, to keep clear of another source's files and of those that aren't ours, be they
        in the way or only of `related_suffixes`. No number is given that makes one of the `folded` `avoided_stems`.
        """
        with self._locked():
            own_source = None if replaces_any_source else source
            own_edition = edition if keeps_other_editions else None
            free = self._free_stem(stem, contents, own_source, own_edition, avoided_stems, related_suffixes)
            files = _files(free, contents)
            with ExitStack() as renames:  # so that a full disk changes nothing
                for name, (data, _) in files.items():
                    renames.enter_context(atomic(self.folder / name)).write_bytes(data)
                self._append(
                    _Entry(name, self._digests(name, data), source, edition, companion_of)
                    for name, (data, companion_of) in files.items()
                )
                self._remove_outdated(free, files, "" if keeps_other_editions else edition)
        return [self.folder / name for name in files if "/" not in name.removeprefix(free)]

    def amend(self, name: str, change: Callable[[bytes], bytes]) -> None:
        """Change a file's content, if it is as we wrote it. Its source and its edition stay."""
        with self._locked():
            if self._owned_digest(name):
                data = change((self.folder / name).read_bytes())
                self._append([self._entries[name]._replace(digests=self._digests(name, data))])
                write_bytes(self.folder / name, data)

    def reserve(self, names: Iterable[str]) -> None:
        """Record files whatever they hold. Only for names with a digest in them, which can't be a user's."""
        with self._locked():
            self._append(_Entry(name, [_ANY_CONTENT]) for name in names if name not in self._entries)

    def record(self, names: Iterable[str]) -> None:
        """Record files that we have just written, as they are now, so that a later edit protects them."""
        entries = [_Entry(name, [file_digest(self.folder / name)]) for name in names]
        with self._locked():
            self._append(entries)

    def remove(self, names: Iterable[str]) -> None:
        """Delete those of these files that are as we wrote them."""
        if self._path.exists():
            with self._locked():
                self._remove(list(names))

    def clear(self) -> None:
        """Delete all our files, the record, and the folders that this empties. Nobody else may be writing here."""
        if self._path.exists():
            self.remove(names := self.names())
            for path in (self._path, self._path.with_name("lock")):
                path.unlink(missing_ok=True)
            folders = {self.folder / parent for name in names for parent in PurePath(name).parents}
            for folder in sorted({*folders, self.folder, self._path.parent}, reverse=True):
                with suppress(OSError):  # it holds something else
                    folder.rmdir()

    def _free_stem(
        self,
        stem: str,
        contents: Mapping[str, Content],
        source: str | None,
        edition: str | None,
        avoided: Container[str],
        related: Collection[str],
    ) -> str:
        def obstacle(candidate: str) -> str | None:
            for name, (_, companion_of) in _files(candidate, contents).items():
                if os.path.lexists(path := self.folder / name) and not self._owned_digest(name):
                    return f"{path} was edited, or f3dkit has no record of writing it"
                if companion_of and path.parent != self.folder and (path.parent.is_symlink() or path.parent.is_file()):
                    return f"f3dkit has no record of writing {path.parent}"
            for name in (candidate + suffix for suffix in related if suffix not in contents):
                if name not in self._entries and os.path.lexists(self.folder / name):
                    return f"f3dkit has no record of writing {self.folder / name}"
            for entry in (self._entries[name] for name in sorted(self._by_stem[folded(candidate)])):
                is_other = source not in (None, entry.source) or entry.stem != candidate
                is_other |= candidate != stem and edition not in (None, entry.edition)
                if is_other and os.path.lexists(self.folder / entry.name):
                    return f"{self.folder / entry.name} is from another input"
            return None

        # A source keeps its stem, even if a lower number has become free.
        earlier = sorted(own for own in self._by_source[source] if _is_numbered(own, stem)) if source else []
        numbered = (own for number in count(2) if folded(own := f"{stem}-{number}") not in avoided)
        candidates = chain(earlier, [stem], numbered)
        free = next(candidate for candidate in candidates if not obstacle(candidate))
        if free != stem:
            written = self.folder / (free + (next(iter(contents)) if len(contents) == 1 else ".*"))
            note = f"{obstacle(stem) or 'It had a number before'}, so this result is written beside it, as {written}"
            log.warning("".join(character if character.isprintable() else "?" for character in note))
        return free

    def _remove_outdated(self, stem: str, new: Container[str], edition: str) -> None:
        """The stem's files of any other edition, if one is given, and the companions that nothing needs any more."""
        old = [self._entries[name] for name in self._by_stem[folded(stem)] if name not in new]
        outdated = [entry for entry in old if edition and entry.edition != edition]
        self._remove([entry.name for entry in outdated if not entry.companion_of])
        spare = [entry for entry in old if entry.companion_of in new]
        spare += [entry for entry in outdated if entry.companion_of and not (self.folder / entry.companion_of).exists()]
        self._remove([entry.name for entry in spare])
        for folder in {(self.folder / entry.name).parent for entry in spare} - {self.folder}:
            with suppress(OSError):  # it holds something else
                folder.rmdir()

    def _digests(self, name: str, data: bytes) -> list[str]:
        return [hashlib.sha256(data).hexdigest(), *filter(None, [self._owned_digest(name)])]

    def _owned_digest(self, name: str) -> str | None:
        path, entry = self.folder / name, self._entries.get(name)
        if not entry or path.is_symlink() or not path.is_file():
            return None
        digest = _ANY_CONTENT if _ANY_CONTENT in entry.digests else file_digest(path)
        return digest if digest in entry.digests else None

    def _remove(self, names: list[str]) -> None:
        for name in names:
            if self._owned_digest(name):
                (self.folder / name).unlink()
        self._append(_Entry(name, []) for name in names if name in self._entries and not (self.folder / name).exists())

    @contextmanager
    def _locked(self) -> Iterator[None]:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self._path.with_name("lock")), self._up_to_date():
            if self._line_count > 2 * len(self._entries) + _SPARE_LINES:
                write_bytes(self._path, _lines(self._entries.values()))
                self._read_new_lines()
            yield

    @contextmanager
    def _up_to_date(self) -> Iterator[None]:
        with self._mutex:
            self._read_new_lines()
            yield

    def _append(self, entries: Iterable[_Entry]) -> None:
        if lines := _lines(entries):
            try:
                with self._path.open("ab") as file:
                    has_half_line = file.tell() > self._offset  # that a killed command left
                    file.write(b"\n" * has_half_line + lines)
                    file.flush()
                    os.fsync(file.fileno())
            except OSError as error:
                error.filename = str(self._path)
                raise
            self._read_new_lines()

    def _read_new_lines(self) -> None:
        if not self._path.is_file():
            self._forget_all()
            return
        with self._path.open("rb") as file:
            file.seek(self._offset - len(self._last_line))
            if file.read(len(self._last_line)) != self._last_line:  # the log has been rewritten
                self._forget_all()
                file.seek(0)
            for line in (line for line in file if line.endswith(b"\n")):
                self._offset, self._last_line, self._line_count = self._offset + len(line), line, self._line_count + 1
                with suppress(ValueError, TypeError):  # a damaged line vouches for nothing
                    self._index(_Entry(**json.loads(line)))

    def _index(self, entry: _Entry) -> None:
        if (path := PurePath(entry.name)).anchor or ".." in path.parts:
            return
        if earlier := self._entries.get(entry.name):
            self._by_stem[folded(earlier.stem)].discard(entry.name)
        if entry.digests:
            self._by_source[entry.source].add(entry.stem)
            self._by_stem[folded(entry.stem)].add(entry.name)
            self._entries[entry.name] = entry
        else:
            self._entries.pop(entry.name, None)

    def _forget_all(self) -> None:
        self._entries: dict[str, _Entry] = {}
        self._by_stem, self._by_source = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
        self._offset, self._last_line, self._line_count = 0, b"", 0


@lru_cache(maxsize=16)
def ledger_of(folder: Path) -> Ledger:
    """Kept between calls, so that each reads only the lines that are new. Nothing is written until it is needed."""
    return Ledger(folder)


def folded(stem: str) -> str:
    """Equal for stems that some file systems take for the same."""
    return unicodedata.normalize("NFC", stem).casefold()


def _files(stem: str, contents: Mapping[str, Content]) -> dict[str, tuple[bytes, str]]:
    """By name, each one's data and the file of which it is a companion."""
    files: dict[str, tuple[bytes, str]] = {}
    for suffix, content in contents.items():
        data, companions = bundle_of(content, stem)
        files |= {stem + suffix: (data, "")} | {name: (own, stem + suffix) for name, own in companions.items()}
    return files


def _split(name: str) -> tuple[str, str]:
    suffix = PurePath(name).suffix
    return name.removesuffix(suffix), suffix


def _is_numbered(candidate: str, stem: str) -> bool:
    base, _, number = candidate.rpartition("-")
    return candidate == stem or (base == stem and number.isdecimal())


def _lines(entries: Iterable[_Entry]) -> bytes:
    return "".join(json.dumps(entry._asdict()) + "\n" for entry in entries).encode()
