"""Commands that measure and compare."""

from pathlib import Path

import click

from data_tools.settings import SPLITS, Split
from f3dkit.cli import options

_split = click.option("--split", type=click.Choice(SPLITS), default="test")
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command()
@_split
@click.option("--run", "names", multiple=True, metavar="NAME_OR_PATH", help="May be repeated.  [default: every run]")
@click.option("--predictions", "folders", multiple=True, type=_FOLDER, help="Another method's scenes. May be repeated.")
@click.option(
    "--write-inputs",
    "inputs_folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="Only write the split's images, cameras and true boxes here, for another method.",
)
@click.option("--reference", metavar="ROW", help="For the paired differences.  [default: factored3d, else the first]")
@click.option(
    "--merge", "merges", multiple=True, metavar="CLASS=CLASS", help="For detection, count the first as the second."
)
@options.shapes
@options.json_file
@options.device
@options.workers
@options.workspace
def evaluate(
    split: Split,
    names: tuple[str, ...],
    folders: tuple[Path, ...],
    inputs_folder: Path | None,
    reference: str | None,
    merges: tuple[str, ...],
    shapes: str,
    json_path: Path | None,
    device: str,
    workers: int | None,
    root: Path,
) -> None:
    """Save predictions, then print the object, detection, scene and layout tables, with their intervals."""
    from data_tools.store.workspace import Workspace
    from f3dkit.evaluation import inputs, report, tables
    from f3dkit.runs import find_run, list_runs

    workspace = Workspace(root, workers)
    workspace.require_data()
    if inputs_folder:
        inputs.write_inputs(report.prepared_dataset(workspace, split).samples(split), inputs_folder)
        click.echo(f"Wrote images, cameras.json and boxes.json in {inputs_folder}")
        return
    merged = dict(text.replace(" = ", "=").strip().partition("=")[::2] for text in merges)
    if unknown := {*merged, *merged.values()} - set(workspace.settings.classes):
        raise click.BadParameter(f"{min(unknown)!r} is not one of the classes. Try desk=table.", param_hint="--merge")
    runs = [find_run(name, root) for name in dict.fromkeys(names)]
    if not runs and not folders and not (runs := [run for run in list_runs(root) if run.can_predict]):
        from f3dkit.training import pipeline

        click.echo("No run has an object network yet, so the default recipe is trained first.", err=True)
        runs = [pipeline.train(workspace, device=device)]
    evaluation = report.evaluate(workspace, runs, split, device, merged, folders, shapes)
    result = evaluation.report(reference)
    options.print_result(tables.as_text(result), tables.as_json(result), json_path)
    written = tables.write_report(evaluation, result, root / "results" / split)
    click.echo(f"\nWrote {', '.join(map(str, written))}", err=True)


@click.command()
@click.argument("names", nargs=-1, required=True, metavar="RUN RUN...")
@click.option("--photos", type=click.Path(exists=True, path_type=Path), help="A folder to use instead of the split.")
@_split
@click.option("--count", type=click.IntRange(min=1), help="Of views or photos.  [default: 12 views, or every photo]")
@click.option("--true-boxes", is_flag=True, help="Reconstruct the true 2D boxes, not each run's own detections.")
@options.device
@options.workers
@options.workspace
def compare(
    names: tuple[str, ...],
    photos: Path | None,
    split: Split,
    count: int | None,
    true_boxes: bool,
    device: str,
    workers: int | None,
    root: Path,
) -> None:
    """Draw the input, the truth and each run side by side, in camera and top views."""
    if photos and true_boxes:
        raise click.UsageError("--photos have no true boxes.")
    from data_tools.store.workspace import Workspace
    from f3dkit.evaluation.comparison import Comparer
    from f3dkit.evaluation.report import prepared_dataset
    from f3dkit.runs import find_run

    runs = {name: find_run(name, root) for name in names}
    for run in runs.values():
        for caveat in run.caveats():
            click.echo(caveat, err=True)
    comparer = Comparer(runs, device, root / "results" / "compare")
    if photos:
        comparer.add_photos(photos, count)
    else:
        comparer.add_views(prepared_dataset(Workspace(root, workers), split), split, count or 12, true_boxes)
    for path in comparer.finish():
        click.echo(path)
    for failure in comparer.failures:
        click.echo(f"Error: {failure}", err=True)
    if comparer.failures:
        raise SystemExit(1)
