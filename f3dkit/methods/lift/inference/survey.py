"""What lift keeps of one photo among several, so that it can be read again as the others tell more."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

from data_tools.frames import Camera
from f3dkit.predict.maps import ViewMaps
from f3dkit.scene import IntrinsicsSource, Plane, Scene

if TYPE_CHECKING:
    from f3dkit.methods.lift.inference.model import Lift


@dataclass(frozen=True, eq=False)
class LiftSurvey:
    model: Lift
    tokens: Tensor  # in half precision, since a scan holds hundreds
    summary: Tensor
    camera: Camera
    source: IntrinsicsSource
    looks_like_a_room: bool

    @property
    def looks(self) -> np.ndarray:
        """Without the part that tells where a token lies in its photo, or each would match its like in any other."""
        tokens, axes = self.tokens.float(), self.model.position_axes
        return (tokens - tokens @ axes.T @ axes).cpu().numpy()

    @torch.inference_mode()
    def maps(self, camera: Camera, up: np.ndarray | None = None) -> ViewMaps:
        return self.model.study_tokens(self.tokens.float(), self.summary, camera, self.source, up).maps()

    @torch.inference_mode()
    def sightings(self, maps: ViewMaps, planes: tuple[Plane, ...], min_score: float) -> tuple[Scene, np.ndarray]:
        study = self.model.study_tokens(self.tokens.float(), self.summary, maps.camera, self.source, maps.up)
        return study.with_maps(maps).sightings(planes, min_score)
