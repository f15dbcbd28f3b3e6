"""A family: one way of building any number of similar models."""

from collections.abc import Callable
from dataclasses import dataclass

from data_tools.synth.choices import Choices
from data_tools.synth.parts import Parts


@dataclass(frozen=True)
class Family:
    category: str
    build: Callable[[Parts, Choices], str]  # adds the parts and returns the role
    weight: int = 1  # how many models of it come in each round
    held_out: bool = False

    @property
    def name(self) -> str:
        return f"{self.category}-{self.build.__name__}"
