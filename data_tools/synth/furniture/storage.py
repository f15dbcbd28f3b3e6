"""Nightstand, dresser, wardrobe and cabinet families."""

from dataclasses import replace

from data_tools.synth.choices import Choices
from data_tools.synth.furniture import props
from data_tools.synth.furniture.casework import CaseStyle, Column, casework, stack_of
from data_tools.synth.furniture.family import Family
from data_tools.synth.parts import Parts

_DOOR: Column = (("door", 1),)
_DOOR_UNDER_DRAWER: Column = (("door", 3), ("drawer", 1))


def bedside_chest(p: Parts, rng: Choices) -> str:
    column = rng.pick((stack_of("drawer", 2), stack_of("drawer", 3), (("niche", 2), ("drawer", 1))))
    _case(p, rng, CaseStyle.draw(rng), *_bedside_size(rng), [column])
    return "nightstand"


def bedside_on_legs(p: Parts, rng: Choices) -> str:
    width, height, depth = _bedside_size(rng)
    style = replace(CaseStyle.draw(rng), leg_m=height - rng.uniform(0.17, 0.3))
    _case(p, rng, style, width, height, depth, [stack_of("drawer", 1)])
    if rng.attribute("shelf", rng.chance(0.5)):
        p.box(style.finish, width - 0.08, (0.12, 0.14), (0.03, depth - 0.06))
    return "nightstand"


def bedside_cupboard(p: Parts, rng: Choices) -> str:
    column = rng.pick((_DOOR_UNDER_DRAWER, (("door", 2), ("niche", 1))))
    _case(p, rng, CaseStyle.draw(rng), *_bedside_size(rng), [column])
    return "nightstand"


def wide_chest(p: Parts, rng: Choices) -> str:
    width = rng.uniform(1.0, 1.8)
    columns = [stack_of("drawer", rng.count(3, 4))] * (rng.count(2, 3) if width > 1.4 else 2)
    _case(p, rng, CaseStyle.draw(rng), width, rng.uniform(0.72, 1.0), rng.uniform(0.42, 0.54), columns)
    return "dresser"


def tall_chest(p: Parts, rng: Choices) -> str:
    height = rng.uniform(0.75, 1.4)
    column = stack_of("drawer", round(height / rng.uniform(0.22, 0.28)))
    _case(p, rng, CaseStyle.draw(rng), rng.uniform(0.48, 1.0), height, rng.uniform(0.42, 0.54), [column])
    return "dresser"


def chifforobe(p: Parts, rng: Choices) -> str:
    """Drawers beside a door."""
    columns = [_DOOR_UNDER_DRAWER, stack_of("drawer", rng.count(4, 5))]
    _case(p, rng, CaseStyle.draw(rng), rng.uniform(0.9, 1.3), rng.uniform(0.95, 1.35), rng.uniform(0.44, 0.54), columns)
    return "dresser"


