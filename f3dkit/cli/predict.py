"""Photos to 3D scenes."""

import textwrap
from pathlib import Path

import click

from data_tools.errors import InputError
from f3dkit.cli import options
from f3dkit.export.formats import DEFAULT_FORMATS, SUFFIXES, export_prediction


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
@click.option("--force", is_flag=True, help="Reconstruct even a photo that doesn't look like a room.")
@click.option("--camera-height", type=float, metavar="M", help="Above the floor. It sets the scale.")
@click.option("--ceiling-height", type=float, metavar="M", help="Above the floor. It sets the scale, if it is in view.")
@click.option(
    "--length",
    nargs=5,
    type=float,
    metavar="X1 Y1 X2 Y2 M",
    help="Two pixels, and the distance between what they show.",
)
@click.option(
    "--depth",
    type=click.Path(exists=True, path_type=Path),
    metavar="FILE_OR_FOLDER",
    help="Depth maps, matched to photos by stem: integer millimetres, or float metres.",
)
@click.option(
    "--depth-scale", type=click.FloatRange(0, min_open=True), metavar="M", help="Metres in one unit of depth."
)
@options.shapes
@click.option(
    "--library",
    type=click.Path(exists=True, path_type=Path),
    metavar="FOLDER",
    help="Draw objects with the nearest of your own meshes: a folder of them, or a .sh3f file.",
)
@click.option("--settle/--no-settle", default=True, help="Rest things on their supports, and move them apart.")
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
    force: bool,
    camera_height: float | None,
    ceiling_height: float | None,
    length: tuple[float, ...] | None,
    depth: Path | None,
    depth_scale: float | None,
    shapes: str,
    library: Path | None,
    settle: bool,
    device: str,
    root: Path,
) -> None:
    """Turn photos into 3D scenes. A photo that fails is named, and the rest go on."""
    import f3dkit
    from data_tools.photos import read_photo
    from f3dkit.export import index, summary
    from f3dkit.predict import files
    from f3dkit.predict.boxes_file import BoxesFile
    from f3dkit.predict.depth_files import DepthFiles
    from f3dkit.scene.scaling import Measurements

    Measurements(camera_height, ceiling_height, length)  # a bad one is refused once, and not for each photo
    if depth_scale and not depth:
        raise click.UsageError("--depth-scale needs --depth.")
    photos = files.find_photos(inputs)
    depths = DepthFiles(depth, photos) if depth else None
    photos = depths.photos if depths else photos
    if length and len(photos) > 1:
        raise click.UsageError("--length names pixels of one photo, so give only that one.")
    keys = files.PhotoKeys(photos)
    boxes = BoxesFile(boxes_path) if boxes_path else None
    if boxes and len({photo.name for photo in photos}) < len(photos):
        raise InputError(f"{boxes_path} is keyed by file name, and two photos share one. Predict their folders apart.")
    predictor = f3dkit.load(run, workspace=root, device=device, shapes=shapes, settle=settle, library=library)
    note = " ".join(predictor.run.caveats())
    if note:
        click.echo(note, err=True)

    failures = []
    for path in photos:
        try:
            photo = read_photo(path)
            given = boxes.boxes_for(path) if boxes else None
            scene = predictor.predict(
                photo,
                intrinsics,
                given,
                min_score,
                force=force,
                camera_height_m=camera_height,
                ceiling_height_m=ceiling_height,
                length=length,
                depth=depths.of(path) if depths else None,
                depth_scale=depth_scale,
            )
        except InputError as error:
            message = str(error) if str(error).startswith(str(path)) else f"{path}: {error}"
            failures.append(path.name + message.removeprefix(str(path)))
            click.echo(f"Error: {summary.printable(message)}", err=True)
            continue
        key = keys.take(path, photo.pixels)
        written = export_prediction(scene, path, photo.pixels, out, formats, note, key, keys.stems)
        click.echo(f"{summary.printable(path)}\n{textwrap.indent(summary.as_text(scene), '  ')}")
        for warning in scene.warnings:
            click.echo(f"  Warning: {summary.printable(warning.message)}")
        click.echo(f"  Wrote {summary.printable(', '.join(map(str, written)))}")
    if ("html" in formats and (len(photos) > 1 or inputs[0].is_dir())) or index.has_index(out):
        click.echo(f"Wrote {summary.printable(index.write_index(out, failures))}")
    if failures:
        raise SystemExit(1)
