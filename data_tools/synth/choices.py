"""The draws that make one model of a family. Those with a name are recorded, and can be fixed beforehand."""

from collections.abc import Mapping, Sequence
from typing import Any, cast

import numpy as np

from data_tools.seeding import Random

type Attribute = str | bool | int
type Corner = tuple[float, float, float]
type Recess = tuple[Corner, Corner]  # the low and the high corner of a box, within a model's own [-0.5, 0.5]³


class Choices(Random):
    """Naming a draw doesn't change it or the later ones, so a seed gives the same model with or without names."""

    def __init__(
        self, *keys: object, fixed: Mapping[str, Attribute | float] | None = None, recesses: Sequence[Recess] = ()
    ) -> None:
        super().__init__(*keys)
        self.fixed, self.recesses = fixed or {}, recesses
        self.attributes: dict[str, Attribute] = {}
        self.lengths_m: dict[str, float] = {}

    @property
    def to_measure(self) -> bool:
        """Whether the model is for a given size, and not drawn freely."""
        return bool(self.fixed)

    def attribute[T: Attribute](self, name: str, drawn: T) -> T:
        """What people notice, such as arms or the number of drawers."""
        value = cast(T, self.fixed.get(name, drawn))
        self.attributes[name] = value.item() if isinstance(value, np.generic) else value
        return value

    def length(self, name: str, drawn_m: float) -> float:
        """A measure such as a seat's height. The whole model should grow metre for metre with those named "width",
        "height" and "depth", though it may be larger or smaller than they are."""
        self.lengths_m[name] = value_m = float(self.fixed.get(name, drawn_m))
        return value_m


class TypicalChoices(Choices):
    """Leaves nothing to chance: a range gives its middle, a list its first option, and a chance its likelier side."""

    def random(self, size: Any = None, *_: Any, **__: Any) -> Any:
        return self.uniform(0, 1, size)

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        middle = (low + high) / 2
        return middle if size is None else np.full(size, middle)

    def pick[T](self, options: Sequence[T]) -> T:
        return options[0]

    def count(self, least: int, most: int) -> int:
        return (least + most) // 2
