"""Commands that bring in existing datasets."""

from collections import Counter
from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from data_tools.settings import SPLITS, Settings
from f3dkit.cli import options
from f3dkit.cli.data import listing

if TYPE_CHECKING:
    from data_tools.sources.items import Listing, Problem

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_EITHER = click.Path(exists=True, path_type=Path)
_SHOWN = 20  # problems of each kind

_splits = click.option(
    "--splits",
    "splits_file",
    type=_EITHER,
    help='Lines of "ID,SPLIT", JSON, or a folder of train.txt, val.txt and test.txt.  [default: a hash of each id]',
)


@click.group("import")
def import_() -> None:
    """Bring in an existing dataset. What the workspace already holds is kept, and never added twice."""


def _importer(name: str, **first_settings: str) -> Callable[[Callable[..., Listing]], click.Command]:
    """A command from a function that lists a dataset. `first_settings` are for a workspace that has no data yet."""

    def decorate(list_dataset: Callable[..., Listing]) -> click.Command:
        @options.data_settings
        @options.workers
        @options.workspace
        @wraps(list_dataset)
        def command(changes: dict[str, object], workers: int | None, root: Path, **arguments: Any) -> None:
            from data_tools.steps.counts import WorkspaceCounts
            from data_tools.steps.imports import import_dataset
            from data_tools.store.workspace import Workspace

            workspace = Workspace(root, workers)
            settings = workspace.settings.changed(**({} if workspace.has_data else first_settings)).changed(**changes)
            outcome = import_dataset(workspace, settings, list_dataset(settings, **arguments))
            for kind, count in outcome.read.items():
                if count or outcome.unchanged[kind]:
                    click.echo(f"{kind.capitalize()}s: {count} imported, {outcome.unchanged[kind]} already there")
            counts = WorkspaceCounts.of(workspace)
            held = [f"{counts.models} models"]
            held += [
                f"{sum(n.values())} {kind} ({listing(n)})"
                for kind, n in (("houses", counts.houses), ("photos", counts.photos))
            ]
            click.echo(f"The workspace holds {', '.join(held)}\nFurniture: {listing(counts.objects)}")
            _report(outcome.problems, root)

        return import_.command(name)(command)

    return decorate


def _report(problems: list[Problem], root: Path) -> None:
    from data_tools.store.ledger import ledger_of

    ledger = ledger_of(root)
    ledger.remove(name for name in ledger.names() if name.startswith("skipped"))
    if not problems:
        return
    log_path = ledger.write("skipped.txt", "".join(f"{problem}\n" for problem in problems).encode(errors="replace"))
    for is_doubt, lead, heading in ((False, "Skipped", "Skipped"), (True, "Warning:", "Stored with a warning")):
        counts = Counter[str]()
        for problem in sorted((p for p in problems if p.is_doubt == is_doubt), key=lambda p: not p.failed):
            counts[problem.kind] += 1
            if counts[problem.kind] <= _SHOWN:
                click.echo(f"{lead} {problem}", err=True)
        if counts:
            click.echo(f"{heading}: {', '.join(f'{n} {kind}(s)' for kind, n in counts.items())}, listed in {log_path}")
    if failed := sum(problem.failed for problem in problems):
        raise click.ClickException(f"{failed} input(s) could not be read. The rest were imported.")


@_importer("suncg", voxel_fit="cube", cameras="thesis")
@click.argument("path", metavar="ROOT", type=_FOLDER)
@click.option("--categories", type=_FILE, help="ModelCategoryMapping.csv.  [default: found in or beside ROOT]")
@click.option("--pbrs", type=_FOLDER, help="Holds PBRS's camera and image folders.  [default: ROOT]")
@_splits
def suncg(
    settings: Settings, path: Path, categories: Path | None, pbrs: Path | None, splits_file: Path | None
) -> Listing:
    """SUNCG houses and models, with PBRS's cameras and images where present."""
    from data_tools.sources.splits import Splits
    from data_tools.sources.suncg import list_suncg

    return list_suncg(path, Splits(settings, splits_file), categories, pbrs)


