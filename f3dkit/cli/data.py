"""Commands that make and prepare data."""

from pathlib import Path
from typing import get_args

import click

from data_tools.settings import Renderer, Settings, VoxelFit
from f3dkit.cli import options

_AXES = click.Choice(["+x", "-x", "+y", "-y", "+z", "-z", "x", "y", "z"], case_sensitive=False)
_STEPS = ("voxelize", "render", "proposals", "baselines")


@click.command()
@click.option(
    "--rooms", type=click.IntRange(1, 1_000_000), help="Houses of one room each.  [default: as before, or the preset's]"
)
@click.option(
    "--catalog",
    "catalogs",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="An .sh3f library, or a folder of libraries or of class folders with meshes. May be repeated.",
)
@click.option("--no-catalogs", is_flag=True, help="Drop the catalogues that the workspace holds.")
@click.option("--seed", type=click.IntRange(min=0), help="[default: as before, or 0]")
@options.data_settings
@click.option("--units", type=click.Choice(["m", "cm", "mm", "in", "ft"]), help="Of mesh folders.  [default: m]")
@click.option("--up", type=_AXES, metavar="AXIS", help="Of mesh folders, such as +z.  [default: +y]")
@click.option("--front", type=_AXES, metavar="AXIS", help="Of mesh folders, such as -y.  [default: +z]")
@options.workers
@options.workspace
def generate(
    rooms: int | None,
    catalogs: tuple[Path, ...],
    no_catalogs: bool,
    seed: int | None,
    changes: dict[str, object],
    workers: int | None,
    root: Path,
    **conventions: str | None,
) -> None:
    """Furnish rooms from built-in furniture and your catalogues.

    The workspace then holds exactly these generated rooms. The same command with more --rooms keeps the earlier ones.
    It remembers its options and its catalogues' models; --catalog names the whole set of catalogues anew.
    """
    if catalogs and no_catalogs:
        raise click.UsageError("Give --catalog or --no-catalogs, not both.")
    from data_tools.sources.items import Problem
    from data_tools.steps import generate as step
    from data_tools.steps.counts import WorkspaceCounts
    from data_tools.steps.remembered import usual_room_count
    from data_tools.steps.render import room_bytes
    from data_tools.store.disk import size_text
    from data_tools.store.workspace import Workspace

    workspace = Workspace(root, workers)
    settings = step.chosen_settings(workspace, changes)
    stated = {name: value for name, value in conventions.items() if value}
    rooms = rooms or usual_room_count(workspace, settings)

    def warn(kind: str, subject: object, error: Exception) -> None:
        click.echo(f"Warning: {Problem.of(kind, subject, error)}", err=True)

    step.generate(workspace, settings, rooms, seed, catalogs if catalogs or no_catalogs else None, stated, warn)
    models, houses = workspace.summary("models"), workspace.summary("houses")
    click.echo(f"{models['count']} models: {models['from_catalogues']} from catalogues, {models['held_out']} held out")
    click.echo(f"{houses['count']} houses: {listing(houses['splits'])}")
    click.echo(f"Furniture placed: {listing(WorkspaceCounts.of(workspace).objects)}")
    click.echo(f"Preset: {settings.preset}, with {settings.data.image_width}x{settings.data.image_height} views")
    click.echo(f"Rendering them will take about {size_text(houses['count'] * room_bytes(settings))} of disk.")
    if not houses["splits"]["test"] and settings.test_share:
        click.echo("No house fell in the test split, so `f3d evaluate --split test` needs more --rooms.", err=True)
    for warning in models["warnings"] if catalogs else ():
        click.echo(f"Warning: {warning}", err=True)
    if catalogs and (skipped := models["skipped"]):
        click.echo("\n".join(f"Skipped: {reason}" for reason in skipped), err=True)
        raise click.ClickException(f"{len(skipped)} catalogue model(s) were skipped. The rooms use the rest.")


@click.command()
@click.argument("step", required=False, type=click.Choice(_STEPS))
@click.option(
    "--fit",
    type=click.Choice(get_args(VoxelFit)),
    help="tight (at first): each axis fills the grid. cube: the longest side does, as in the papers.",
)
@click.option(
    "--renderer",
    type=click.Choice(get_args(Renderer)),
    help="rays (at first): Embree, on the CPU. gl: pyrender through EGL, for machines with a GPU.",
)
@options.cameras
@options.classes
@click.option("--binvox", type=click.Path(file_okay=False, path_type=Path), help="Also write each grid to this folder.")
@options.workers
@options.workspace
def preprocess(
    step: str | None, fit: str | None, binvox: Path | None, workers: int | None, root: Path, **changes: object
) -> None:
    """Run one preprocessing step, or all of them. The workspace remembers the settings."""
    from data_tools.steps.counts import WorkspaceCounts
    from data_tools.store.workspace import Workspace

    workspace = Workspace(root, workers)
    workspace.require_data()
    if changes["renderer"] == "gl":
        from data_tools.render.gl import open_context

        open_context()  # a renderer that can't run isn't remembered
    with workspace.locked():
        workspace.remember(voxel_fit=fit, **changes)
        if step in ("voxelize", None):
            from data_tools.steps.voxelize import ensure_voxels

            grids = ensure_voxels(workspace)
            click.echo(
                f"{grids['count']} voxel grids, {grids['distinct']} distinct ({workspace.settings.voxel_fit} fit)"
            )
        if binvox:
            from data_tools.steps.voxelize import export_binvox

            click.echo(f"Wrote {export_binvox(workspace, binvox)} binvox files to {binvox}")
        if step in ("render", None):
            from data_tools.steps.render import ensure_views

            ensure_views(workspace)
            counts = WorkspaceCounts.of(workspace)
            click.echo(f"Views: {listing(counts.views)}\nVisible objects: {listing(counts.visible)}")
        if step in ("proposals", None):
            from data_tools.steps.proposals import ensure_proposals

            found = ensure_proposals(workspace)
            click.echo(
                f"Proposals: {found['boxes_per_view']:.0f} a view; "
                f"recall {found['recall']:.1%} of {found['objects']} objects at IoU 0.7"
            )
        if step is None and not counts.visible["train"]:
            click.echo("No baselines: the training split shows no furniture.")
        elif step in ("baselines", None):
            from data_tools.steps.statistics import ensure_baselines

            click.echo("Mean shapes and median scales (x, y, z in metres), from the training split:")
            for category, scale in ensure_baselines(workspace)["median_scale_m"].items():
                click.echo(f"  {category:<12}{'  '.join(f'{side:.2f}' for side in scale)}")


@click.command("cluster-rotations")
@click.option(
    "--bins", type=click.IntRange(1, 1000), help=f"Remembered by the workspace.  [default: {Settings().rotation_bins}]"
)
@options.workers
@options.workspace
def cluster_rotations(bins: int | None, workers: int | None, root: Path) -> None:
    """Find k-medoids rotation bins in the training split."""
    from data_tools.steps.statistics import ensure_rotation_bins
    from data_tools.store.workspace import Workspace

    workspace = Workspace(root, workers)
    found = ensure_rotation_bins(workspace, bins)
    click.echo(
        f"{workspace.settings.rotation_bins} bins from {found['rotations']} training rotations. Error from binning "
        f"alone: median {found['error_median_deg']:.1f} deg, mean {found['error_mean_deg']:.1f} deg, "
        f"{found['within_30_deg']:.1%} under 30 deg"
    )


def listing(counts: dict[str, int]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.items())
