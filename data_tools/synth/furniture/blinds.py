"""Blinds, which hang about z = 0 in a clear width and height. Given no finish, each draws its own."""

import numpy as np

from data_tools.synth.choices import Choices
from data_tools.synth.parts import Parts


def venetian(p: Parts, rng: Choices, width: float, height: float, finish: str = "") -> None:
    hem, pitch = height * rng.pick((0, 0, rng.uniform(0.1, 0.8))), rng.uniform(0.035, 0.06)
    finish, cover = finish or rng.pick(("trim", "blind")), rng.uniform(0.35, 0.92)
    p.box("trim", width, (height - 0.05, height), (-0.02, 0.03))
    for y in np.arange(hem, height - 0.05, pitch):
        p.box(finish, width - 0.01, (y, y + pitch * cover), (-0.004, 0.004))


def vertical(p: Parts, rng: Choices, width: float, height: float, finish: str = "") -> None:
    turn, finish = rng.uniform(0.15, 0.75), finish or rng.pick(("trim", "blind"))
    p.box("trim", width, (height - 0.05, height), (-0.03, 0.04))
    for x in np.arange(0.045 - width / 2, width * rng.pick((0.5, 0.5, rng.uniform(-0.2, 0.4))) - 0.04, 0.085):
        with p.at((x, 0, 0.005), "y", turn):
            p.box(finish, 0.088, (0.01, height - 0.05), 0.002)


def roller(p: Parts, rng: Choices, width: float, height: float, finish: str = "") -> None:
    hem, finish = (
        height * rng.pick((0.02, *rng.uniform(0.25, 0.85, 2))),
        finish or rng.pick(("blind", "blind", "sheet")),
    )
    p.rod(finish, (-width / 2, height - 0.03, 0), (width / 2, height - 0.03, 0), 0.025)
    p.box(finish, width - 0.02, (hem, height - 0.03), (-0.012, -0.008))
    p.box("trim", width - 0.02, (hem - 0.015, hem + 0.01), (-0.018, -0.002))


BLINDS = {"venetian": venetian, "vertical": vertical, "roller": roller}
