"""What every dataset's reader returns: its models, houses and photos, listed now and read later."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
from pydantic import BaseModel

from data_tools.errors import explain
from data_tools.houses import House, Model
from data_tools.sources.notes import Doubt, Harmless
from data_tools.store.houses import ModelLibrary
from data_tools.store.views import EncodedView

_MAY_BE_ABSENT = ("model", "texture", "annotation")  # from a partial copy


class Problem(BaseModel, frozen=True):
    """Something that was skipped, or stored in spite of a doubt."""

    kind: str
    subject: str
    cause: str
    failed: bool  # False if it is merely absent, or harmless
    is_doubt: bool = False

    @classmethod
    def of(cls, kind: str, subject: object, error: Exception) -> Problem:
        is_absent = isinstance(error, FileNotFoundError) and kind in _MAY_BE_ABSENT
        failed = not (is_absent or isinstance(error, Harmless | Doubt))
        return cls(
            kind=kind, subject=str(subject), cause=explain(error), failed=failed, is_doubt=isinstance(error, Doubt)
        )

    def __str__(self) -> str:
        return f"{self.kind} {self.subject}: {self.cause}"


class Problems(list[Problem]):
    def note(self, kind: str, subject: object, error: Exception) -> None:
        self.append(Problem.of(kind, subject, error))


@dataclass(frozen=True)
class Reading:
    """What a reader is given for one item."""

    name: str  # the id to give a house or photo
    library: ModelLibrary  # for houses: every imported model
    problems: Problems = field(default_factory=Problems)

    def note(self, kind: str, subject: object, error: Exception) -> None:
        self.problems.note(kind, subject, error)

    @contextmanager
    def skipping(self, kind: str, subject: object) -> Iterator[None]:
        """Note a failure of the block, and go on."""
        try:
            with np.errstate(all="ignore"):
                yield
        except Exception as error:  # parsers fail on damaged files in every way imaginable
            self.note(kind, subject, error)


@dataclass(frozen=True)
class Item[T]:
    subject: str  # names it in messages
    name: str  # its id, unless that is taken
    keys: tuple[str, ...]  # it replaces an imported item with which it shares any key
    checksum: str  # changes with anything that changes the result
    read: Callable[[Reading], list[T]]


@dataclass(frozen=True)
class Listing:
    models: Sequence[Item[Model]] = ()
    houses: Sequence[Item[House]] = ()
    photos: Sequence[Item[EncodedView]] = ()
    problems: Sequence[Problem] = ()
