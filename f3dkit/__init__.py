"""One photo of a room to a 3D scene."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from f3dkit.predict.predictor import Predictor


def load(run: str | Path | None = None, *, workspace: str | Path | None = None, device: str = "auto") -> "Predictor":
    """A predictor for a run's folder, or for its name in `workspace` (default: $F3D_WORKSPACE, else ./workspace)."""
    from f3dkit.predict.predictor import Predictor  # late, so that importing f3dkit doesn't load torch
    from f3dkit.runs import find_run

    return Predictor(find_run(run, workspace), device)
