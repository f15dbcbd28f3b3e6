"""Photos to 3D scenes."""

from pathlib import Path

import click

from data_tools.errors import InputError
from f3dkit.cli.scene_options import SceneOptions, print_scene, scene_options
from f3dkit.export.formats import export_prediction


@click.command()
@click.argument(
    "inputs", nargs=-1, required=True, metavar="PHOTO_OR_FOLDER...", type=click.Path(readable=False, path_type=Path)
)
@click.option(
    "--boxes",
    "boxes_path",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="JSON of 2D boxes by file name, to use instead of detections.",
)
@click.option(
    "--panorama/--no-panorama", default=None, help="Whether the photos are 360° panoramas.  [default: as each looks]"
)
@scene_options
def predict(inputs: tuple[Path, ...], boxes_path: Path | None, panorama: bool | None, asked: SceneOptions) -> None:
    """Turn each photo or panorama into a 3D scene. One that fails is named, and the rest go on."""
    from data_tools.photos import read_photo
    from f3dkit.export import index, summary
    from f3dkit.predict import files
    from f3dkit.predict.boxes_file import BoxesFile
    from f3dkit.predict.depth_files import DepthFiles

    if asked.depth_scale and not asked.depth:
        raise click.UsageError("--depth-scale needs --depth.")
    photos, out = files.find_photos(inputs), asked.out
    depths = DepthFiles(asked.depth, photos) if asked.depth else None
    photos = depths.photos if depths else photos
    if asked.length and len(photos) > 1:
        raise click.UsageError("--length names pixels of one photo, so give only that one.")
    keys = files.PhotoKeys(photos)
    boxes = BoxesFile(boxes_path) if boxes_path else None
    if boxes and len({photo.name for photo in photos}) < len(photos):
        raise InputError(f"{boxes_path} is keyed by file name, and two photos share one. Predict their folders apart.")
    predictor, note = asked.load()

    failures = []
    for path in photos:
        try:
            photo = read_photo(path)
            scene = predictor.predict(
                photo,
                asked.intrinsics,
                boxes.boxes_for(path) if boxes else None,
                depth=depths.of(path) if depths else None,
                depth_scale=asked.depth_scale,
                panorama=panorama,
                **asked.keywords,
            )
        except InputError as error:
            message = str(error) if str(error).startswith(str(path)) else f"{path}: {error}"
            failures.append(path.name + message.removeprefix(str(path)))
            click.echo(f"Error: {summary.printable(message)}", err=True)
            continue
        key = keys.take(path, photo.pixels)
        written = export_prediction(
            scene, path, photo.pixels, out, asked.formats, note, key, keys.stems, units=asked.units
        )
        print_scene(path, scene, written)
    if ("html" in asked.formats and (len(photos) > 1 or inputs[0].is_dir())) or index.has_index(out):
        click.echo(f"Wrote {summary.printable(index.write_index(out, failures))}")
    if failures:
        raise SystemExit(1)
