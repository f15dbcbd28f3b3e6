"""The options that `predict` and `scan` share, and how both report a scene."""

import textwrap
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import reduce, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from f3dkit.cli import options
from f3dkit.cli.export import parse_formats
from f3dkit.export.formats import DEFAULT_FORMATS, SUFFIXES

if TYPE_CHECKING:
    from f3dkit.predict.predictor import Predictor
    from f3dkit.scene import Scene

_OPTIONS = (
    click.option(
        "--out", type=click.Path(file_okay=False, path_type=Path), default="out", help="The folder to write to."
    ),
    click.option(
        "--formats", default=",".join(DEFAULT_FORMATS), callback=parse_formats, help=f"Any of {', '.join(SUFFIXES)}."
    ),
    options.units,
    click.option(
        "--run", metavar="NAME_OR_PATH", help="A run in the workspace, or a run's folder.  [default: the shipped lift]"
    ),
    click.option(
        "--intrinsics", nargs=4, type=float, metavar="FX FY CX CY", help="In pixels.  [default: EXIF, else estimated]"
    ),
    click.option(
        "--min-score", type=click.FloatRange(0, 1), help="For detections.  [default: 0.4 for lift, 0.7 for factored3d]"
    ),
    click.option("--force", is_flag=True, help="Reconstruct even what doesn't look like a room."),
    click.option("--camera-height", type=float, metavar="M", help="Above the floor. It sets the scale."),
    click.option(
        "--ceiling-height", type=float, metavar="M", help="Above the floor. It sets the scale, if it is in view."
    ),
    click.option(
        "--length",
        nargs=5,
        type=float,
        metavar="X1 Y1 X2 Y2 M",
        help="Two pixels, and the distance between what they show.",
    ),
    click.option(
        "--depth",
        type=click.Path(exists=True, path_type=Path),
        metavar="FILE_OR_FOLDER",
        help="Depth maps, matched to photos by stem: integer millimetres, or float metres.",
    ),
    click.option(
        "--depth-scale", type=click.FloatRange(0, min_open=True), metavar="M", help="Metres in one unit of depth."
    ),
    options.shapes,
    click.option(
        "--library",
        type=click.Path(exists=True, path_type=Path),
        metavar="FOLDER",
        help="Draw objects with the nearest of your own meshes: a folder of them, or a .sh3f file.",
    ),
    click.option("--settle/--no-settle", default=True, help="Rest things on their supports, and move them apart."),
    options.device,
    options.workspace,
)


@dataclass(frozen=True)
class SceneOptions:
    out: Path
    formats: set[str]
    units: str
    run: str | None
    intrinsics: tuple[float, ...] | None
    min_score: float | None
    force: bool
    camera_height: float | None
    ceiling_height: float | None
    length: tuple[float, ...] | None
    depth: Path | None
    depth_scale: float | None
    shapes: str
    library: Path | None
    settle: bool
    device: str
    root: Path

    def __post_init__(self) -> None:
        """What is wrong is refused once, and before any work."""
        from f3dkit.scene.scaling import Measurements

        Measurements(self.camera_height, self.ceiling_height, self.length)

    @property
    def keywords(self) -> dict[str, Any]:
        """Of both `Predictor.predict` and `Predictor.scan`."""
        known = {"camera_height_m": self.camera_height, "ceiling_height_m": self.ceiling_height, "length": self.length}
        return known | {"min_score": self.min_score, "force": self.force}

    def load(self) -> tuple[Predictor, str]:
        """And the run's caveats, which it prints."""
        import f3dkit

        predictor = f3dkit.load(
            self.run,
            workspace=self.root,
            device=self.device,
            shapes=self.shapes,
            settle=self.settle,
            library=self.library,
        )
        if note := " ".join(predictor.run.caveats()):
            click.echo(note, err=True)
        return predictor, note


def scene_options(command: Callable[..., None]) -> Callable[..., None]:
    """Passes them on as `asked`."""

    @wraps(command)
    def with_options(**arguments: Any) -> None:
        asked = SceneOptions(**{field.name: arguments.pop(field.name) for field in fields(SceneOptions)})
        command(asked=asked, **arguments)

    return reduce(lambda decorated, option: option(decorated), reversed(_OPTIONS), with_options)


def print_scene(title: object, scene: Scene, written: list[Path]) -> None:
    from f3dkit.export.summary import as_text, printable

    click.echo(f"{printable(title)}\n{textwrap.indent(as_text(scene), '  ')}")
    if (room := scene.room) and room.closed:
        click.echo(f"  The room has {len(room.outline)} walls and {room.area:.1f} m², and is {room.height:.2f} m high.")
    for warning in scene.warnings:
        click.echo(f"  Warning: {printable(warning.message)}")
    click.echo(f"  Wrote {printable(', '.join(map(str, written)))}")
