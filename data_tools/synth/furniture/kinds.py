"""Every kind of furniture that can be built from a design."""

from data_tools.synth.furniture import beds, chairs, desks, seats, sofas, tables

_MODULES = (beds, chairs, desks, seats, sofas, tables)
KINDS = tuple(kind for module in _MODULES for kind in module.KINDS)
