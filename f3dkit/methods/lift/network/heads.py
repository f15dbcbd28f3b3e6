"""All that lift learns."""

import torch
from torch import Tensor, nn

from f3dkit.methods.lift.network.backbone import RELEASES
from f3dkit.methods.lift.network.objects import ObjectHeads
from f3dkit.methods.lift.network.room import MapHead, RoomNetwork
from f3dkit.methods.lift.network.room_check import RoomCheck
from f3dkit.methods.lift.recipe import LiftRecipe

COVERAGE = 0.9


class LiftHeads(nn.Module):
    interval_factors: Tensor  # for distance and size: how many expected errors wide half an interval is

    def __init__(self, recipe: LiftRecipe, classes: int) -> None:
        super().__init__()
        release = RELEASES[recipe.backbone]
        self.room = RoomNetwork(release.channels, recipe.token_width, classes)
        self.objects = ObjectHeads(recipe.token_width, recipe.object_width, classes, recipe.corrections)
        self.maps = MapHead(recipe.token_width, classes) if recipe.whole_room else None
        self.room_check = RoomCheck(release.width) if recipe.whole_room else None
        self.register_buffer("interval_factors", -torch.full((2,), 1 - COVERAGE).log())  # as for Laplace errors
