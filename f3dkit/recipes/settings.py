"""What every recipe can say."""

from collections.abc import Collection
from dataclasses import MISSING, fields
from typing import Annotated, Any, ClassVar, Literal

from pydantic import ConfigDict, Field
from pydantic.dataclasses import dataclass
from pydantic.fields import FieldInfo

STRICT = ConfigDict(extra="forbid", allow_inf_nan=False)
Positive = Annotated[float, Field(gt=0)]
Weight = Annotated[float, Field(ge=0)]
Count = Annotated[int, Field(ge=1)]
AtLeastTwo = Annotated[int, Field(ge=2)]  # batch norm needs two rows
Share = Annotated[float, Field(ge=0, le=1)]


@dataclass(frozen=True, config=STRICT)
class Schedule:
    """Adam. The rate rises over `warmup_steps`, then follows a cosine down to `final_rate_share` of itself."""

    always_in_key: ClassVar[tuple[str, ...]] = (
        "epochs", "batch_size", "learning_rate", "final_rate_share", "warmup_steps", "optimizer", "weight_decay",
        "max_gradient_norm",
    )  # fmt: skip
    epochs: Positive
    batch_size: AtLeastTwo = 8
    learning_rate: Positive = 1e-4
    final_rate_share: Share = 1.0
    warmup_steps: Annotated[int, Field(ge=0)] = 0
    optimizer: Literal["adam", "muon"] = "adam"
    weight_decay: Weight = 0  # decoupled, as in AdamW
    max_gradient_norm: Positive | None = None


@dataclass(frozen=True, config=STRICT)
class Recipe:
    """What every recipe has."""

    possible_stages: ClassVar[tuple[str, ...]]  # in training order; each has a field that holds its schedule
    always_in_key: ClassVar[tuple[str, ...]] = (
        "name", "pretrained", "flips", "precision", "max_steps", "validation_batches",
    )  # fmt: skip
    name: str
    pretrained: bool = True
    flips: bool = False
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    max_steps: Count | None = None  # cuts every stage short, for a trial
    validation_batches: Count = 100

    @property
    def stages(self) -> tuple[str, ...]:
        return tuple(filter(self.schedule, self.possible_stages))

    def schedule(self, stage: str) -> Schedule:
        return getattr(self, f"stage{stage}" if stage.isdigit() else stage)

    def uses_proposals(self, stages: Collection[str]) -> bool:
        """Whether any of these stages reads the workspace's box proposals."""
        return False


def settings_in_key(settings: Recipe | Schedule) -> dict[str, Any]:
    """The values that go into a stage's key.

    A field that `always_in_key` doesn't list is left out while it has its default. So adding a field, with a default
    that keeps the behaviour as it was, leaves stored runs up to date. Never add to a released `always_in_key`.
    """
    values = {}
    for field in fields(settings):
        value = getattr(settings, field.name)
        default = field.default if field.default_factory is MISSING else field.default_factory()
        if isinstance(default, FieldInfo):
            default = default.get_default(call_default_factory=True)
        if field.name in settings.always_in_key or value != default:
            values[field.name] = settings_in_key(value) if isinstance(value, Schedule) else value
    return values


def stage_label(stage: str) -> str:
    return f"stage {stage}" if stage.isdigit() else stage
