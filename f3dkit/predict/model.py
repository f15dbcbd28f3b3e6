"""What prediction and evaluation need of any trained model."""

from typing import Protocol, runtime_checkable

import numpy as np

from data_tools.dataset import Sample
from data_tools.frames import Camera
from f3dkit.scene import IntrinsicsSource, Scene


class Study(Protocol):
    """One image, as far as it can be understood without knowing which boxes are wanted."""

    @property
    def looks_like_a_room(self) -> bool:
        """True from a model that can't tell."""

    def given(self, boxes: np.ndarray, categories: list[str | None]) -> Scene:
        """One object for each (N, 4) box, in order."""

    def find(self, min_score: float, keep_best: bool = False) -> Scene:
        """The model's own detections, best first."""

    def cues(self, boxes: np.ndarray) -> dict[str, np.ndarray]:
        """Each box's map of each geometric cue that the model estimates."""


@runtime_checkable
class ReadsDepth(Protocol):
    def with_depth(self, depth_m: np.ndarray) -> Study:
        """(H, W) of the photo's proportions, zero at holes. Raises ValueError if that can't be the photo's depth."""


class Model(Protocol):
    can_detect: bool
    default_min_score: float
    classes: tuple[str, ...]  # those that it can name; none if it has no class head

    def study(self, pixels: np.ndarray, camera: Camera | None, source: IntrinsicsSource) -> Study:
        """With no camera, the model supplies one."""

    def study_view(self, sample: Sample, proposals: np.ndarray | None = None) -> Study:
        """Told of the view's camera what the model's own protocol allows. `proposals` spare it finding them."""
