"""Options that several commands share."""

from pathlib import Path
from typing import get_args

import click

from data_tools.settings import CameraRule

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
json_file = click.option(
    "--json",
    "json_path",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    help="Also write the result here as JSON; with -, print only that.",
)


def print_result(text: str, json_text: str, json_path: Path | None) -> None:
    click.echo(json_text if json_path == Path("-") else text)
    if json_path and json_path != Path("-"):
        json_path.parent.mkdir(parents=True, exist_ok=True)
        json_path.write_text(json_text + "\n", encoding="utf-8")
