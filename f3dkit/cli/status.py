"""What a workspace holds."""

import json
from pathlib import Path
from typing import Any

import click

from data_tools.settings import SPLITS
from f3dkit.cli import options
from f3dkit.cli.data import listing

_COMMANDS = {
    "houses": "f3d generate --rooms N",
    "voxels": "f3d preprocess voxelize",
    "views": "f3d preprocess render",
    "proposals": "f3d preprocess proposals",
    "rotation-bins": "f3d cluster-rotations",
}


@click.command()
@options.json_file
@options.workspace
def status(json_path: Path | None, root: Path) -> None:
    """Show what the workspace holds, and what comes next."""
    from data_tools.store.workspace import Workspace
    from f3dkit.runs import list_runs

    workspace = Workspace(root)
    settings, runs = workspace.settings, list_runs(root)
    built = {
        name: product.summary for name, product in workspace.manifest.products.items() if workspace.is_current(name)
    }
    last = "f3d evaluate --split test" if any(run.last_stage == "3" for run in runs) else "f3d train --stage 3"
    state: dict[str, Any] = {
        "settings": settings.model_dump(),
        "models": built.get("models", {}).get("count", 0),
        "houses": built.get("houses", {}).get("count", 0),
        "views": built.get("views", {}).get("views", dict.fromkeys(SPLITS, 0)),
        "objects": built.get("houses", {}).get("objects", dict.fromkeys(settings.classes, 0)),
        "products": built,
        "runs": {run.name: list(run.record.stages) for run in runs},
        "next": next((command for product, command in _COMMANDS.items() if product not in built), last),
    }
    lines = {
        "Workspace": f"{root} ({settings.preset} preset, {settings.cameras} cameras, {settings.voxel_fit} voxels)",
        "Models": state["models"],
        "Houses": state["houses"],
        "Furniture": listing(state["objects"]),
        "Views": listing(state["views"]),
        "Up to date": ", ".join(built) or "nothing",
        "Runs": "; ".join(f"{name} ({', '.join(stages) or 'begun'})" for name, stages in state["runs"].items())
        or "none",
        "Next": state["next"],
    }
    options.print_result(
        "\n".join(f"{name:<12}{value}" for name, value in lines.items()), json.dumps(state, indent=1), json_path
    )
