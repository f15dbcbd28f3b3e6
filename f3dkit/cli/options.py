"""Options that several commands share."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, get_args

import click

from data_tools.settings import DATA_PRESETS, CameraRule
from data_tools.taxonomy import ALL_CLASSES, PAPER_CLASSES, words

workspace = click.option(
    "--workspace",
    "root",
    type=click.Path(file_okay=False, path_type=Path),
    default="workspace",
    envvar="F3D_WORKSPACE",
    show_envvar=True,
    help="The folder that holds data and runs.",
)
workers = click.option("--workers", type=click.IntRange(min=1), help="Processes to use.  [default: one per core]")
device = click.option("--device", default="auto", help="auto, cpu, mps, cuda or cuda:N.")
cameras = click.option(
    "--cameras",
    type=click.Choice(get_args(CameraRule)),
    help="varied (at first): as people hold cameras. thesis: its fixed height, tilt and lens.",
)
shapes = click.option(
    "--shapes",
    type=click.Choice(["fitted", "free"]),
    default="fitted",
    help="Clean models fitted to the photo, or the network's free-form shapes.",
)
units = click.option(
    "--units",
    type=click.Choice(["metric", "imperial"]),
    default="metric",
    help="Show lengths in metres, or in feet and inches. JSON is always in metres.",
)
json_file = click.option(
    "--json",
    "json_path",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    help="Also write the result here as JSON; with -, print only that.",
)


def _class_names(_context: click.Context, _parameter: click.Parameter, text: str | None) -> tuple[str, ...] | None:
    if text is None:
        return None
    names = [words(name) for name in text.split(",")]
    if not all(names):
        raise click.BadParameter("Give names between commas, such as bed,chair or +wardrobe.")
    adds = ("+",) if text.lstrip().startswith("+") else ()  # `Settings.changed` expands this, and "all"
    return (*adds, *sorted(set(names)))


classes = click.option(
    "--classes",
    metavar="NAMES",
    callback=_class_names,
    help=f"To predict. +wardrobe,lamp adds to the default ones; all is the {len(ALL_CLASSES)} built-in ones.  "
    f"[default: {','.join(PAPER_CLASSES)}; all for a new lift workspace]",
)


def data_settings(command: Callable[..., None]) -> Callable[..., None]:
    """The settings that a workspace remembers, passed on as `changes`."""

    @click.option("--preset", type=click.Choice(list(DATA_PRESETS)), help="Image size and schedules.  [default: small]")
    @classes
    @cameras
    @click.option("--val-share", type=click.FloatRange(0, 0.45), help="Of the houses.  [default: 0.15]")
    @click.option("--test-share", type=click.FloatRange(0, 0.45), help="Of the houses.  [default: 0.10]")
    @wraps(command)
    def with_changes(**arguments: Any) -> None:
        changes = {name: arguments.pop(name) for name in ("preset", "classes", "cameras", "val_share", "test_share")}
        command(changes=changes, **arguments)

    return with_changes


def print_result(text: str, json_text: str, json_path: Path | None) -> None:
    click.echo(json_text if json_path == Path("-") else text)
    if json_path and json_path != Path("-"):
        from data_tools.store.files import write_text

        if json_path.exists() and not json_path.is_file():  # a pipe or a device can't be replaced
            json_path.write_text(json_text + "\n", encoding="utf-8")
        else:
            write_text(json_path.resolve(), json_text + "\n")
