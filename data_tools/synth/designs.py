"""Designs: a kind of furniture with its attributes, from which a clean mesh of any size is built."""

import reprlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache

import numpy as np

from data_tools.meshes import Mesh
from data_tools.synth.choices import Attribute, Choices, Recess, TypicalChoices
from data_tools.synth.furniture import FURNITURE, PROPS, draw_model
from data_tools.synth.furniture.kind import Builder, Kind
from data_tools.synth.furniture.kinds import KINDS
from data_tools.synth.homes.families import FITTINGS, FURNISHINGS
from data_tools.synth.parts import Parts
from data_tools.taxonomy import TAXONOMY

SIDES = ("width", "height", "depth")
_REBUILDS = 2
_CLOSE_ENOUGH = 0.02  # of each side; stretching makes up the rest
_BEYOND_USUAL = (0.75, 2.0)  # of a class's least and most side; a model outside that is stretched


@dataclass(frozen=True)
class Design:
    """An attribute or a length that is left out gets what is typical for the size."""

    category: str
    kind: str
    attributes: Mapping[str, Attribute] = field(default_factory=dict)
    lengths_m: Mapping[str, float] = field(default_factory=dict)
    recesses: tuple[Recess, ...] = ()  # that a counter leaves clear for its sinks and appliances

    def __post_init__(self) -> None:
        """Raises ValueError for anything that the kind doesn't offer."""
        kind, what = kind_named(self.category, self.kind), f'the {self.category} kind "{self.kind}"'
        for name, value in self.attributes.items():
            if name not in kind.options:
                raise ValueError(f"{what} has no attribute {reprlib.repr(name)}. It has {_listed(kind.options)}")
            if not any(type(value) is type(option) and value == option for option in kind.options[name]):
                raise ValueError(f"{name} of {what} is one of {_listed(kind.options[name])}, not {reprlib.repr(value)}")
        for name, value_m in self.lengths_m.items():
            if name not in kind.lengths_m:
                raise ValueError(f"{what} has no length {reprlib.repr(name)}. It has {_listed(kind.lengths_m)}")
            least_m, most_m = kind.lengths_m[name]
            if not isinstance(value_m, int | float) or not least_m <= value_m <= most_m:
                raise ValueError(f"{name} of {what} is from {least_m} to {most_m} m, not {reprlib.repr(value_m)}")

    @classmethod
    def carried_over(
        cls,
        category: str,
        name: str,
        attributes: Mapping[str, Attribute],
        lengths_m: Mapping[str, float],
        recesses: tuple[Recess, ...] = (),
    ) -> Design:
        """Without the attributes and lengths that only the class's other kinds offer."""
        kind, others = kind_named(category, name), kinds_of(category)

        def is_anothers(attribute: str, value: Attribute) -> bool:
            offering = [other for other in others if value in other.options.get(attribute, ())]
            return bool(offering) and kind not in offering

        foreign = {length for other in others for length in other.lengths_m} - kind.lengths_m.keys()
        return cls(
            category,
            name,
            {attribute: value for attribute, value in attributes.items() if not is_anothers(attribute, value)},
            {length: value_m for length, value_m in lengths_m.items() if length not in foreign},
            recesses,
        )

    def __hash__(self) -> int:
        return hash((self.kind, frozenset(self.attributes.items()), frozenset(self.lengths_m.items()), self.recesses))

    def mirrored(self) -> Design:
        if "side" not in self.attributes:
            return self
        side = "left" if self.attributes["side"] == "right" else "right"
        return replace(self, attributes={**self.attributes, "side": side})

    def mesh(self, size_m: Sequence[float] | np.ndarray) -> Mesh:
        """In the object's frame, filling that tight box. Each material is a named finish."""
        return _built(self, tuple(map(float, size_m)))[0]

    def completed(self, size_m: Sequence[float] | np.ndarray) -> Design:
        """With just the attributes and lengths that its mesh has at this size."""
        return _built(self, tuple(map(float, size_m)))[1]


