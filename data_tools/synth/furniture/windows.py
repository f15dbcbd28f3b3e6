"""Windows built to measure. Their glass is at z = 0, and with the frame it covers the whole of their box."""

from data_tools.synth.choices import Choices
from data_tools.synth.furniture import blinds, openings, props
from data_tools.synth.furniture.casework import picture_frame
from data_tools.synth.furniture.kind import NO_OR_YES, Kind
from data_tools.synth.furniture.leaves import framed, glazing_bars, pane_grid
from data_tools.synth.furniture.measures import Pitch, count_along, flattened, measures
from data_tools.synth.parts import Parts

_CASING_M, _SASH_BAR_M, _SILL_M = 0.05, 0.05, 0.02  # the last is how far the sill stands out
_LEAST_DEPTH_M, _LEAST_DEPTH_WITH_BLIND_M = 0.09, 0.18
_ROLLER_DROP = 0.6  # of the height
_SECTION = Pitch(0.2, 0.75, 2.9)


def casement(p: Parts, rng: Choices) -> None:
    rails = (0, 0.72, 1) if rng.attribute("transom", False) else (0, 1)
    _window(p, rng, 1.2, rails, pane_grid(rng, *openings.CASEMENT_PANES))


def sash(p: Parts, rng: Choices) -> None:
    _window(p, rng, 1.3, (0, 0.5, 1), pane_grid(rng, *openings.SASH_PANES))


def french(p: Parts, rng: Choices) -> None:
    _window(p, rng, 2.05, (0, 1), pane_grid(rng, *openings.FRENCH_PANES), bar_m=0.085)


def _window(
    p: Parts, rng: Choices, height: float, rails: tuple[float, ...], panes: tuple[int, int], bar_m: float = _SASH_BAR_M
) -> None:
    width, height, depth = measures(rng, 1.4, height, 0.14)
    sections, blind = count_along(rng, "sections", width, _SECTION), rng.attribute("blind", "none")
    casing = min(_CASING_M, width / 10, height / 10)
    clear_width, clear_height = width - 2 * casing, height - 2 * casing
    bar_m = min(bar_m, clear_width / sections / 6, clear_height / 8)
    with flattened(p, depth, _LEAST_DEPTH_M if blind == "none" else _LEAST_DEPTH_WITH_BLIND_M) as depth:
        face = depth / 2 - _SILL_M
        picture_frame(p, "trim", (-width / 2, width / 2), (-casing, height - casing), (-depth / 2, face), casing)
        p.box("trim", width, (-casing, 0), (face, depth / 2))
        p.box("glass", clear_width, (0, clear_height), 0.008)
        for x, y in framed(p, "trim", clear_width, clear_height, sections, rails, bar_m):
            glazing_bars(p, "trim", x, y, (-0.014, 0.014), panes)
        if blind != "none":
            hem = clear_height * (1 - _ROLLER_DROP) if blind == "roller" else 0
            with p.at((0, hem, 0.045)):
                blinds.BLINDS[blind](p, rng, clear_width, clear_height - hem, "blind")


_WINDOW = {"sections": (1, 2, 3, 4, 5), "blind": ("none", *blinds.BLINDS)}
_CASEMENTS = (openings.casement, openings.picture, openings.small, props.window)
KINDS = (
    Kind("window", "casement", casement, _WINDOW | {"panes": (1, 3, 6), "transom": NO_OR_YES}, families=_CASEMENTS),
    Kind("window", "sash", sash, _WINDOW | {"panes": (1, 2, 4, 6)}, families=(openings.sash,)),
    Kind("window", "french", french, _WINDOW | {"panes": (1, 4, 10)}, families=(openings.french,)),
)
