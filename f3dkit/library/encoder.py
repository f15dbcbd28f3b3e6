"""DINOv2's tokens, by which a rendering and a photo are compared."""

from functools import cached_property
from typing import Protocol, runtime_checkable

import numpy as np
import torch

from f3dkit.devices import to_array
from f3dkit.methods.lift.network.backbone import RELEASES, Backbone
from f3dkit.methods.lift.network.canvas import Window
from f3dkit.runs import Run

_SIZE = "small"
RELEASE = RELEASES[_SIZE]


class Encoder(Protocol):
    def __call__(self, image: np.ndarray, token_count: int) -> np.ndarray:
        """An RGB image -> about that many tokens, as (rows, columns, channels)."""


class Dinov2:
    """Loaded when it is first needed, which with a finished index and a run of lift is never."""

    @torch.inference_mode()
    def __call__(self, image: np.ndarray, token_count: int) -> np.ndarray:
        height, width, _ = image.shape
        return _last_block(self._backbone(image, Window.whole(width, height, token_count))[0])

    @cached_property
    def _backbone(self) -> Backbone:
        return Backbone(_SIZE).on(torch.device("cpu"), "auto")


@runtime_checkable
class _HasTokens(Protocol):
    tokens: torch.Tensor  # (rows, columns, channels), as `Backbone` gives them


def reusable_tokens(run: Run, study: object) -> np.ndarray | None:
    """Those that the run has made of a photo anyway, if it has the same backbone."""
    has_same_backbone = run.record.pretrained.get(RELEASE.title) == RELEASE.checksum
    return _last_block(study.tokens) if has_same_backbone and isinstance(study, _HasTokens) else None


def _last_block(tokens: torch.Tensor) -> np.ndarray:
    """The earlier blocks tell more of the light and the background than of the piece."""
    return to_array(tokens[..., -RELEASE.width :])
