"""What a workspace holds, and whether it looks right."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from f3dkit.cli import options
from f3dkit.cli.data import listing

_SHOWN = 10  # findings of each check
_COMMANDS = {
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
    from data_tools.steps.counts import WorkspaceCounts
    from data_tools.store.workspace import HOUSES, MODELS, Workspace
    from f3dkit.runs import list_runs

    workspace = Workspace(root)
    settings, runs, counts = workspace.settings, list_runs(root), WorkspaceCounts.of(workspace)
    built = {name: workspace.summary(name) for name in workspace.manifest.products if workspace.is_current(name)}
    sources = [name for name in workspace.manifest.products if name in (*MODELS, *HOUSES, "photos")]
    to_do = [] if sources and set(sources) <= set(built) else ["f3d generate --rooms N, or f3d import"]
    to_do += [command for product, command in _COMMANDS.items() if product not in built]
    to_do += ["f3d evaluate --split test" if any(run.is_finished for run in runs) else "f3d train --stage 3"]
    state: dict[str, Any] = {
        "settings": settings.model_dump(),
        "models": counts.models,
        "houses": sum(counts.houses.values()),
        "photos": sum(counts.photos.values()),
        "views": counts.views,
        "objects": counts.objects,
        "products": built,
        "runs": {run.name: list(run.record.stages) for run in runs},
        "next": to_do[0],
    }
    lines = {
        "Workspace": f"{root} ({settings.preset} preset, {settings.cameras} cameras, {settings.voxel_fit} voxels)",
        "Models": state["models"],
        "Houses": state["houses"],
        "Photos": state["photos"],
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


@click.command()
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="[default: inspect, in the workspace]")
@click.option("--views", type=click.IntRange(1, 100), default=8, help="On each contact sheet.")
@options.json_file
@options.workers
@options.workspace
def inspect(out: Path | None, views: int, json_path: Path | None, workers: int | None, root: Path) -> None:
    """Check the data, and draw views with their ground truth. The exit status is 1 if anything is flagged."""
    from data_tools.inspection.findings import CHECKS
    from data_tools.steps import inspect as step
    from data_tools.store.workspace import Workspace

    findings, pictures = step.inspect(Workspace(root, workers), out or root / "inspect", views)
    lines = []
    for check, title in CHECKS.items():
        own = [finding for finding in findings if finding.check == check]
        lines += [f"{title.capitalize()}: {len(own) or 'none'}", *(f"  {f.subject}: {f.detail}" for f in own[:_SHOWN])]
        lines += [f"  and {len(own) - _SHOWN} more, which --json lists"] if len(own) > _SHOWN else []
    result = {"findings": list(map(asdict, findings)), "pictures": list(map(str, pictures))}
    options.print_result(
        "\n".join([*lines, *(f"Wrote {p}" for p in pictures)]), json.dumps(result, indent=1), json_path
    )
    if findings:
        raise SystemExit(1)
