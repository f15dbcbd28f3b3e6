"""One photo of a room to a 3D scene."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from f3dkit.predict.predictor import Predictor


def load(run: str | Path | None = None, *, workspace: str | Path | None = None, device: str = "auto") -> Predictor:
    """A predictor for the shipped lift, or for a run's folder, or its name in `workspace`.

    The workspace is $F3D_WORKSPACE, else ./workspace, unless given.
    """
    from f3dkit.predict.predictor import Predictor  # late, so that importing f3dkit doesn't load torch
    from f3dkit.runs import find_run

    return Predictor(find_run(run, workspace), device)