def kinds_of(category: str) -> list[Kind]:
    """The plainest first. A class with none keeps the shape that a network gives it."""
    return [kind for kind in KINDS if kind.category == category]


def kind_named(category: str, name: str) -> Kind:
    kinds = {kind.name: kind for kind in kinds_of(category)}
    if not isinstance(name, str) or name not in kinds:
        raise ValueError(f"{category} has no kind {reprlib.repr(name)}. It has {_listed(kinds)}")
    return kinds[name]


def true_design(category: str, model_id: str, is_mirrored: bool) -> Design | None:
    """Of an object in a view, if it is a built-in model of its class."""
    design = design_of_model(model_id)
    if design is None or design.category != category:
        return None
    return design.mirrored() if is_mirrored else design


@cache
def design_of_model(model_id: str) -> Design | None:
    """A built-in model's, with the attributes that its family names. None for any other model."""
    families = {f"builtin/{own.name}": own for own in (*FURNITURE, *PROPS, *FURNISHINGS, *FITTINGS)}
    if (family := families.get(model_id.rpartition("/")[0])) is None:
        return None
    for kind in kinds_of(family.category):
        if family.build in (kind.build, *kind.families, *kind.variants.values()):
            drawn = draw_model(family, model_id)
            design = _recorded(kind, family.build, drawn.choices)
            return design.mirrored() if drawn.is_mirrored else design
    return None


@lru_cache(maxsize=512)
def _built(design: Design, size_m: tuple[float, ...]) -> tuple[Mesh, Design]:
    """A family's own measures leave out handles, overhangs and leaning backs, so they are corrected by trial."""
    kind, limits_m = kind_named(design.category, design.kind), np.array(TAXONOMY[design.category].size_range_m)
    if design.category == "door" and size_m[0] < size_m[2]:  # an open leaf may be thin along either
        limits_m = limits_m[::-1]
    build = kind.builder_for(design.attributes)
    wanted_m = asked_m = np.clip(size_m, *(limits_m * _BEYOND_USUAL).T)
    for _ in range(1 + _REBUILDS):
        fixed = {**design.attributes, **design.lengths_m, **dict(zip(SIDES, asked_m.tolist(), strict=True))}
        parts, chooser = Parts(), Choices if kind.is_irregular else TypicalChoices
        choices = chooser(kind.name, fixed=fixed, recesses=design.recesses)
        build(parts, choices)
        mesh, built_m = parts.mesh().in_unit_box()
        excess_m = (built_m - wanted_m) * [side in choices.lengths_m for side in SIDES]
        if (np.abs(excess_m) <= _CLOSE_ENOUGH * wanted_m).all():
            break
        asked_m = (asked_m - excess_m).clip(min=wanted_m / 4)
    whole = replace(_recorded(kind, build, choices), recesses=design.recesses)
    if design.attributes.get("side", kind.built_side) != kind.built_side:
        mesh, whole = mesh.moved(np.diag([-1, 1, 1, 1])), whole.mirrored()
    return mesh.moved(np.diag([*size_m, 1])), whole


def _recorded(kind: Kind, build: Builder, choices: Choices) -> Design:
    plain = {name: kind.attributes[name][0] for name, _ in kind.variants}
    special = {name: value for (name, value), variant in kind.variants.items() if variant is build}
    drawn = {**plain, **choices.attributes, **special, "side": kind.built_side}
    attributes = {name: value for name, values in kind.options.items() if (value := drawn.get(name)) in values}
    lengths_m = {
        name: float(np.clip(round(choices.lengths_m[name], 3), *limits_m))
        for name, limits_m in kind.lengths_m.items()
        if name in choices.lengths_m
    }
    return Design(kind.category, kind.name, attributes, lengths_m)


def _listed(options: Mapping[str, object] | Sequence[object]) -> str:
    return ", ".join(str(option).lower() for option in options) or "none"
