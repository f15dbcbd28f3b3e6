"""`f3d reproduce`: every step is one that resumes, so the whole does."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from data_tools.store.ledger import ledger_of
from data_tools.store.workspace import Workspace
from f3dkit.evaluation import tables
from f3dkit.evaluation.report import Evaluation, evaluate, prepared_dataset
from f3dkit.methods import method_of
from f3dkit.recipes import Recipe, builtin_recipe, builtin_recipes, flat_settings, with_overrides
from f3dkit.reproduction.claims import claims_table
from f3dkit.reproduction.page import write_page
from f3dkit.runs import BASELINE_ROW, Run
from f3dkit.training.pipeline import train

log = logging.getLogger(__name__)


def reproduce(
    workspace: Workspace,
    names: Sequence[str] = (),
    seeds: int = 1,
    overrides: Sequence[str] = (),
    tuning: Workspace | None = None,
    device: str = "auto",
    overwrite: bool = False,
) -> tuple[Evaluation, tables.Printed, Path]:
    """Train the named recipes, or all, and test them. Returns their evaluation, the verdicts and the report's path.

    Each override goes to the recipes that have its setting. With `tuning`, each run is fine-tuned and tested there too.
    """
    for own in filter(None, (workspace, tuning)):
        for split in ("train", "test"):
            prepared_dataset(own, split)  # a missing split stops us now, not after the training
    recipes = _recipes(workspace, names, overrides)
    train_run = partial(train, device=device, overwrite=overwrite)
    runs: dict[str, list[Run]] = {recipe.name: [] for recipe in recipes}
    for seed in range(seeds):
        for recipe in recipes:
            name = f"{recipe.name}-seed{seed}" if seed else recipe.name
            log.info("== %s", name)
            runs[recipe.name].append(train_run(workspace, recipe, name=name, seed=seed))
    apart = _evaluate(workspace, runs, device)
    evaluation, claims, tuned = _pooled(apart, runs), _claims(apart, runs), None
    if tuning:
        tuned_runs = {name: [_fine_tune(tuning, run, train_run) for run in own] for name, own in runs.items()}
        tuned = _pooled(_evaluate(tuning, tuned_runs, device), tuned_runs)

    folder = workspace.root / "results" / "reproduce"
    tables.write_report(evaluation, evaluation.report(), folder)
    ledger_of(folder).write("claims.md", (claims.body("pipe") + "\n").encode())
    if tuned:
        tables.write_report(tuned, tuned.report(), folder / "fine-tuned")
    all_runs = [run for own in runs.values() for run in own]
    return evaluation, claims, write_page(evaluation, claims, tuned, all_runs, folder / "report.html")


def _recipes(workspace: Workspace, names: Sequence[str], overrides: Sequence[str]) -> list[Recipe]:
    preset = workspace.settings.preset
    recipes = [builtin_recipe(name, preset) for name in dict.fromkeys(names or builtin_recipes())]
    if not names:
        usable = [recipe for recipe in recipes if workspace.settings.voxel_fit in method_of(recipe).voxel_fits]
        unnamed = [replace(recipe, name="") for recipe in usable]  # equal recipes would repeat a row
        recipes = [recipe for index, recipe in enumerate(usable) if unnamed.index(unnamed[index]) == index]

    def has(recipe: Recipe, assignment: str) -> bool:
        return assignment.partition("=")[0].strip() in flat_settings(recipe)

    # One that no recipe has goes to all, to be refused or to add a setting.
    unknown = [text for text in overrides if not any(has(recipe, text) for recipe in recipes)]
    return [with_overrides(own, [text for text in overrides if has(own, text) or text in unknown]) for own in recipes]


def _fine_tune(workspace: Workspace, run: Run, train_run: Callable[..., Run]) -> Run:
    stage, settings = run.method.published_fine_tuning()
    settings = [*settings, f"max_steps={run.record.recipe.max_steps}"]
    return train_run(workspace, None, stage, init=run, seed=run.record.seed, overrides=settings)


def _evaluate(workspace: Workspace, runs: dict[str, list[Run]], device: str) -> Evaluation:
    return evaluate(workspace, [run for own in runs.values() for run in own], "test", device, shapes="free")


def _claims(apart: Evaluation, runs: dict[str, list[Run]]) -> tables.Printed:
    draws = {name: [apart.draws[run.name] for run in own] for name, own in runs.items()}
    houses = {sample.view.house_id for sample in apart.dataset.samples("test")}
    return claims_table(draws | {BASELINE_ROW: [apart.draws[BASELINE_ROW]]}, len(houses))


def _pooled(evaluation: Evaluation, runs: dict[str, list[Run]]) -> Evaluation:
    if (seeds := max(map(len, runs.values()))) == 1:
        evaluation.heading.notes.append("Each recipe was trained once, so the intervals leave out training noise.")
        return evaluation
    evaluation.heading.notes.append(
        f"Each figure is the mean of {seeds} seeds, and its interval includes their spread."
    )
    return evaluation.pooled({own[0].name: [run.name for run in own] for own in runs.values()})
