"""What every kind of furniture catalogue returns."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from data_tools.errors import InputError, explain
from data_tools.houses import Model


@dataclass(frozen=True)
class Entry:
    """A model that has been listed but not read."""

    label: str  # names it in messages
    checksum: str  # changes with anything that changes the model
    read: Callable[[], Model]

    def load(self) -> Model:
        try:
            with np.errstate(all="ignore"):
                return self.read()
        except InputError:
            raise
        except Exception as error:  # mesh parsers fail on damaged files in every way imaginable
            raise InputError(f"{self.label} can't be read as a model: {explain(error)}") from error
