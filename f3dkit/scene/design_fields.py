"""A design as fields of an object in the JSON."""

from collections.abc import Mapping
from typing import Any, NotRequired, TypedDict

from pydantic import ConfigDict, TypeAdapter, with_config

from data_tools.synth.choices import Recess
from data_tools.synth.designs import Design, kinds_of
from data_tools.synth.furniture.kinds import KINDS


@with_config(ConfigDict(allow_inf_nan=False))
class _Fields(TypedDict):
    category: str
    kind: NotRequired[str | None]
    attributes: NotRequired[dict[str, Any]]
    lengths: NotRequired[dict[str, float]]
    recesses: NotRequired[tuple[Recess, ...]]


_FIELDS = TypeAdapter(_Fields)


def design_fields(design: Design | None) -> dict[str, object]:
    if design is None:
        return {}
    fields = {"kind": design.kind, "attributes": dict(design.attributes), "lengths": dict(design.lengths_m)}
    return fields | ({"recesses": design.recesses} if design.recesses else {})


def read_design(row: Mapping[str, object]) -> Design | None:
    """Fields may be left over from before an edit of the class or the kind. Those of another one are dropped."""
    fields = _FIELDS.validate_python(row)
    if (name := fields.get("kind")) is None:
        return None
    kinds = {kind.name: kind for kind in kinds_of(fields["category"])}
    if name not in kinds and any(kind.name == name for kind in KINDS):
        return Design(fields["category"], next(iter(kinds))) if kinds else None
    return Design.carried_over(
        fields["category"], name, fields.get("attributes", {}), fields.get("lengths", {}), fields.get("recesses", ())
    )