@_importer("3d-front")
@click.argument("path", type=_EITHER)
@click.option("--future", type=_FOLDER, multiple=True, help="3D-FUTURE-model.  [default: found in or beside PATH]")
@click.option("--textures", type=_FOLDER, help="3D-FRONT-texture.  [default: found in or beside PATH]")
@_splits
def front3d(
    settings: Settings, path: Path, future: tuple[Path, ...], textures: Path | None, splits_file: Path | None
) -> Listing:
    """3D-FRONT houses with 3D-FUTURE models."""
    from data_tools.sources.front3d import list_3d_front
    from data_tools.sources.splits import Splits

    return list_3d_front(path, Splits(settings, splits_file), future, textures)


@_importer("sweethome")
@click.argument("path", type=_EITHER)
@_splits
def sweethome(settings: Settings, path: Path, splits_file: Path | None) -> Listing:
    """A Sweet Home 3D home (.sh3d), or a folder of them."""
    from data_tools.sources.splits import Splits
    from data_tools.sources.sweethome import list_sweethome

    return list_sweethome(path, Splits(settings, splits_file))


@_importer("omni3d")
@click.argument("path", type=_EITHER)
@click.option(
    "--split",
    type=click.Choice([*SPLITS, "by-group"]),
    help="by-group hashes each image's group.  [default: as the file's name or info says, else by-group]",
)
@click.option(
    "--fronts",
    type=click.Choice(["+x", "-x", "+z", "-z", "unknown"]),
    default="+x",
    help="The axis of each box that its object faces along. unknown: any quarter turn is as good.",
)
@click.option("--images", type=_FOLDER, help="What file_path is relative to.  [default: the file's folder]")
def omni3d(settings: Settings, path: Path, split: Any, fronts: Any, images: Path | None) -> Listing:
    """Photos with 3D boxes, such as your own: a JSON file in Omni3D's format, or a folder of them."""
    from data_tools.sources.omni3d import list_omni3d

    return list_omni3d(path, settings, split, fronts, images)


@_importer("nyuv2")
@click.argument("path", type=_EITHER)
@click.option("--splits", "splits_file", type=_FILE, help="splits.mat.  [default: beside the labelled file]")
@click.option("--annotations", type=_FOLDER, help="Guo and Hoiem's mat folder.  [default: found in PATH]")
def nyuv2(settings: Settings, path: Path, splits_file: Path | None, annotations: Path | None) -> Listing:
    """NYU Depth V2's labelled .mat file, with Guo and Hoiem's 3D annotations."""
    from data_tools.sources.nyuv2 import list_nyuv2

    return list_nyuv2(path, settings, splits_file, annotations)


@_importer("rgbd")
@click.argument("folder", type=_FOLDER)
@click.option("--intrinsics", type=float, nargs=4, required=True, metavar="FX FY CX CY", help="In the photos' pixels.")
@click.option("--labels", metavar="nyu40|FILE.toml", help="What the class maps' values mean.")
@click.option(
    "--depth-scale",
    type=click.FloatRange(0, 1000, min_open=True),
    help="Metres in one unit of depth.  [default: 0.001 for integers, 1 for floats]",
)
@click.option("--split", type=click.Choice(SPLITS), help="For all the photos.  [default: a hash of each room's name]")
def rgbd(
    settings: Settings, folder: Path, intrinsics: Any, labels: str | None, depth_scale: float | None, split: Any
) -> Listing:
    """Photos with depth and class maps: a FOLDER with images/, depth/ and labels/, matched by name."""
    from data_tools.sources.rgbd import list_rgbd
    from f3dkit.predict.intrinsics import given_camera

    return list_rgbd(folder, settings, partial(given_camera, intrinsics), labels, depth_scale, split)
