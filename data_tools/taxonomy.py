"""The classes of things in a room. A new class is one row here, and one furniture family."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, cast

import numpy as np

type Range = tuple[float, float]
# What holds a thing up. A "surface" is the top of another thing, and an "opening" is a hole in a wall.
type Support = Literal["floor", "wall", "surface", "ceiling", "opening"]
# The turns about the vertical that leave a typical one looking the same.
type Symmetry = Literal["none", "half", "quarter"]
# How nearly a typical one fills its box. A "flat" one does so too, and is thin.
type Form = Literal["free", "box", "flat"]

_SIZE_FACTOR, _SIZE_MARGIN_M = 1.35, 0.07  # how far outside its usual range a side may be


@dataclass(frozen=True)
class ObjectClass:
    name: str
    synonyms: tuple[str, ...]
    width_m: Range  # the least and the most that is usual
    height_m: Range
    depth_m: Range
    supports: tuple[Support, ...] = ("floor",)  # the commonest first
    symmetry: Symmetry = "none"
    form: Form = "free"
    kin: str = ""  # a class that it is easily taken for
    standard_top_m: Range | None = None  # the mean and standard deviation of its top above the floor, where fixed
    built_in: Literal["top", "front"] | None = None  # the face of a counter in which it may be set

    @property
    def size_range_m(self) -> tuple[Range, Range, Range]:
        return self.width_m, self.height_m, self.depth_m

    def could_measure(self, size_m: Sequence[float]) -> bool:
        """Whether a width, height and depth are near the usual ones, whichever side is its front."""
        limits = [
            (low / _SIZE_FACTOR - _SIZE_MARGIN_M, high * _SIZE_FACTOR + _SIZE_MARGIN_M)
            for low, high in self.size_range_m
        ]
        return any(
            all(low <= side <= high for side, (low, high) in zip(sides, limits, strict=True))
            for sides in (size_m, size_m[::-1])
        )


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
    _row("ottoman", "pouf, pouffe, puff, footstool, footrest", (0.3, 1.4), (0.25, 0.55), (0.3, 1.1), symmetry="half", kin="sofa"),
    _row("table", "coffee table, dining table, side table, end table", (0.3, 3.2), (0.25, 1.15), (0.3, 1.7), symmetry="half"),
    _row("desk", "workstation, writing desk, office desk", (0.5, 2.4), (0.6, 1.8), (0.4, 2.0), kin="table"),
    _row("nightstand", "night stand, night table, bedside table", (0.3, 0.75), (0.35, 0.8), (0.28, 0.6), kin="cabinet", form="box"),
    _row("dresser", "chest of drawers, drawers, chest, commode", (0.4, 1.9), (0.6, 1.5), (0.35, 0.65), kin="cabinet", form="box"),
    _row("wardrobe", "armoire, closet, wardrobe cabinet", (0.5, 3.2), (1.6, 2.5), (0.4, 0.75), kin="cabinet", form="box"),
    _row("cabinet", "cupboard, sideboard, buffet, locker, tv stand, tv bench", (0.25, 4.0), (0.25, 2.4), (0.12, 0.75), on="floor wall", form="box"),
    _row("counter", "worktop, countertop, kitchen island, island, vanity, base cabinet, sink cabinet", (0.3, 5.0), (0.78, 1.1), (0.4, 1.3), kin="cabinet", standard_top_m=(0.91, 0.035), form="box"),
    _row("bookshelf", "bookcase, shelf, shelves, shelving, bookshelves, wall shelf", (0.3, 3.5), (0.1, 2.5), (0.15, 0.6), on="floor wall", form="box"),
    _row("refrigerator", "fridge, freezer, refridgerator", (0.45, 1.0), (0.8, 2.05), (0.5, 0.85), form="box"),
    _row("stove", "oven, cooker, range", (0.48, 1.2), (0.82, 1.25), (0.55, 0.75), form="box", built_in="front"),
    _row("washer", "washing machine, dishwasher, dryer", (0.42, 0.76), (0.8, 1.15), (0.5, 0.82), form="box", built_in="front"),
    _row("microwave", "microwave oven", (0.42, 0.78), (0.24, 0.45), (0.28, 0.5), on="surface wall", form="box"),
    _row("television", "tv, tv set, telly", (0.4, 1.8), (0.3, 1.15), (0.03, 0.6), on="surface wall"),
    _row("monitor", "computer monitor, computer screen, imac", (0.33, 0.85), (0.28, 0.6), (0.04, 0.45), on="surface", kin="television"),
    _row("sink", "basin, washbasin", (0.33, 1.2), (0.1, 1.1), (0.28, 0.62), on="surface floor wall", built_in="top"),
    _row("toilet", "wc, lavatory", (0.34, 0.55), (0.38, 1.2), (0.48, 0.8), standard_top_m=(0.76, 0.06)),
    _row("bathtub", "bath, tub, bath tub", (1.2, 1.9), (0.36, 0.8), (0.68, 1.5), symmetry="half"),
    _row("door", "", (0.55, 2.0), (1.9, 2.5), (0.03, 0.3), on="opening floor", symmetry="half", standard_top_m=(2.08, 0.06), form="flat"),
    _row("window", "blinds, blind", (0.35, 3.6), (0.35, 2.4), (0.03, 0.4), on="opening", symmetry="half", form="flat"),
    _row("curtain", "drape, shower curtain", (0.2, 4.0), (0.5, 3.0), (0.03, 0.3), on="wall", symmetry="half", form="flat"),
    _row("picture", "painting, poster, artwork, picture frame, photo frame", (0.12, 2.0), (0.12, 1.6), (0.005, 0.08), on="wall", form="flat"),
    _row("whiteboard", "white board, blackboard, chalkboard, notice board", (0.5, 4.5), (0.4, 1.5), (0.01, 0.12), on="wall", kin="picture", form="flat"),
    _row("mirror", "", (0.25, 2.6), (0.3, 2.1), (0.005, 0.1), on="wall", form="flat"),
    _row("lamp", "light, floor lamp, table lamp, ceiling lamp, chandelier, spotlight, sconce, lantern", (0.1, 0.9), (0.05, 2.0), (0.1, 0.9), on="surface floor ceiling wall", symmetry="quarter"),
    _row("plant", "potted plant, houseplant, flower, ficus, bonsai, cactus, bamboo, yucca, orchid, tulip, lily, spathiphyllum", (0.1, 1.3), (0.15, 2.1), (0.1, 1.3), on="floor surface", symmetry="quarter"),
    _row("rug", "carpet, mat, floor mat, doormat, bathmat", (0.4, 4.0), (0.003, 0.03), (0.35, 3.2), symmetry="half", form="flat"),
    _row("radiator", "heater", (0.35, 2.4), (0.15, 1.8), (0.05, 0.26), on="wall floor", form="box"),
    _row("fireplace", "hearth, mantelpiece", (0.7, 2.1), (0.7, 1.6), (0.08, 0.7), form="box"),
)
# fmt: on

TAXONOMY = {row.name: row for row in _ROWS}
ALL_CLASSES = tuple(TAXONOMY)
PAPER_CLASSES = ("bed", "chair", "desk", "sofa", "table", "television")  # those of Factored3D's tables
# What a pixel may show besides the classes. "other" is any thing that has no class.
BACKGROUNDS = ("floor", "wall", "ceiling", "other")
MISFIT = "misfit"  # the category of a piece that has a class's name, but not its size

_SPELLINGS = {spelling: row.name for row in _ROWS for spelling in (row.name, *row.synonyms)}
_MENTION = re.compile(rf"\b({'|'.join(sorted(_SPELLINGS, key=len, reverse=True))})(?:e?s)?\b")
_ASIDE = re.compile(r" (with|without|on|for|in|under) .*")  # "desk with drawers" is a desk
# Parts, accessories and namesakes: a toilet brush is no toilet, and a water heater no radiator.
_LOOKALIKE = re.compile(
    r"\b(brush|paper|holder|dispenser|rack|rail|rod|hood|handle|knob|switch|bulb|shutter|sill|remote|fan|tennis|cover"
    r"|cloth|sheet|pillow|cushion|towel|tap|faucet|box|toy|bell|tray)(e?s)?$"
    r"|\b(water heater|hair dryer|toilet seat|(place|table|mouse|yoga) mat|(cabinet|shower|garage) door"
    r"|(door|window) frame|table (tennis|football)|(pool|football) table|(street|traffic|exit) light)"
)
_BASE_UNIT_DEPTH_M = 0.55  # at least; sideboards are shallower


def are_kin(names: Sequence[str]) -> np.ndarray:
    """(N, N) whether two classes are the same, or easily taken for each other."""
    heads = np.array([(name in TAXONOMY and TAXONOMY[name].kin) or name for name in names])
    return heads[:, None] == heads


def form_of(name: str) -> Form:
    return TAXONOMY[name].form if name in TAXONOMY else "free"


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


def class_described(description: str) -> str | None:
    """The class that a thing's name ends with: a "desk lamp" is a lamp. Of names between slashes, the first decides."""
    for name in description.split("/"):
        phrase = _ASIDE.sub("", words(re.sub(r"\d+", " ", name)))
        if not _LOOKALIKE.search(phrase) and (mentions := _MENTION.findall(phrase)):
            return _SPELLINGS[mentions[-1]]
    return None


