"""Checking the data, and drawing it."""

from itertools import islice
from pathlib import Path

from data_tools.dataset import Dataset, spread
from data_tools.inspection.checks import find_mistakes
from data_tools.inspection.findings import Finding, examples
from data_tools.inspection.sheets import contact_sheet_png, flagged_sheet_png, floor_plans_png
from data_tools.settings import SPLITS
from data_tools.steps.render import ensure_views
from data_tools.steps.voxelize import ensure_voxels
from data_tools.store.ledger import ledger_of
from data_tools.store.workspace import Workspace

_PLANNED_HOUSES = 9
_SOURCE = "inspect"


def inspect(workspace: Workspace, folder: Path, views_per_sheet: int) -> tuple[list[Finding], list[Path]]:
    """The findings, and the pictures written: a sheet for each split, one of flagged views, and the floor plans."""
    workspace.require_data()
    with workspace.locked():
        ensure_voxels(workspace)
        ensure_views(workspace)
        dataset = Dataset(workspace)
        findings = find_mistakes(dataset)
        samples, classes, drawn = dataset.all_samples(), dataset.settings.classes, {}
        for split in SPLITS:
            sorts = dataset.samples(split), dataset.class_mapped(split)
            if shown := [sample for sort in sorts for sample in spread(sort, views_per_sheet)]:
                drawn[f"views-{split}"] = contact_sheet_png(shown, classes)
        if flagged := examples(findings, views_per_sheet):
            drawn["flagged"] = flagged_sheet_png(flagged, len(findings), samples, classes)
        if houses := list(islice(dataset.houses(), _PLANNED_HOUSES)):
            drawn["plans"] = floor_plans_png(dataset, houses, samples)
        ledger = ledger_of(folder)
        pictures = [ledger.write_set(name, {".png": png}, _SOURCE)[0] for name, png in drawn.items()]
        ledger.remove(set(ledger.names(_SOURCE)) - {path.name for path in pictures})
        return findings, pictures
