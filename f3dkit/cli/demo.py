"""The whole pipeline at toy size."""

from pathlib import Path

import click

from data_tools.errors import InputError
from f3dkit.cli import options

_PICTURES = 4


@click.command()
@options.device
@options.workers
@options.workspace
def demo(device: str, workers: int | None, root: Path) -> None:
    """Generate a few rooms, train a toy run, and show its tables and pictures, in a few minutes."""
    import f3dkit
    from data_tools.dataset import Dataset, spread
    from data_tools.settings import Settings
    from data_tools.steps.generate import generate
    from data_tools.store.workspace import Workspace
    from f3dkit.evaluation import report, tables
    from f3dkit.export.formats import export
    from f3dkit.training.pipeline import train

    workspace, settings = Workspace(root, workers), Settings(preset="demo")
    with workspace.locked():
        if not workspace.has_data:
            generate(workspace, settings, settings.data.rooms)
        elif workspace.settings.preset != "demo":
            raise InputError(
                f"{root} holds {workspace.settings.preset} data. Give the demo a folder with --workspace DIR."
            )
        run = train(workspace, last_stage="3", name="demo", device=device)
        evaluation = report.evaluate(workspace, [run], "test", device)
    result = evaluation.report()
    click.echo(tables.as_text(result, ("objects", "seen", "unseen", "scene", "layout")))

    folder, note = root / "results" / "demo", " ".join(run.caveats())
    tables.write_report(evaluation, result, folder)
    predictor, samples = f3dkit.load(run.folder, device=device), Dataset(workspace).samples("test")
    click.echo(
        "\nTest views, reconstructed from their true 2D boxes (each with .json, .npz, .glb and .html beside it):"
    )
    for sample in spread(samples, _PICTURES):
        image, boxes = sample.pictures.image(), sample.objects.given_boxes()
        written = export(predictor(image, boxes=boxes), image, folder, sample.view.id, note=note)
        click.echo(f"  {written[0].with_suffix('.png')}")
    click.echo(f"\n{note} For a real one: f3d generate --preset small --workspace DIR, then f3d train --workspace DIR")