def category_by_size(description: str, size_m: Sequence[float]) -> str:
    """For a piece that its reader found in none of the papers' classes, and of which only a name and a size tell."""
    name = class_described(description)
    if name is None:
        return "other"
    if name == "cabinet" and _is_base_unit(size_m):
        return "counter"
    if not TAXONOMY[name].could_measure(size_m):
        return MISFIT
    # Naming one of the papers' classes would change their data. `classify` finds it for the whole taxonomy.
    return "other" if name in PAPER_CLASSES else name


@lru_cache(maxsize=2**16)
def classify(category: str, description: str, classes: tuple[str, ...]) -> str:
    """The one of `classes` that a model or a labelled object belongs to, or else its category.

    A class outside the taxonomy takes whatever its source calls by that name. Readers settle the papers' classes,
    which gain members by their synonyms only when the classes are the whole taxonomy.
    """
    text = f"{words(category)}, {words(description)}"
    for name in classes:
        if name not in TAXONOMY and re.search(rf"\b{words(name)}(e?s)?\b", text):
            return name
    if category == MISFIT:
        return category
    stated = class_described(category)
    # Built-in clutter is often named after what it lies on, so only its whole name counts.
    described = class_named(description) if category == "clutter" else class_described(description)
    is_finer = described is not None and TAXONOMY[described].kin == stated  # a "cabinet" that is called a wardrobe
    open_classes = set(classes) if set(classes) >= TAXONOMY.keys() else set(classes) - set(PAPER_CLASSES)
    if category in classes and not is_finer:
        return category
    candidates = (described, stated) if is_finer and described not in PAPER_CLASSES else (stated, described)
    return next((name for name in candidates if name and name in open_classes), category)


def _is_base_unit(size_m: Sequence[float]) -> bool:
    mean_m, deviation_m = cast(Range, TAXONOMY["counter"].standard_top_m)
    return abs(size_m[1] - mean_m) < 2 * deviation_m and size_m[2] >= _BASE_UNIT_DEPTH_M
