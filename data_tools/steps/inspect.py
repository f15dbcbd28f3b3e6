"""Checking the data, and drawing it."""

from itertools import islice
from pathlib import Path

from data_tools.dataset import Dataset, spread
from data_tools.inspection.checks import Finding, find_mistakes
from data_tools.inspection.sheets import write_contact_sheet, write_floor_plans
from data_tools.settings import SPLITS
from data_tools.steps.render import ensure_views
from data_tools.steps.voxelize import ensure_voxels
from data_tools.store.files import require_replaceable
from data_tools.store.workspace import Workspace

_PLANNED_HOUSES = 9


def inspect(workspace: Workspace, folder: Path, views_per_sheet: int) -> tuple[list[Finding], list[Path]]:
    """The findings, and the pictures written: a sheet for each split, one of flagged views, and the floor plans."""
    workspace.require_data()
    with workspace.locked():
        ensure_voxels(workspace)
        ensure_views(workspace)
        dataset = Dataset(workspace)
        findings = find_mistakes(dataset)
        flagged = {finding.subject for finding in findings}
        sheets = {f"views-{split}": dataset.samples(split) for split in SPLITS}
        samples = [sample for own in sheets.values() for sample in own]
        sheets["flagged"] = [s for s in samples if s.view.id in flagged or s.view.house_id in flagged]
        earlier = [folder / f"{name}.png" for name in (*sheets, "plans")]
        if folder.absolute() != workspace.root / "inspect":
            require_replaceable(earlier)
        for path in earlier:
            path.unlink(missing_ok=True)
        pictures = [
            write_contact_sheet(folder / f"{name}.png", spread(own, views_per_sheet), dataset.settings.classes)
            for name, own in sheets.items()
            if own
        ]
        if houses := list(islice(dataset.houses(), _PLANNED_HOUSES)):
            pictures.append(write_floor_plans(folder / "plans.png", dataset, houses, samples))
        return findings, pictures