def hinged(p: Parts, rng: Choices) -> str:
    column: Column = rng.pick((_DOOR, _DOOR, (("drawer", 1), ("drawer", 1), ("door", 6)), (("door", 4), ("door", 1))))
    columns = [column] * rng.pick((2, 2, 3, 3, 4, 5))
    if len(columns) % 2 and rng.chance(0.4):
        columns[len(columns) // 2] = (("mirrored", 1),)
    width = len(columns) * rng.uniform(0.38, 0.52)
    _case(p, rng, CaseStyle.draw(rng, legs=0.1), width, rng.uniform(1.78, 2.2), rng.uniform(0.52, 0.65), columns)
    return "wardrobe"


def sliding(p: Parts, rng: Choices) -> str:
    columns: list[Column] = [rng.pick((_DOOR, _DOOR, (("mirrored", 1),))) for _ in range(rng.count(2, 3))]
    style = replace(CaseStyle.draw(rng, legs=0), handle="none", overhang_m=0.002)
    width = len(columns) * rng.uniform(0.65, 0.92)
    _case(p, rng, style, width, rng.uniform(2.0, 2.24), rng.uniform(0.6, 0.7), columns)
    return "wardrobe"


def armoire(p: Parts, rng: Choices) -> str:
    """Panelled, under a cornice."""
    width, height, depth = rng.uniform(0.9, 1.3), rng.uniform(1.7, 2.05), rng.uniform(0.52, 0.62)
    style = replace(CaseStyle.draw(rng, legs=0.6, finish="wood"), framed=True, overhang_m=0.025)
    _case(p, rng, style, width, height, depth, [(("drawer", 1), ("door", rng.uniform(3, 6)))] * 2)
    p.box("wood", width + 0.05, (height, height + 0.05), (0, depth + 0.025))
    return "wardrobe"


def sideboard(p: Parts, rng: Choices) -> str:
    columns = [rng.pick((_DOOR, _DOOR_UNDER_DRAWER))] * rng.count(2, 4)
    if len(columns) == 3 and rng.chance(0.6):
        columns[1] = stack_of("drawer", 3)
    width = len(columns) * rng.uniform(0.38, 0.52)
    _case(p, rng, CaseStyle.draw(rng, legs=0.5), width, rng.uniform(0.7, 1.05), rng.uniform(0.38, 0.52), columns)
    return "sideboard"


def media_unit(p: Parts, rng: Choices) -> str:
    side = rng.pick((_DOOR, _DOOR, stack_of("drawer", 2), (("glazed", 1),), (("drawer", 1), ("niche", 1))))
    middle: Column = rng.pick((stack_of("niche", 2), (("drawer", 1), ("niche", 1)), side))
    width = rng.uniform(0.95, 2.0)
    columns = [side, middle, side] if width > 1.2 else [side, side]
    _case(p, rng, CaseStyle.draw(rng), width, rng.uniform(0.45, 0.72), rng.uniform(0.42, 0.55), columns)
    return "tv_stand"


def filing(p: Parts, rng: Choices) -> str:
    count = rng.count(2, 5)
    width, depth = rng.pick(((rng.uniform(0.38, 0.48), rng.uniform(0.55, 0.7)), (rng.uniform(0.76, 1.05), 0.5)))
    _case(p, rng, _office_style(rng), width, count * rng.uniform(0.3, 0.34) + 0.05, depth, [stack_of("drawer", count)])
    return "office_cabinet"


def office_cupboard(p: Parts, rng: Choices) -> str:
    height = rng.pick((rng.uniform(0.72, 1.2), rng.uniform(1.6, 2.0)))
    columns = [stack_of("door", rng.count(1, 2) if height > 1.5 else 1)] * rng.pick((2, 2, 4))
    _case(p, rng, _office_style(rng), len(columns) * rng.uniform(0.38, 0.5), height, rng.uniform(0.4, 0.5), columns)
    return "office_cabinet"


def china(p: Parts, rng: Choices) -> str:
    """Glazed doors above solid ones."""
    column: Column = (("door", 3), ("drawer", 0.8), ("glazed", rng.uniform(4, 6)))
    count = rng.count(2, 3)
    size = count * rng.uniform(0.38, 0.5), rng.uniform(1.7, 2.1), rng.uniform(0.38, 0.5)
    _case(p, rng, CaseStyle.draw(rng, legs=0.2), *size, [column] * count)
    return "sideboard"


def vitrine(p: Parts, rng: Choices) -> str:
    count = rng.count(1, 2)
    size = count * rng.uniform(0.42, 0.55), rng.uniform(1.1, 1.8), rng.uniform(0.35, 0.45)
    _case(p, rng, CaseStyle.draw(rng, legs=0.8), *size, [stack_of("glazed", rng.count(1, 2))] * count)
    return "sideboard"


def _case(
    p: Parts, rng: Choices, style: CaseStyle, width: float, height: float, depth: float, columns: list[Column]
) -> None:
    """Casework, with its attributes recorded."""
    casework(p, style, width, height, depth, columns)
    fronts = [[front for front, _ in column] for column in columns]
    present = {front for column in fronts for front in column}
    rng.attribute("columns", len(columns))
    rng.attribute("doors", sum(not set(column) <= {"drawer", "niche"} for column in fronts))
    rng.attribute("drawers", max(column.count("drawer") for column in fronts))
    rng.attribute("compartment", "door" if "door" in present else "open" if "niche" in present else "none")
    rng.attribute("niche", "niche" in present)
    rng.attribute("mirror", "mirrored" in present)
    rng.attribute("base", "legs" if style.leg_m else "plinth")
    rng.attribute("fronts", "shaker" if style.framed else "slab")
    rng.attribute("handles", style.handle)


def _bedside_size(rng: Choices) -> tuple[float, float, float]:
    return rng.uniform(0.36, 0.66), rng.uniform(0.48, 0.72), rng.uniform(0.36, 0.48)


def _office_style(rng: Choices) -> CaseStyle:
    style = CaseStyle.draw(rng, legs=0, finish=rng.pick(("casing", "steel", "cabinet", "white")))
    return replace(style, front_finish=style.finish, handle="bar", framed=False, overhang_m=0.002)


FAMILIES = (
    Family("nightstand", bedside_chest, 2),
    Family("nightstand", bedside_on_legs),
    Family("nightstand", props.nightstand),
    Family("nightstand", bedside_cupboard, held_out=True),
    Family("dresser", wide_chest, 2),
    Family("dresser", tall_chest, 2),
    Family("dresser", chifforobe, held_out=True),
    Family("wardrobe", hinged, 2),
    Family("wardrobe", sliding),
    Family("wardrobe", armoire, held_out=True),
    Family("cabinet", sideboard, 2),
    Family("cabinet", media_unit, 2),
    Family("cabinet", filing),
    Family("cabinet", office_cupboard),
    Family("cabinet", china),
    Family("cabinet", vitrine, held_out=True),
)
