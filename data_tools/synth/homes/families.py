"""The built-in families that whole homes hold besides the papers' furniture."""

from data_tools.synth.furniture import (
    FURNITURE,
    appliances,
    bathrooms,
    clutter,
    curtains,
    heating,
    kitchens,
    lamps,
    monitors,
    openings,
    plants,
    rugs,
    seats,
    shelving,
    storage,
    wall_art,
)
from data_tools.synth.furniture.family import Family

_MODULES = (clutter, curtains, heating, lamps, monitors, openings, plants, rugs, seats, shelving, storage, wall_art)
FURNISHINGS = tuple(family for module in _MODULES for family in module.FAMILIES)
FITTINGS = (*kitchens.FAMILIES, *appliances.FAMILIES, *bathrooms.FAMILIES)


def model_groups(furniture_count: int) -> dict[str, tuple[tuple[Family, ...], int]]:
    """Families, and how many models to deal out among them, for a preset's count. Every family gets some."""
    shares = {"furniture": (FURNITURE, 2 / 3), "furnishings": (FURNISHINGS, 3 / 4), "fittings": (FITTINGS, 0.3)}
    return {
        name: (families, max(round(share * furniture_count), sum(family.weight for family in families)))
        for name, (families, share) in shares.items()
    }
