"""A trained lift."""

import numpy as np
import torch
from torch import Tensor

from data_tools.dataset import Sample
from data_tools.frames import Camera
from f3dkit.devices import constant, to_array
from f3dkit.methods.lift.inference.consensus import Consensus
from f3dkit.methods.lift.inference.lens import refined_focal_px
from f3dkit.methods.lift.inference.study import SURE, LiftStudy
from f3dkit.methods.lift.network.backbone import RELEASES, Backbone
from f3dkit.methods.lift.network.canvas import Window
from f3dkit.methods.lift.network.carver import Carver
from f3dkit.methods.lift.network.describer import Describer
from f3dkit.methods.lift.network.heads import LiftHeads
from f3dkit.methods.lift.recipe import LiftRecipe
from f3dkit.models.weights import load_weights
from f3dkit.runs import Run
from f3dkit.scene import IntrinsicsSource


class Lift:
    can_detect = True
    default_min_score = SURE

    def __init__(self, run: Run, device: torch.device) -> None:
        self.recipe, self.classes = run.record.recipe_as(LiftRecipe), run.record.settings.classes
        self.heads = LiftHeads(self.recipe, len(self.classes))
        load_weights(self.heads, run.weights_path("heads"))
        self.heads.to(device).eval()
        self.carver = None
        if "shapes" in run.record.stages:
            self.carver = Carver(self.recipe.token_width, len(self.classes))
            load_weights(self.carver, run.weights_path("shapes"))
            self.carver.to(device).eval()
        self.describer = None
        if "kinds" in run.record.stages:
            self.describer = Describer.load(RELEASES[self.recipe.backbone].channels, run.weights_path("kinds"))
            self.describer.to(device).eval()
        checksum = run.record.pretrained.get(RELEASES[self.recipe.backbone].title)
        backbone = Backbone(self.recipe.backbone, self.recipe.pretrained, checksum)
        self._backbone = backbone.on(device, self.recipe.precision)

    @torch.inference_mode()
    def study(self, pixels: np.ndarray, camera: Camera | None, source: IntrinsicsSource) -> LiftStudy:
        (height, width, _), recipe = pixels.shape, self.recipe
        window = Window.whole(width, height, recipe.tokens)
        if camera or recipe.whole_room:
            window = Window.of(
                camera or Camera.centred(width, height, max(width, height)), recipe.tokens, recipe.lenses
            )
        tokens, summary = self._backbone(pixels, window)
        return self.study_tokens(tokens, summary, pixels, camera, source)

    def study_view(self, sample: Sample, proposals: np.ndarray | None = None) -> LiftStudy:
        return self.study(sample.pictures.image(), sample.view.camera, "given")

    @torch.inference_mode()
    def study_tokens(
        self, tokens: Tensor, summary: Tensor, pixels: np.ndarray, camera: Camera | None, source: IntrinsicsSource
    ) -> LiftStudy:
        (rows, columns, _), (height, width, _), network = tokens.shape, pixels.shape, self.heads.room

        def both_intrinsics(whole: Camera) -> list[Tensor]:
            small = whole.resized(columns, rows)
            return [constant([[own.fx, own.fy, own.cx, own.cy]], tokens) for own in (small, small.mirrored())]

        grids, known = (tokens[None], tokens[None].flip(2)), both_intrinsics(camera or Camera.centred(width, height, 1))
        encoded = [network.encode(grids[side], summary[None], known[side][:, 2:], bool(side)) for side in (0, 1)]
        if camera is None:
            focal_px = torch.cat([focal for _, focal in encoded]).mean().item() * width / columns
            if self.recipe.whole_room:
                up = network.decode(*encoded[0], both_intrinsics(Camera.centred(width, height, focal_px))[0]).up[0]
                focal_px = refined_focal_px(pixels, focal_px, to_array(up))
            camera, source = Camera.centred(width, height, focal_px), "estimated"
        rooms = [
            network.decode(*own, intrinsics) for own, intrinsics in zip(encoded, both_intrinsics(camera), strict=True)
        ]
        check = self.heads.room_check
        is_room = check is None or bool(check.likeness(summary[None]) >= check.least_likeness)
        return LiftStudy(self, tokens, Consensus(self.heads, *rooms), camera, source, is_room)
