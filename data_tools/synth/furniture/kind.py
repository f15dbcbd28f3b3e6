"""A kind of furniture: what can be told from a photo, and built again at any size."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from data_tools.synth.choices import Attribute, Choices
from data_tools.synth.parts import Parts

type Builder = Callable[[Parts, Choices], object]
type Side = Literal["left", "right"]  # as seen from the front

YES_OR_NO, NO_OR_YES = (True, False), (False, True)


@dataclass(frozen=True, eq=False)
class Kind:
    category: str
    name: str
    build: Builder
    # Each attribute that `build` names, with the values that it may have.
    attributes: Mapping[str, tuple[Attribute, ...]] = field(default_factory=dict)
    # Lengths that `build` names, and that are fitted to a photo, each with its least and most in metres.
    lengths_m: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    families: tuple[Builder, ...] = ()  # besides `build`, those whose models are of this kind
    variants: Mapping[tuple[str, Attribute], Builder] = field(default_factory=dict)  # for some attributes' values
    built_side: Side | None = None  # where `build` puts a part that may be on either side, such as an L's leg
    is_irregular: bool = False  # its unnamed draws stay random, as a plant's leaves do

    @property
    def options(self) -> dict[str, tuple[Attribute, ...]]:
        """All its attributes. The other side is a mirror image."""
        return dict(self.attributes) | ({"side": ("left", "right")} if self.built_side else {})

    def builder_for(self, attributes: Mapping[str, Attribute]) -> Builder:
        return next((own for (name, value), own in self.variants.items() if attributes.get(name) == value), self.build)
