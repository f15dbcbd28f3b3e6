"""Commands that train and evaluate."""

from pathlib import Path

import click

from data_tools.settings import DATA_PRESETS, SPLITS, Split
from f3dkit.cli import options
from f3dkit.recipes import RECIPES, STAGES, flat_settings, stage_label


@click.command()
@click.option("--recipe", default="factored3d", help="See `f3d recipes`.")
@click.option("--stage", type=click.Choice(STAGES), help="The last stage of factored3d to train.  [default: 3]")
@click.option("--name", help="Of the run.  [default: the recipe's, or INIT-tuned]")
@click.option("--init", metavar="NAME_OR_PATH", help="Fine-tune this run, with its recipe, on the workspace's data.")
@click.option("--seed", type=click.IntRange(0, 2**32), help="[default: 0]")
@click.option("--set", "overrides", multiple=True, metavar="KEY=VALUE", help="Change a setting. May be repeated.")
@click.option("--overwrite", is_flag=True, help="Start from the recipe, and retrain the run's stages that differ.")
@options.device
@options.workers
@options.workspace
def train(
    recipe: str,
    stage: str | None,
    name: str | None,
    init: str | None,
    seed: int | None,
    overrides: tuple[str, ...],
    overwrite: bool,
    device: str,
    workers: int | None,
    root: Path,
) -> None:
    """Train up to a stage. A stopped run resumes with the settings that it had."""
    from data_tools.store.workspace import Workspace

    workspace = Workspace(root, workers)
    workspace.require_data()
    from f3dkit.runs import find_run
    from f3dkit.training import pipeline

    source = find_run(init, root) if init else None
    run = pipeline.train(
        workspace,
        recipe,
        stage,
        init=source,
        name=name,
        seed=seed,
        overrides=overrides,
        overwrite=overwrite,
        device=device,
    )
    click.echo(f"Run {run.name}, in {run.folder}")
    for done, record in run.record.stages.items():
        figures = ", ".join(f"{key} {value:.3f}" for key, value in record.validation.items() if "_loss" not in key)
        effort = f"{record.steps} steps in {record.seconds / 60:.1f} min"
        click.echo(f"{stage_label(done)}: {effort}. Validation: {figures or 'none'}")


@click.command()
@click.option("--split", type=click.Choice(SPLITS), default="test")
@click.option("--run", "names", multiple=True, metavar="NAME_OR_PATH", help="May be repeated.  [default: every run]")
@click.option(
    "--merge", "merges", multiple=True, metavar="CLASS=CLASS", help="For detection, count the first as the second."
)
@options.json_file
@options.device
@options.workers
@options.workspace
def evaluate(
    split: Split,
    names: tuple[str, ...],
    merges: tuple[str, ...],
    json_path: Path | None,
    device: str,
    workers: int | None,
    root: Path,
) -> None:
    """Save predictions, then print the object, box, detection, scene and layout tables."""
    from data_tools.store.workspace import Workspace
    from f3dkit.evaluation import report, tables
    from f3dkit.runs import find_run, list_runs

    workspace = Workspace(root, workers)
    workspace.require_data()
    merged = dict(text.replace(" = ", "=").strip().partition("=")[::2] for text in merges)
    if unknown := {*merged, *merged.values()} - set(workspace.settings.classes):
        raise click.BadParameter(f"{min(unknown)!r} is not one of the classes. Try desk=table.", param_hint="--merge")
    runs = [find_run(name, root) for name in dict.fromkeys(names)] or [r for r in list_runs(root) if r.can_predict]
    if not runs:
        from f3dkit.training import pipeline

        click.echo("No run has an object network yet, so the default recipe is trained first.", err=True)
        runs = [pipeline.train(workspace, device=device)]
    result = report.evaluate(workspace, runs, split, device, merged)
    options.print_result(tables.as_text(result), tables.as_json(result), json_path)
    written = tables.write_report(result, root / "results" / split)
    click.echo(f"\nWrote {', '.join(map(str, written))}", err=True)


@click.command()
@click.option("--preset", type=click.Choice(list(DATA_PRESETS)), help="[default: the workspace's]")
@options.workspace
def recipes(preset: str | None, root: Path) -> None:
    """List the recipes, with the settings that `train --set` changes."""
    import json

    from data_tools.store.workspace import Workspace

    chosen = Workspace(root).settings.changed(preset=preset).preset
    for name, by_preset in RECIPES.items():
        click.echo(f"{name} (preset {chosen})")
        for key, value in flat_settings(by_preset[chosen]).items():
            if key != "name":
                click.echo(
                    f"  {key} = {'none' if value is None else value if isinstance(value, str) else json.dumps(value)}"
                )
