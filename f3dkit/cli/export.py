"""Saved scenes to other formats."""

from pathlib import Path

import click

from data_tools.errors import InputError
from f3dkit.cli import options
from f3dkit.export.formats import DEFAULT_FORMATS, SUFFIXES, check_formats, export_saved


def parse_formats(_context: click.Context, _parameter: click.Parameter, text: str) -> set[str]:
    """A missing library is reported here, before any work."""
    formats = {name.strip().lower() for name in text.split(",")}
    if unknown := formats - set(SUFFIXES):
        raise click.BadParameter(f"{min(unknown)!r} is not one of {', '.join(SUFFIXES)}.")
    check_formats(formats)
    return formats


@click.command()
@click.argument(
    "scenes", nargs=-1, required=True, metavar="SCENE.json...", type=click.Path(readable=False, path_type=Path)
)
@click.option(
    "--formats",
    default=",".join(name for name in DEFAULT_FORMATS if name != "json"),
    callback=parse_formats,
    help=f"Any of {', '.join(SUFFIXES)}.",
)
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), help="The folder to write to.  [default: the scene's]"
)
@click.option(
    "--photo",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The original, to take colours from.  [default: the reduced copy in the scene's NPZ]",
)
@options.units
def export(scenes: tuple[Path, ...], formats: set[str], out: Path | None, photo: Path | None, units: str) -> None:
    """Write saved or edited scenes in other formats. It needs no network, and never replaces a file that you edited."""
    from f3dkit.export import index
    from f3dkit.export.summary import printable

    if photo and len(scenes) > 1:
        raise click.UsageError("--photo is that of one scene, so give only that one.")
    has_failed = False
    for path in scenes:
        try:
            written = export_saved(path, out or path.parent, formats, photo, units=units)
            click.echo(f"Wrote {printable(', '.join(map(str, written)))}")
        except InputError as error:
            click.echo(f"Error: {printable(error)}", err=True)
            has_failed = True
    for folder in dict.fromkeys(out or path.parent for path in scenes) if "html" in formats else ():
        if index.has_index(folder):
            click.echo(f"Wrote {printable(index.write_index(folder, []))}")
    if has_failed:
        raise SystemExit(1)
