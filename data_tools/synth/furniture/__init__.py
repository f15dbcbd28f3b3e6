"""Built-in parametric furniture: any number of different models from a seed."""

from typing import NamedTuple

import numpy as np

from data_tools.houses import Model, ModelInfo, model_size
from data_tools.synth.choices import Choices
from data_tools.synth.furniture import beds, chairs, desks, props, sofas, tables, televisions
from data_tools.synth.furniture.family import Family
from data_tools.synth.parts import Parts

VERSION = 1  # raise it with any change to the models

FURNITURE = (
    Family("bed", beds.panel, 2),
    Family("bed", beds.divan, 2),
    Family("bed", beds.platform),
    Family("bed", beds.metal),
    Family("bed", beds.storage),
    Family("bed", beds.bunk),
    Family("bed", beds.four_poster, held_out=True),
    Family("chair", chairs.dining, 4),
    Family("chair", chairs.office, 3),
    Family("chair", chairs.club, 2),
    Family("chair", chairs.parsons),
    Family("chair", chairs.cantilever),
    Family("chair", chairs.shell),
    Family("chair", chairs.school),
    Family("chair", chairs.lounge),
    Family("chair", chairs.tub),
    Family("chair", chairs.windsor, held_out=True),
    Family("chair", chairs.wing, held_out=True),
    Family("desk", desks.single_pedestal, 2),
    Family("desk", desks.workstation, 2),
    Family("desk", desks.double_pedestal),
    Family("desk", desks.writing),
    Family("desk", desks.l_shaped),
    Family("desk", desks.pupil),
    Family("desk", desks.hutch, held_out=True),
    Family("sofa", sofas.straight, 3),
    Family("sofa", sofas.rolled_arm, 2),
    Family("sofa", sofas.armless),
    Family("sofa", sofas.chaise),
    Family("sofa", sofas.corner),
    Family("sofa", sofas.wooden_frame, held_out=True),
    Family("table", tables.four_legged, 4),
    Family("table", tables.pedestal, 2),
    Family("table", tables.round_legged),
    Family("table", tables.trestle),
    Family("table", tables.loop_legged),
    Family("table", tables.shelved),
    Family("table", tables.x_frame, held_out=True),
    Family("television", televisions.on_pedestal),
    Family("television", televisions.on_feet),
    Family("television", televisions.wall_mounted),
    Family("television", televisions.tube),
    Family("television", televisions.on_loop, held_out=True),
)

PROPS = (
    *(Family("clutter", build, 2) for build in (props.plant, props.lamp, props.vessel, props.stack, props.picture)),
    *(Family("clutter", build) for build in (props.bookcase, props.cupboard, props.chest_of_drawers, props.tv_stand)),
    *(Family("clutter", build) for build in (props.stool, props.computer, props.soft_heap, props.wall_shelf)),
    *(Family("clutter", build) for build in (props.board, props.rug, props.ceiling_lamp)),
    Family("nightstand", props.nightstand),
    Family("door", props.door),
    Family("window", props.window, 2),
)


class DrawnModel(NamedTuple):
    parts: Parts
    choices: Choices
    role: str
    is_mirrored: bool


def draw_model(family: Family, model_id: str) -> DrawnModel:
    parts, choices = Parts(), Choices(model_id)
    return DrawnModel(parts, choices, family.build(parts, choices), choices.sign() < 0)


def build_model(families: tuple[Family, ...], seed: int, index: int) -> Model:
    """Model `index` of an endless sequence that deals out the families in rounds."""
    one_round = [family for family in families for _ in range(family.weight)]
    family = one_round[index % len(one_round)]
    model_id = f"builtin/{family.name}/{seed}-{index}"
    drawn = draw_model(family, model_id)
    mesh, size_m = drawn.parts.mesh().moved(np.diag([-1.0 if drawn.is_mirrored else 1.0, 1, 1, 1])).in_unit_box()
    info = ModelInfo(
        id=model_id,
        category=family.category,
        role=drawn.role,
        family=family.name,
        size_m=model_size(size_m),
        held_out=family.held_out,
        description="wardrobe" if family.build is props.cupboard and size_m[1] > 1.5 else family.build.__name__,
    )
    return Model(info, mesh)
