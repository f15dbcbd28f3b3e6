"""Lengths and areas as people write them: in metres, or in feet and inches."""

import re
import reprlib
from typing import Literal, get_args

from data_tools.errors import InputError

Units = Literal["metric", "imperial"]

INCH_M, FOOT_M = 0.0254, 0.3048
_UNITS_M = {"m": 1, "cm": 0.01, "mm": 0.001, "ft": FOOT_M, "'": FOOT_M, "in": INCH_M, '"': INCH_M}
_NUMBER = r"(\d+\.?\d*|\.\d+)"
_WITH_UNIT = re.compile(rf"{_NUMBER}\s*({'|'.join(_UNITS_M)})?")
_FEET_AND_INCHES = re.compile(rf"""{_NUMBER}\s*(?:ft|')[\s-]*{_NUMBER}\s*(?:in|"|'')?""")
_PRIMES = str.maketrans("\N{PRIME}\N{RIGHT SINGLE QUOTATION MARK}\N{DOUBLE PRIME}”", "''\"\"")


def check_units(units: str) -> None:
    if units not in get_args(Units):
        raise InputError(f"units is metric or imperial, not {reprlib.repr(units)}.")


def length_text(length_m: float, units: str) -> str:
    """To the centimetre, or to the inch: 3.42 m, or 11'-3"."""
    if units == "metric":
        return f"{length_m:.2f} m"
    feet, inches = divmod(round(length_m / INCH_M), 12)
    return f"{feet}'-{inches}\"" if feet else f'{inches}"'


def area_text(area_m2: float, units: str) -> str:
    return f"{area_m2:.1f} m²" if units == "metric" else f"{area_m2 / FOOT_M**2:.0f} ft²"


def parsed_length_m(text: str, units: str) -> float:
    """Such as 1.8, 180cm, 6ft or 5'11". A bare number is in metres, or under imperial units in inches."""
    plain = text.strip().lower().translate(_PRIMES)
    if match := _FEET_AND_INCHES.fullmatch(plain):
        return float(match[1]) * FOOT_M + float(match[2]) * INCH_M
    if match := _WITH_UNIT.fullmatch(plain):
        return float(match[1]) * _UNITS_M[match[2] or ("m" if units == "metric" else "in")]
    raise InputError(f"{reprlib.repr(text)} is not a length, such as 1.8, 180cm, 71in or 5ft11.")
