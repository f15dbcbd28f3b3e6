"""A trained lift."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from data_tools.dataset import Sample
from data_tools.frames import Camera
from f3dkit.devices import constant, to_array
from f3dkit.methods.lift.inference.consensus import Consensus
from f3dkit.methods.lift.inference.lens import refined_focal_px, refined_up
from f3dkit.methods.lift.inference.study import LiftStudy
from f3dkit.methods.lift.inference.survey import LiftSurvey
from f3dkit.methods.lift.network.backbone import RELEASES, Backbone
from f3dkit.methods.lift.network.canvas import Window
from f3dkit.methods.lift.network.carver import Carver
from f3dkit.methods.lift.network.describer import Describer
from f3dkit.methods.lift.network.heads import LiftHeads
from f3dkit.methods.lift.recipe import LiftRecipe
from f3dkit.models.weights import load_weights
from f3dkit.runs import Run
from f3dkit.scene import SURE, IntrinsicsSource

_POSITION_AXES = 48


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
        return self.study_tokens(*self._read(pixels, camera, source))

    @torch.inference_mode()
    def study_levelled(self, pixels: np.ndarray, camera: Camera | None, source: IntrinsicsSource) -> LiftStudy:
        tokens, summary, camera, source = self._read(pixels, camera, source)
        up = refined_up(pixels, camera, to_array(self.consensus(tokens, summary, camera).room.up[0]))
        return self.study_tokens(tokens, summary, camera, source, up)

    def study_view(self, sample: Sample, proposals: np.ndarray | None = None) -> LiftStudy:
        return self.study(sample.pictures.image(), sample.view.camera, "given")

    @property
    def can_survey(self) -> bool:
        return self.heads.maps is not None

    @cached_property
    def position_axes(self) -> Tensor:
        """(axes, channels) along which tokens vary with their place alone: the principal ones of a picture of noise."""
        noise = np.random.default_rng(1).integers(0, 255, (480, 640, 3), np.uint8)
        tokens = self._backbone(noise, Window.whole(640, 480, self.recipe.tokens))[0].flatten(0, 1)
        return torch.linalg.svd(tokens - tokens.mean(0), full_matrices=False).Vh[:_POSITION_AXES]

    @torch.inference_mode()
    def survey(self, pixels: np.ndarray, camera: Camera | None, source: IntrinsicsSource) -> LiftSurvey:
        tokens, summary, camera, source = self._read(pixels, camera, source)
        return LiftSurvey(self, tokens.half(), summary, camera, source, self._is_room(summary))

    @torch.inference_mode()
    def study_tokens(
        self, tokens: Tensor, summary: Tensor, camera: Camera, source: IntrinsicsSource, up: np.ndarray | None = None
    ) -> LiftStudy:
        consensus = self.consensus(tokens, summary, camera, up)
        return LiftStudy(self, tokens, consensus, camera, source, self._is_room(summary))

    def consensus(self, tokens: Tensor, summary: Tensor, camera: Camera, up: np.ndarray | None = None) -> Consensus:
        network, rooms = self.heads.room, []
        for grid, intrinsics, is_mirrored in _both_hands(tokens, camera):
            own_up = None if up is None else tokens.new_tensor(up[None] * (-1 if is_mirrored else 1, 1, 1))
            encoded = network.encode(grid, summary[None], intrinsics[:, 2:], is_mirrored)
            rooms.append(network.decode(*encoded, intrinsics, own_up))
        return Consensus(self.heads, *rooms)

    def _read(
        self, pixels: np.ndarray, camera: Camera | None, source: IntrinsicsSource
    ) -> tuple[Tensor, Tensor, Camera, IntrinsicsSource]:
        """The backbone's tokens and summary, and the camera, which is estimated if need be."""
        (height, width, _), recipe = pixels.shape, self.recipe
        window = Window.whole(width, height, recipe.tokens)
        if camera or recipe.whole_room:
            window = Window.of(
                camera or Camera.centred(width, height, max(width, height)), recipe.tokens, recipe.lenses
            )
        tokens, summary = self._backbone(pixels, window)
        if camera is None:
            camera, source = self._estimated_camera(tokens, summary, pixels), "estimated"
        return tokens, summary, camera, source

    def _estimated_camera(self, tokens: Tensor, summary: Tensor, pixels: np.ndarray) -> Camera:
        (height, width, _), network = pixels.shape, self.heads.room
        encoded = [
            network.encode(grid, summary[None], intrinsics[:, 2:], is_mirrored)
            for grid, intrinsics, is_mirrored in _both_hands(tokens, Camera.centred(width, height, 1))
        ]
        focal_px = torch.cat([focal for _, focal in encoded]).mean().item() * width / tokens.shape[1]
        if self.recipe.whole_room:
            _, intrinsics, _ = next(_both_hands(tokens, Camera.centred(width, height, focal_px)))
            focal_px = refined_focal_px(pixels, focal_px, to_array(network.decode(*encoded[0], intrinsics).up[0]))
        return Camera.centred(width, height, focal_px)

    def _is_room(self, summary: Tensor) -> bool:
        check = self.heads.room_check
        return check is None or bool(check.likeness(summary[None]) >= check.least_likeness)


def _both_hands(tokens: Tensor, camera: Camera) -> Iterator[tuple[Tensor, Tensor, bool]]:
    """The grid as it is and mirrored, each as a batch of one, with its intrinsics in tokens."""
    small = camera.resized(tokens.shape[1], tokens.shape[0])
    for grid, own, is_mirrored in ((tokens, small, False), (tokens.flip(1), small.mirrored(), True)):
        yield grid[None], constant([[own.fx, own.fy, own.cx, own.cy]], tokens), is_mirrored
