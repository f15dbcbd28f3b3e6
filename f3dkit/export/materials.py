"""PBR materials, and what each named finish is made of."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from data_tools.render.finishes import look_of
from f3dkit.export.colours import are_within, likenesses, plausible_albedo, to_linear, to_srgb

_METALS = {"metal", "steel", "chrome", "brass", "mirror"}
_OPACITY = {"glass": 0.35}
# A photo shows what these reflect, emit or let through, and not their own colour.
_NOT_IN_PHOTOS = {"mirror", "glass", "black_glass", "screen", "chrome", "bulb"}
_KNOWN_HUES = {"leaf", "foliage", "porcelain", "steel", "paper"}
_HUE_SPREAD = np.array([1.5, 0.5, 0.15])  # of those, in lightness, warmth and tint
_WHITES = {"porcelain", "ceiling", "shade", "lampshade"}
_SHADED_WHITE, _DIMMEST_WHITE = np.array([2.0, 0.7, 0.2]), 0.75
_USUAL_FLOOR = np.array([0.68, 0.6, 0.51])  # sRGB; the renderer's floors are too varied to have a median
_KIN = (
    {"wood", "worktop", "hard", "cabinet"},
    {"fabric", "office"},
    {"bedding", "sheet"},
    {"trim", "white", "blind"},
    {"leaf", "foliage"},
)
_MATT_ROUGHNESS, _GLOSSY_ROUGHNESS, _MIRROR_ROUGHNESS = 0.95, 0.12, 0.03
_MIN_BARE_METAL = 0.4  # sRGB, in every channel; darker metal is painted
_VARIANTS = 9  # of a finish, from which its usual look is taken


@dataclass(frozen=True, eq=False)
class PbrMaterial:
    """In glTF's metallic-roughness model. Meshes that share a material hold the same instance."""

    name: str
    colour: np.ndarray  # (3,) sRGB from 0 to 1. A texture or vertex colours replace it, and it is then their average
    roughness: float = _MATT_ROUGHNESS
    metalness: float = 0.0
    opacity: float = 1.0
    texture: np.ndarray | None = None  # (H, W, 3) uint8 sRGB, whose top row is at v = 1
    repeats: bool = False  # the texture, outside 0 to 1
    glows: bool = False  # the texture is emitted light, as the view in a window is
    double_sided: bool = False


def base_finish(finish: str) -> str:
    """Without the suffix that tells two parts apart, as in "fabric:seat"."""
    return finish.partition(":")[0]


def shows_in_photos(finish: str) -> bool:
    return base_finish(finish) not in _NOT_IN_PHOTOS


def are_kin(finish: str, other: str) -> bool:
    """Whether two parts of one object tend to have the same colour."""
    names = {base_finish(finish), base_finish(other)}
    return len(names) == 1 or any(names <= kin for kin in _KIN)


def usual_albedo(finish: str) -> np.ndarray:
    """Linear RGB."""
    return to_linear(_USUAL_FLOOR if finish == "floor" else _usual_look(base_finish(finish))[0])


def is_usually_white(finish: str) -> bool:
    return base_finish(finish) in _WHITES


def likeliest_albedo(finish: str, measured: np.ndarray) -> np.ndarray:
    """What is usually white and looks grey is in the shade, as a ceiling always is."""
    if is_usually_white(finish) and are_within(measured, usual_albedo(finish), _SHADED_WHITE):
        measured = measured * max(1, _DIMMEST_WHITE / measured.mean())
    return plausible_albedo(measured)


def plausibility(finish: str, albedo: np.ndarray) -> np.ndarray:
    """(N, 3) -> (N,) from 0 to 1. Most finishes come in any colour, but what is seen between leaves is not a leaf."""
    if base_finish(finish) not in _KNOWN_HUES:
        return np.ones(len(albedo))
    return likenesses(albedo, usual_albedo(finish)[None], _HUE_SPREAD)[:, 0]


def finish_material(name: str, finish: str, albedo: np.ndarray) -> PbrMaterial:
    finish, colour = base_finish(finish), to_srgb(albedo)
    roughness = float(np.interp(_usual_look(finish)[1], (0, 1), (_MATT_ROUGHNESS, _GLOSSY_ROUGHNESS)))
    is_metal = finish == "brass" or (finish in _METALS and colour.min() >= _MIN_BARE_METAL)
    return PbrMaterial(
        name, colour, _MIRROR_ROUGHNESS if finish == "mirror" else roughness, float(is_metal), _OPACITY.get(finish, 1.0)
    )


@cache
def _usual_look(finish: str) -> tuple[np.ndarray, float]:
    """The sRGB colour and the gloss that are the medians of the renderer's variants."""
    looks = [look_of(finish, variant) for variant in range(_VARIANTS)]
    colour = np.median([(look.low + look.high) / 2 for look in looks], axis=0)
    return colour, float(np.median([look.gloss for look in looks]))
