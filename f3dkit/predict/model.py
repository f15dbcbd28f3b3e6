"""What prediction and evaluation need of any trained model."""

from typing import Protocol, runtime_checkable

import numpy as np

from data_tools.dataset import Sample
from data_tools.frames import Camera
from f3dkit.predict.maps import ViewMaps
from f3dkit.scene import IntrinsicsSource, Plane, Scene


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
class Mapped(Protocol):
    """A study that may have maps, and can start again from better ones."""

    @property
    def has_maps(self) -> bool: ...

    def maps(self) -> ViewMaps: ...

    def with_maps(self, maps: ViewMaps) -> Study: ...


@runtime_checkable
class Leveller(Protocol):
    def study_levelled(self, pixels: np.ndarray, camera: Camera | None, source: IntrinsicsSource) -> Study:
        """Like `Model.study`, but it takes more time over which way is up."""


class Survey(Protocol):
    """One photo among several, which is read again as the others tell more."""

    @property
    def camera(self) -> Camera: ...

    @property
    def source(self) -> IntrinsicsSource: ...

    @property
    def looks_like_a_room(self) -> bool: ...

    @property
    def looks(self) -> np.ndarray:
        """(rows, columns, channels) vectors that are alike where two photos show the same place."""

    def maps(self, camera: Camera, up: np.ndarray | None = None) -> ViewMaps: ...

    def sightings(self, maps: ViewMaps, planes: tuple[Plane, ...], min_score: float) -> tuple[Scene, np.ndarray]:
        """The objects, fitted to these maps in this room, and their (N, h, w) soft masks."""


@runtime_checkable
class Surveyor(Protocol):
    """A model that may be able to merge photos."""

    @property
    def can_survey(self) -> bool: ...

    def survey(self, pixels: np.ndarray, camera: Camera | None, source: IntrinsicsSource) -> Survey: ...


class Model(Protocol):
    can_detect: bool
    default_min_score: float
    classes: tuple[str, ...]  # those that it can name; none if it has no class head

    def study(self, pixels: np.ndarray, camera: Camera | None, source: IntrinsicsSource) -> Study:
        """With no camera, the model supplies one."""

    def study_view(self, sample: Sample, proposals: np.ndarray | None = None) -> Study:
        """Told of the view's camera what the model's own protocol allows. `proposals` spare it finding them."""
