"""What lift keeps of one photo among several, so that it can be read again as the others tell more."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

from data_tools.frames import Camera
from f3dkit.methods.lift.inference.consensus import Consensus
from f3dkit.methods.lift.inference.study import LiftStudy
from f3dkit.predict.maps import ViewMaps
from f3dkit.scene import IntrinsicsSource, Plane, Scene

if TYPE_CHECKING:
    from f3dkit.methods.lift.inference.model import Lift


@dataclass(eq=False)
class LiftSurvey:
    model: Lift
    tokens: Tensor  # in half precision, since a scan holds hundreds
    summary: Tensor
    camera: Camera
    source: IntrinsicsSource
    looks_like_a_room: bool
    _consensus: Consensus | None = None  # behind the latest maps

    @property
    def looks(self) -> np.ndarray:
        """Without the part that tells where a token lies in its photo, or each would match its like in any other."""
        tokens, axes = self.tokens.float(), self.model.position_axes
        return (tokens - tokens @ axes.T @ axes).cpu().numpy()

    @torch.inference_mode()
    def maps(self, camera: Camera, up: np.ndarray | None = None) -> ViewMaps:
        tokens = self.tokens.float()
        self._consensus = self.model.consensus(tokens, self.summary, camera, up)
        return LiftStudy(self.model, tokens, self._consensus, camera, self.source, self.looks_like_a_room).maps()

    @torch.inference_mode()
    def sightings(self, maps: ViewMaps, planes: tuple[Plane, ...], min_score: float) -> tuple[Scene, np.ndarray]:
        assert self._consensus is not None
        consensus = self._consensus.with_maps(maps)
        study = LiftStudy(self.model, self.tokens.float(), consensus, maps.camera, self.source, True, maps)
        return study.sightings(planes, min_score)
