"""Photos to 3D scenes."""

import textwrap
from pathlib import Path

import click

from data_tools.errors import InputError
from f3dkit.cli import options
from f3dkit.export.formats import DEFAULT_FORMATS, SUFFIXES, check_nothing_is_lost, export


def _formats(_context: click.Context, _parameter: click.Parameter, text: str) -> set[str]:
    formats = {name.strip().lower() for name in text.split(",")}
    if unknown := formats - set(SUFFIXES):
        raise click.BadParameter(f"{min(unknown)!r} is not one of {', '.join(SUFFIXES)}.")
    return formats


@click.command()
@click.argument(
    "inputs", nargs=-1, required=True, metavar="PHOTO_OR_FOLDER...", type=click.Path(readable=False, path_type=Path)
)
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), default="out", help="The folder to write to.")
@click.option(
    "--run", metavar="NAME_OR_PATH", help="A run in the workspace, or a run's folder.  [default: the shipped lift]"
)
@click.option(
    "--intrinsics", nargs=4, type=float, metavar="FX FY CX CY", help="In pixels.  [default: EXIF, else estimated]"
)
@click.option(
    "--boxes",
    "boxes_path",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="JSON of 2D boxes by file name, to use instead of detections.",
)
@click.option(
    "--min-score", type=click.FloatRange(0, 1), help="For detections.  [default: 0.4 for lift, 0.7 for factored3d]"
)
@click.option("--formats", default=",".join(DEFAULT_FORMATS), callback=_formats, help=f"Any of {', '.join(SUFFIXES)}.")
@options.device
@options.workspace
def predict(
    inputs: tuple[Path, ...],
    out: Path,
    run: str | None,
    intrinsics: tuple[float, ...] | None,
    boxes_path: Path | None,
    min_score: float | None,
    formats: set[str],
    device: str,
    root: Path,
) -> None:
    """Turn photos into 3D scenes. A photo that fails is named, and the rest go on."""
    import f3dkit
    from data_tools.photos import read_photo
    from f3dkit.export import summary
    from f3dkit.predict import files
    from f3dkit.predict.boxes_file import BoxesFile

    photos = files.find_photos(inputs)
    *stems, index_stem = files.output_stems([*photos, Path("index")])
    has_index = "html" in formats and (len(photos) > 1 or inputs[0].is_dir())
    check_nothing_is_lost(out, stems, formats)
    check_nothing_is_lost(out, [index_stem] * has_index, ["html"])
    boxes = BoxesFile(boxes_path) if boxes_path else None
    if boxes and len({photo.name for photo in photos}) < len(photos):
        raise InputError(f"{boxes_path} is keyed by file name, and two photos share one. Predict their folders apart.")
    predictor = f3dkit.load(run, workspace=root, device=device)
    note = " ".join(predictor.run.caveats())
    if note:
        click.echo(note, err=True)

    if has_index:
        from f3dkit.export import pages

    cards, failures = [], []
    for path, stem in zip(photos, stems, strict=True):
        try:
            photo = read_photo(path)
            given = boxes.boxes_for(path) if boxes else None
            scene = predictor.predict(photo, intrinsics, given, min_score)
        except InputError as error:
            message = str(error) if str(error).startswith(str(path)) else f"{path}: {error}"
            failures.append(path.name + message.removeprefix(str(path)))
            click.echo(f"Error: {summary.printable(message)}", err=True)
            continue
        written = export(scene, photo, out, stem, formats, note)
        cards += [pages.index_card(path.name, f"{stem}.html", scene, photo.pixels)] if has_index else []
        click.echo(f"{summary.printable(path)}\n{textwrap.indent(summary.as_text(scene), '  ')}")
        click.echo(f"  Wrote {summary.printable(', '.join(map(str, written)))}")
    if has_index:
        pages.write_index(cards, failures, out / f"{index_stem}.html")
        click.echo(f"Wrote {out / index_stem}.html")
    if failures:
        raise SystemExit(1)
