"""Several photos of one room to one scene."""

from pathlib import Path

import click

from f3dkit.cli.scene_options import SceneOptions, print_scene, scene_options
from f3dkit.export.formats import export_prediction, photo_digest

_STEM = "room"


@click.command()
@click.argument(
    "inputs",
    nargs=-1,
    required=True,
    metavar="PHOTO_OR_FOLDER... | transforms.json",
    type=click.Path(readable=False, path_type=Path),
)
@scene_options
def scan(inputs: tuple[Path, ...], asked: SceneOptions) -> None:
    """Merge photos of one room into one scene: up to 30 by themselves, or 500 with poses in a transforms.json.

    A photo that can't be placed is named and left out. --camera-height and --length are of the first photo.
    """
    from f3dkit.export import index, summary
    from f3dkit.scan.inputs import Inputs
    from f3dkit.scan.scanning import LEFT_OUT

    photos = Inputs.of(inputs, asked.intrinsics, asked.depth, asked.depth_scale)
    predictor, note = asked.load()
    scene = predictor.scan(photos, **asked.keywords)
    pixels = scene.views[0].pixels
    assert pixels is not None
    key = photo_digest(None, pixels)  # another room's scan is kept, and this one's files are numbered
    written = export_prediction(scene, Path(_STEM), pixels, asked.out, asked.formats, note, key, (), units=asked.units)
    print_scene(f"{len(scene.views)} of {len(photos.sources)} photos", scene, written)
    if index.has_index(asked.out):
        click.echo(f"Wrote {summary.printable(index.write_index(asked.out, []))}")
    if failures := [warning.message for warning in scene.warnings if warning.code == LEFT_OUT]:
        click.echo(f"Error: {len(failures)} left out: {summary.printable(' '.join(failures))}", err=True)
        raise SystemExit(1)
