"""A base for dataclasses whose fields are equally long arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True, eq=False)
class Table:
    def __post_init__(self) -> None:
        counts = {name: len(column) for name, column in vars(self).items()}
        if len(set(counts.values())) > 1:
            raise ValueError(f"row counts disagree: {counts}")

    def __len__(self) -> int:
        return len(next(iter(vars(self).values())))

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        return type(self)(**{name: column[rows] for name, column in vars(self).items()})

    @classmethod
    def concatenate(cls, tables: Sequence[Self]) -> Self:
        return cls(**{name: np.concatenate([vars(table)[name] for table in tables]) for name in vars(tables[0])})
