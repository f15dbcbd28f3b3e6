"""What may hold each class and kind up."""

from data_tools.synth.designs import Design, kinds_of
from data_tools.taxonomy import TAXONOMY, Support
from f3dkit.scene.settling.piece import Piece, Z

_ANY: tuple[Support, ...] = ("floor", "surface", "wall", "ceiling")
_OTHER_KIND_COST = 4.0  # of a support that calls for another kind: as much as a move of two standard deviations
_SCREEN_DEPTH_M = 0.1  # a screen that is much deeper has a stand
# Kinds that suit only some of their class's supports.
_OF_KINDS: dict[str, dict[str, tuple[Support, ...]]] = {
    "lamp": {
        "table": ("surface",),
        "desk": ("surface",),
        "floor": ("floor",),
        "wall": ("wall",),
        **dict.fromkeys(("pendant", "chandelier", "ceiling", "panel"), ("ceiling",)),
    },
    "sink": {
        "pedestal": ("floor",),
        "wall": ("wall",),
        **dict.fromkeys(("inset", "basin", "vessel"), ("surface",)),
    },
    "cabinet": {"wall": ("wall",), **dict.fromkeys(("media", "filing", "display", "pantry"), ("floor",))},
    "bookshelf": {"wall": ("wall",), "rack": ("floor",)},
    "toilet": {"wall": ("wall",), "standing": ("floor",)},
}
# Where else a class is found, and the cost of so unusual a place.
_UNUSUAL: dict[str, dict[Support, float]] = {
    "cabinet": {"surface": 6},
    "bookshelf": {"surface": 4},
    "picture": {"surface": 9, "floor": 9},
    "mirror": {"surface": 9, "floor": 4},
    "whiteboard": {"floor": 9},
    "television": {"floor": 9},
    "monitor": {"wall": 9},
    "plant": {"wall": 9, "ceiling": 9},
    "door": {"floor": 2},
    "curtain": {"ceiling": 9},
}


def mount_costs(piece: Piece) -> dict[Support, float]:
    """Each support that it may have, with what that costs before any move."""
    usual = TAXONOMY[piece.category].supports if piece.category in TAXONOMY else _ANY
    own = _OF_KINDS.get(piece.category, {}).get(piece.design.kind, usual) if piece.design else usual
    costs = dict.fromkeys(usual, _OTHER_KIND_COST) | dict.fromkeys(own, 0.0) | _UNUSUAL.get(piece.category, {})
    if piece.category in ("television", "monitor"):
        costs["wall"] += (piece.size_m[Z] / _SCREEN_DEPTH_M) ** 2
    return costs


def suit_kind(piece: Piece, support: Support) -> None:
    """A table lamp that turns out to hang from the ceiling becomes a pendant."""
    mounts = _OF_KINDS.get(piece.category, {})
    if (design := piece.design) and support not in mounts.get(design.kind, _ANY):
        names = [kind.name for kind in kinds_of(design.category)]
        if suitable := [name for name in names if support in mounts.get(name, _ANY)]:
            piece.design = Design.carried_over(design.category, suitable[0], design.attributes, design.lengths_m)
