"""One photo of a room to a 3D scene."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from f3dkit.predict.predictor import Predictor


def load(
    run: str | Path | None = None,
    *,
    workspace: str | Path | None = None,
    device: str = "auto",
    shapes: str = "fitted",
    settle: bool = True,
) -> Predictor:
    """A predictor for the shipped lift, or for a run's folder, or its name in `workspace`.

    The workspace is $F3D_WORKSPACE, else ./workspace, unless given. With `shapes="free"`, objects keep the network's
    free-form shapes. Without `settle`, they stay where the network puts them.
    """
    from data_tools.errors import InputError
    from f3dkit.predict.predictor import Predictor  # late, so that importing f3dkit doesn't load torch
    from f3dkit.runs import find_run

    for argument, value in (("run", run), ("workspace", workspace)):
        if not isinstance(value, str | os.PathLike | None):
            raise InputError(f"{argument} is a name or a path, not {type(value).__name__}.")
    return Predictor(find_run(run, workspace), device, shapes, settle)
