"""What a workspace remembers, and the presets that fill it in."""

from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, Field

from data_tools.seeding import fraction
from data_tools.taxonomy import ALL_CLASSES, PAPER_CLASSES

Split = Literal["train", "val", "test"]
VoxelFit = Literal["tight", "cube"]
CameraRule = Literal["varied", "thesis"]
Renderer = Literal["rays", "gl"]
RoomStyle = Literal["basic", "home"]  # a closed room with the papers' furniture, or a room of a whole home
PresetName = Literal["demo", "small", "paper", "lift"]

SPLITS: tuple[Split, ...] = ("train", "val", "test")


@dataclass(frozen=True)
class DataPreset:
    rooms: int
    furniture_models: int
    views_per_room: int
    image_height: int
    image_width: int
    max_proposals: int


DATA_PRESETS: dict[PresetName, DataPreset] = {
    "demo": DataPreset(100, 180, 4, 120, 160, 300),
    "small": DataPreset(1500, 2400, 4, 240, 320, 1000),
    "paper": DataPreset(40_000, 2550, 6, 480, 640, 1000),
    "lift": DataPreset(3000, 3600, 3, 336, 448, 1000),
}


class Settings(BaseModel, frozen=True, extra="forbid"):
    preset: PresetName = "small"
    classes: tuple[str, ...] = PAPER_CLASSES
    val_share: float = Field(0.15, ge=0, lt=1)
    test_share: float = Field(0.10, ge=0, lt=1)
    cameras: CameraRule = "varied"
    renderer: Renderer = "rays"
    voxel_fit: VoxelFit = "tight"
    rotation_bins: int = Field(24, ge=1)
    room_style: RoomStyle = "basic"

    @property
    def data(self) -> DataPreset:
        return DATA_PRESETS[self.preset]

    def changed(self, **changes: object) -> Settings:
        """With the changes that aren't None. Among classes, "all" is the taxonomy's and "+" the default ones."""
        fields: dict[str, Any] = self.model_dump() | {k: v for k, v in changes.items() if v is not None}
        names = set(fields["classes"])
        if "all" in names or ("+" in names and fields["room_style"] == "home"):
            fields["classes"] = (*ALL_CLASSES, *sorted(names - {"all", "+", *ALL_CLASSES}))
        elif "+" in names:
            fields["classes"] = sorted({*names, *PAPER_CLASSES} - {"+"})
        return Settings.model_validate(fields)

    def split_of(self, house_id: str) -> Split:
        """Decided by the id alone, so adding houses moves none."""
        position = fraction("split", house_id)
        if position < self.test_share:
            return "test"
        return "val" if position < self.test_share + self.val_share else "train"
