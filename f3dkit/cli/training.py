"""Commands that train."""

import json
from pathlib import Path

import click

from data_tools.settings import DATA_PRESETS
from f3dkit.cli import options
from f3dkit.methods import all_methods, method_of
from f3dkit.recipes import builtin_recipe, builtin_recipes, find_recipe, flat_settings, stage_label

_STAGES = list(dict.fromkeys(stage for method in all_methods().values() for stage in method.stage_options))

_overrides = click.option(
    "--set", "overrides", multiple=True, metavar="KEY=VALUE", help="Change a setting. May be repeated."
)


@click.command()
@click.option(
    "--recipe", help="One of `f3d recipes`, a TOML file, or module:name.  [default: the run's, or factored3d]"
)
@click.option("--stage", type=click.Choice(_STAGES), help="Stop after this stage.  [default: the recipe's last]")
@click.option("--name", help="Of the run.  [default: the recipe's, or INIT-tuned]")
@click.option("--init", metavar="NAME_OR_PATH", help="Fine-tune this run, with its recipe, on the workspace's data.")
@click.option("--seed", type=click.IntRange(0, 2**32), help="[default: 0]")
@_overrides
@click.option("--overwrite", is_flag=True, help="Start from the recipe, and retrain the run's stages that differ.")
@options.device
@options.workers
@options.workspace
def train(
    recipe: str | None,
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
@click.argument("names", nargs=-1, metavar="[RECIPE]...")
@click.option("--preset", type=click.Choice(list(DATA_PRESETS)), help="[default: the workspace's]")
@options.workspace
def recipes(names: tuple[str, ...], preset: str | None, root: Path) -> None:
    """List the recipes, with the settings that `train --set` changes.

    A variant of a method's first recipe shows only those that differ, unless it is named.
    """
    from data_tools.store.workspace import Workspace

    chosen = Workspace(root).settings.changed(preset=preset).preset
    builtin = builtin_recipes()
    for name in names or builtin:
        recipe = find_recipe(name, chosen)
        base_name = next(iter(method_of(recipe).recipes))
        base = {} if names or name == base_name else flat_settings(builtin_recipe(base_name, chosen))
        click.echo(f"{name} (preset {chosen})" + (f": {builtin[name].description}" if name in builtin else ""))
        for key, value in flat_settings(recipe).items():
            if key != "name" and (key not in base or base[key] != value):
                click.echo(f"  {key} = {_as_typed(value)}")


def _as_typed(value: object) -> str:
    """A setting's value as `--set` takes it."""
    if value is None:
        return "none"
    return value if isinstance(value, str) else json.dumps(value)


@click.command()
@click.option(
    "--recipe",
    "names",
    multiple=True,
    type=click.Choice(list(builtin_recipes())),
    help="May be repeated.  [default: all]",
)
@click.option("--seeds", type=click.IntRange(1, 100), default=1, help="Train each recipe this many times.")
@click.option(
    "--finetune-workspace",
    "tuning_root",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Also fine-tune and test each run on this workspace.",
)
@_overrides
@click.option("--overwrite", is_flag=True, help="Retrain the stages of existing runs that differ from their recipes.")
@options.device
@options.workers
@options.workspace
def reproduce(
    names: tuple[str, ...],
    seeds: int,
    tuning_root: Path | None,
    overrides: tuple[str, ...],
    overwrite: bool,
    device: str,
    workers: int | None,
    root: Path,
) -> None:
    """Train and test every recipe, and write one report. If stopped, repeat the command to resume."""
    from data_tools.store.workspace import Workspace

    workspace, tuning = Workspace(root, workers), Workspace(tuning_root, workers) if tuning_root else None
    workspace.require_data()
    if tuning and tuning.root.resolve() == workspace.root.resolve():
        raise click.BadParameter("It must be another workspace than --workspace.", param_hint="--finetune-workspace")
    from f3dkit.evaluation.tables import as_text
    from f3dkit.reproduction import experiment

    evaluation, claims, page = experiment.reproduce(workspace, names, seeds, overrides, tuning, device, overwrite)
    click.echo(as_text(evaluation.report(), ("objects", "scene", "cues")))
    if claims.rows:
        click.echo(f"\n{claims.body('simple')}")
    click.echo(f"\nThe report is {page}, with every table beside it.")
