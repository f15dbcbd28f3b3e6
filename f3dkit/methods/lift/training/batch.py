"""What a batch of lift holds: B views of H × W tokens. A number that is NaN, or a depth of 0, is unknown.

A batch is built of arrays, which the training loop turns into tensors. Lengths in the image are in tokens.
"""

from dataclasses import dataclass

from torch import Tensor


@dataclass(frozen=True, eq=False)
class Inputs[T = Tensor]:
    codes: T  # (B, H, W, channels) int8; times `steps`, they are the tokens
    steps: T  # (B, channels)
    summary: T  # (B, channels) the class tokens
    intrinsics: T  # (B, 4) fx, fy, cx, cy


@dataclass(frozen=True, eq=False)
class RoomTruth[T = Tensor]:
    focal: T  # (B,) unknown where learning it would only teach one camera's lens
    up: T  # (B, 3) in the camera frame
    camera_height_m: T  # (B,)
    ceiling_m: T  # (B,) above the camera
    walls_heading: T  # (B,)
    depth_m: T  # (B, H, W)
    layout_depth_m: T  # (B, H, W)
    surface: T  # (B, H, W) a place in SURFACES, or -1
    owner: T  # (B, H, W) the row of the object that the token sees, or -1


@dataclass(frozen=True, eq=False)
class MapTruth[T = Tensor]:
    depth_m: T  # (B, 2H, 2W)
    labels: T  # (B, 4H, 4W) rows of `candidates`
    candidates: T  # (B, L, BACKGROUNDS + classes) bool: all that a label may stand for; nothing means unknown


@dataclass(frozen=True, eq=False)
class ObjectTruth[T = Tensor]:
    """Of the views that list their objects, which come first in a batch. Each is padded to M objects."""

    is_object: T  # (B, M) false for padding and for objects to ignore
    category: T  # (B, M)
    box_2d: T  # (B, M, 4)
    proposal: T  # (B, M, 4) the box that the network is given, which may be loose
    class_hint: T  # (B, M) and the class that it is given; past the last one if that is withheld
    translation_m: T  # (B, M, 3) in the camera frame
    front: T  # (B, M, 3) its direction in the camera frame
    front_known: T  # (B, M)
    size_m: T  # (B, M, 3)
    standing: T  # (B, M) 1 on the floor, 0 above it

    def first(self: ObjectTruth[Tensor], count: int) -> ObjectTruth[Tensor]:
        return ObjectTruth(**{name: values[:, :count] for name, values in vars(self).items()})


@dataclass(frozen=True, eq=False)
class LiftBatch[T = Tensor]:
    inputs: Inputs[T]
    room: RoomTruth[T]
    maps: MapTruth[T]
    objects: ObjectTruth[T] | None  # None if every view has a class map in place of objects
    most_objects: int  # later rows hold none but ignored objects and padding
    object_places: T  # (N, 2) the view and row of each object that isn't ignored
    shaped_places: T  # (S, 2) of those whose shapes are learned
    grids: T  # (S, 32, 32, 32) and their voxels
    is_labelled: T  # (classes,) false for a class that the views may show without listing it
    mirrored: bool
    seed: int
