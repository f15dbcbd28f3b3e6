"""Every kind of furniture that can be built from a design."""

from data_tools.synth.furniture import (
    appliances,
    bathrooms,
    beds,
    chairs,
    counters,
    curtains,
    desks,
    doors,
    heating,
    lamps,
    monitors,
    plants,
    rugs,
    seats,
    shelving_kinds,
    sofas,
    storage_kinds,
    tables,
    televisions,
    wall_art_kinds,
    windows,
)

_MODULES = (
    *(beds, chairs, desks, seats, sofas, tables),
    *(appliances, bathrooms, counters, shelving_kinds, storage_kinds),
    *(curtains, doors, windows),
    *(heating, lamps, monitors, plants, rugs, televisions, wall_art_kinds),
)
KINDS = tuple(kind for module in _MODULES for kind in module.KINDS)
