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
    library: str | Path | None = None,
) -> Predictor:
    """A predictor for the shipped lift, or for a run's folder, or its name in `workspace`.

    The workspace is $F3D_WORKSPACE, else ./workspace, unless given. With `shapes="free"`, objects keep the network's
    free-form shapes. Without `settle`, they stay where the network puts them. A `library` is a folder of meshes or
    a .sh3f file, whose nearest model draws each object.
    """
    from data_tools.errors import InputError
    from f3dkit.predict.predictor import Predictor  # late, so that importing f3dkit doesn't load torch
    from f3dkit.runs import find_run

    for argument, value in (("run", run), ("workspace", workspace), ("library", library)):
        if not isinstance(value, str | os.PathLike | None):
            raise InputError(f"{argument} is a name or a path, not {type(value).__name__}.")
    if library == "":
        raise InputError("library is a path or None, not an empty string.")
    return Predictor(find_run(run, workspace), device, shapes, settle, None if library is None else Path(library))
