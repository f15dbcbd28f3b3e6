"""What every kind of furniture catalogue returns."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from data_tools.errors import InputError, explain
from data_tools.houses import Model
from data_tools.seeding import digest
from data_tools.sources.notes import Note, unnoted


@dataclass(frozen=True)
class Entry:
    """A model that has been listed but not read."""

    label: str  # names it in messages
    checksum: str  # changes with anything that changes the model
    read: Callable[[Note], Model]

    @classmethod
    def refused(cls, label: str, message: str) -> Entry:
        """For a model that is known to be unusable. It is skipped like any that can't be read."""
        return cls(label, digest(message), partial(_refuse, message))

    def load(self, note: Note = unnoted) -> Model:
        try:
            with np.errstate(all="ignore"):
                return self.read(note)
        except InputError:
            raise
        except Exception as error:  # mesh parsers fail on damaged files in every way imaginable
            raise InputError(f"{self.label} can't be read as a model: {explain(error)}") from error


def _refuse(message: str, _note: Note) -> Model:
    raise InputError(message)
