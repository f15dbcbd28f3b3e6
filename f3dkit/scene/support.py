"""What holds an object up."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np
from pydantic import TypeAdapter


@dataclass(frozen=True)
class Support:
    on: Literal["floor", "wall", "ceiling", "object"]
    index: int | None = None  # of the wall, along the outline, or of the object


_SUPPORT: TypeAdapter[Support | None] = TypeAdapter(Support | None)


def support_fields(support: Support | None) -> dict[str, object]:
    return {"support": asdict(support)} if support else {}


def read_supports(rows: list[dict[str, Any]]) -> np.ndarray:
    return np.fromiter((_SUPPORT.validate_python(row.get("support")) for row in rows), object)
