"""The classes of things in a room. A new class is one row here, and one furniture family."""

import re
from dataclasses import dataclass
from typing import Any, Literal, cast

type Range = tuple[float, float]
# What holds a thing up. A "surface" is the top of another thing, and an "opening" is a hole in a wall.
type Support = Literal["floor", "wall", "surface", "ceiling", "opening"]
# The turns about the vertical that leave a typical one looking the same.
type Symmetry = Literal["none", "half", "quarter"]


@dataclass(frozen=True)
class ObjectClass:
    name: str
    synonyms: tuple[str, ...]
    width_m: Range  # the least and the most that is usual
    height_m: Range
    depth_m: Range
    supports: tuple[Support, ...] = ("floor",)  # the commonest first
    symmetry: Symmetry = "none"
    kin: str = ""  # a class that it is easily taken for
    standard_top_m: Range | None = None  # the mean and standard deviation of its top above the floor, where fixed

    @property
    def size_range_m(self) -> tuple[Range, Range, Range]:
        return self.width_m, self.height_m, self.depth_m


def _row(
    name: str, synonyms: str, width_m: Range, height_m: Range, depth_m: Range, on: str = "floor", **rest: Any
) -> ObjectClass:
    supports = cast(tuple[Support, ...], tuple(on.split()))
    return ObjectClass(name, tuple(filter(None, synonyms.split(", "))), width_m, height_m, depth_m, supports, **rest)


# fmt: off
_ROWS = (
    _row("bed", "bunk bed, mattress, crib, cot", (0.6, 2.4), (0.2, 2.3), (1.2, 2.5)),
    _row("chair", "armchair, office chair, recliner, seat", (0.3, 1.15), (0.5, 1.4), (0.3, 1.15)),
    _row("stool", "bar stool, barstool", (0.25, 0.6), (0.3, 1.15), (0.25, 0.6), symmetry="quarter", kin="chair"),
    _row("sofa", "couch, settee, loveseat, sectional", (1.1, 3.8), (0.55, 1.2), (0.6, 2.9)),
    _row("ottoman", "pouf, pouffe, footstool, footrest", (0.3, 1.4), (0.25, 0.55), (0.3, 1.1), symmetry="half", kin="sofa"),
    _row("table", "coffee table, dining table, side table, end table", (0.3, 3.2), (0.25, 1.15), (0.3, 1.7), symmetry="half"),
    _row("desk", "workstation, writing desk, office desk", (0.5, 2.4), (0.6, 1.8), (0.4, 2.0), kin="table"),
    _row("nightstand", "night stand, night table, bedside table", (0.3, 0.75), (0.35, 0.8), (0.28, 0.6), kin="cabinet"),
    _row("dresser", "chest of drawers, drawers, commode", (0.4, 1.9), (0.6, 1.5), (0.35, 0.65), kin="cabinet"),
    _row("wardrobe", "armoire, closet", (0.5, 3.2), (1.6, 2.5), (0.4, 0.75), kin="cabinet"),
    _row("cabinet", "cupboard, sideboard, buffet, locker, tv stand", (0.25, 4.0), (0.25, 2.4), (0.12, 0.75), on="floor wall"),
    _row("counter", "worktop, countertop, kitchen island, vanity", (0.3, 5.0), (0.78, 1.1), (0.4, 1.3), kin="cabinet", standard_top_m=(0.91, 0.035)),
    _row("bookshelf", "bookcase, shelf, shelves, shelving", (0.3, 3.5), (0.1, 2.5), (0.15, 0.6), on="floor wall"),
    _row("refrigerator", "fridge, freezer", (0.45, 1.0), (0.8, 2.05), (0.5, 0.85)),
    _row("stove", "oven, cooker, range", (0.48, 1.2), (0.82, 1.25), (0.55, 0.75)),
    _row("washer", "washing machine, dishwasher, dryer", (0.42, 0.76), (0.8, 1.15), (0.5, 0.82)),
    _row("microwave", "microwave oven", (0.42, 0.78), (0.24, 0.45), (0.28, 0.5), on="surface wall"),
    _row("television", "tv, tv set, telly", (0.4, 1.8), (0.3, 1.15), (0.03, 0.6), on="surface wall"),
    _row("monitor", "computer monitor, computer screen", (0.33, 0.85), (0.28, 0.6), (0.04, 0.45), on="surface", kin="television"),
    _row("sink", "basin, washbasin", (0.33, 1.2), (0.1, 1.1), (0.28, 0.62), on="surface floor wall"),
    _row("toilet", "wc, lavatory", (0.34, 0.55), (0.38, 1.2), (0.48, 0.8), standard_top_m=(0.76, 0.06)),
    _row("bathtub", "bath, tub, bath tub", (1.2, 1.9), (0.36, 0.8), (0.68, 1.5), symmetry="half"),
    _row("door", "", (0.55, 2.0), (1.9, 2.5), (0.03, 0.3), on="opening floor", symmetry="half", standard_top_m=(2.08, 0.06)),
    _row("window", "blinds", (0.35, 3.6), (0.35, 2.4), (0.03, 0.4), on="opening", symmetry="half"),
    _row("curtain", "drape, shower curtain", (0.2, 4.0), (0.5, 3.0), (0.03, 0.3), on="wall", symmetry="half"),
    _row("picture", "painting, poster, artwork, picture frame", (0.12, 2.0), (0.12, 1.6), (0.005, 0.08), on="wall"),
    _row("whiteboard", "blackboard, chalkboard, notice board", (0.5, 4.5), (0.4, 1.5), (0.01, 0.12), on="wall", kin="picture"),
    _row("mirror", "", (0.25, 2.6), (0.3, 2.1), (0.005, 0.1), on="wall"),
    _row("lamp", "light, floor lamp, table lamp, chandelier", (0.1, 0.9), (0.05, 2.0), (0.1, 0.9), on="surface floor ceiling wall", symmetry="quarter"),
    _row("plant", "potted plant, houseplant", (0.1, 1.3), (0.15, 2.1), (0.1, 1.3), on="floor surface", symmetry="quarter"),
    _row("rug", "carpet, mat, floor mat", (0.4, 4.0), (0.003, 0.03), (0.35, 3.2), symmetry="half"),
    _row("radiator", "heater", (0.35, 2.4), (0.15, 1.8), (0.05, 0.26), on="wall floor"),
    _row("fireplace", "hearth, mantelpiece", (0.7, 2.1), (0.7, 1.6), (0.08, 0.7)),
)
# fmt: on

TAXONOMY = {row.name: row for row in _ROWS}
ALL_CLASSES = tuple(TAXONOMY)
PAPER_CLASSES = ("bed", "chair", "desk", "sofa", "table", "television")  # those of Factored3D's tables
# What a pixel may show besides the classes. "other" is any thing that has no class.
BACKGROUNDS = ("floor", "wall", "ceiling", "other")


def words(text: str) -> str:
    """ "Night_Stand" and "nightStand" both become "night stand"."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()))


def class_named(word: str, classes: tuple[str, ...] = ALL_CLASSES) -> str | None:
    """The one of `classes` that a name or a synonym stands for, in any case, singular or plural."""
    known = {words(name): name for name in classes}
    synonyms = {synonym: name for name in classes if name in TAXONOMY for synonym in TAXONOMY[name].synonyms}
    spelling = words(word)
    forms = (spelling, spelling.removesuffix("s"), spelling.removesuffix("es"))
    return next((names[form] for names in (known, synonyms) for form in forms if form in names), None)
