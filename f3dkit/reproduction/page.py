"""The report: one HTML file that needs nothing else."""

import platform
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from joblib import cpu_count

from data_tools.store.ledger import ledger_of
from f3dkit.evaluation.report import Evaluation
from f3dkit.evaluation.tables import Printed, preamble, printed
from f3dkit.export.pages import data_url, html_bytes
from f3dkit.recipes import stage_label
from f3dkit.reproduction import charts, examples
from f3dkit.reproduction.published import published
from f3dkit.runs import Run


def write_page(
    evaluation: Evaluation, claims: Printed, tuned: Evaluation | None, runs: Sequence[Run], path: Path
) -> Path:
    """Returns the path written, which is numbered if a file that isn't ours is in the way."""
    dataset, uses_proposals = evaluation.dataset, any(r.record.recipe.uses_proposals(r.record.stages) for r in runs)
    pictures = {
        "Error distributions": charts.error_distributions(evaluation),
        "Precision and recall, by what a detection must get right": charts.precision_recall(evaluation),
        "The baseline's mean shapes": examples.mean_shapes(dataset),
        "Scales in the training split": charts.scale_histograms(dataset),
        "Proposals, as training samples them": examples.proposals(dataset) if uses_proposals else None,
        "True and predicted cues": examples.cue_maps(evaluation),
        **examples.scenes(evaluation),
    }
    sections = {"Tables": _section(evaluation, fine_tuned=False)}
    if tuned:
        sections["After fine-tuning on another dataset"] = _section(tuned, fine_tuned=True)
    page = html_bytes(
        "report.html",
        claims=claims,
        sections=sections,
        pictures={title: data_url(picture, "png") for title, picture in pictures.items() if picture},
        training=_training(runs),
        machine=f"f3dkit {version('f3dkit')}, PyTorch {version('torch')}, {cpu_count()} {platform.machine()} cores",
    )
    return ledger_of(path.parent).write(path.name, page)


def _section(evaluation: Evaluation, fine_tuned: bool) -> tuple[list[str], list[tuple[Printed, Printed | None]]]:
    report = evaluation.report()
    return preamble(report), [(table, published(name, fine_tuned)) for name, table in printed(report).items()]


def _training(runs: Sequence[Run]) -> Printed:
    """A stage that runs share is listed once."""
    rows: dict[str, list[str]] = {}
    for run in runs:
        for stage, record in run.record.stages.items():
            rows.setdefault(record.key, [run.name, stage_label(stage), str(record.steps), f"{record.seconds / 60:.1f}"])
    return Printed("Training; a shared stage is listed once", ["Run", "Stage", "Steps", "Minutes"], list(rows.values()))
