"""The report's charts."""

import io
from collections.abc import Iterator

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from data_tools.dataset import Dataset
from data_tools.views import Objects
from f3dkit.evaluation.report import Evaluation
from f3dkit.runs import BASELINE_ROW

_ERRORS = {
    "shape_iou": ("Shape IoU", (0, 1)),
    "rotation_deg": ("Rotation error, degrees", (0, 180)),
    "rotation_symmetric_deg": ("The same, allowing for symmetry", (0, 180)),
    "translation_m": ("Translation error, m", (0, 1.5)),
    "scale": ("Scale error, log2", (0, 1)),
    "spread_signed": ("Signed error of the filled cells' spread, log2", (-1, 1)),
}
_CURVES = {"box": "2D box", "all": "2D box and every factor", "classless_ap@0.25": "3D IoU 0.25"}


def error_distributions(evaluation: Evaluation) -> Image.Image:
    figure = Figure(figsize=(13, 7), layout="constrained")
    for axes, (column, (label, limits)) in zip(figure.subplots(2, 3).flat, _ERRORS.items(), strict=True):
        for row, colour in _coloured_rows(evaluation):
            errors = getattr(evaluation.scores[row].objects, column)
            if np.isfinite(errors).any():
                axes.ecdf(
                    errors[np.isfinite(errors)], label=_label(evaluation, "objects", row), color=colour, linewidth=1.1
                )
        axes.set(xlabel=label, xlim=limits, ylabel="Share of objects below")
    return _with_legend(figure, figure.axes[0])


def precision_recall(evaluation: Evaluation) -> Image.Image:
    figure = Figure(figsize=(13, 4), layout="constrained")
    for axes, (key, title) in zip(figure.subplots(1, 3), _CURVES.items(), strict=True):
        for row, colour in _coloured_rows(evaluation):
            if detections := evaluation.scores[row].detections:
                axes.plot(
                    *detections.ranking(key).recall_and_precision(),
                    label=_label(evaluation, "detection", row),
                    color=colour,
                    linewidth=1.1,
                )
        axes.set(title=title, xlabel="Recall", ylabel="Precision", xlim=(0, 1), ylim=(0, 1.02))
    return _with_legend(figure, figure.axes[0])


def scale_histograms(dataset: Dataset) -> Image.Image:
    objects = Objects.concatenate([sample.objects for sample in dataset.samples("train")])
    scales_m, categories = dataset.shapes.scales_m(objects), np.unique(objects.category)
    figure = Figure(figsize=(13, 2.6 * -(-len(categories) // 3)), layout="constrained")
    for index, category in enumerate(categories):
        axes, own = figure.add_subplot(-(-len(categories) // 3), 3, index + 1), scales_m[objects.category == category]
        for side, label in zip(own.T, ("width", "height", "depth"), strict=True):
            axes.hist(side, 40, range=(0, own.max()), histtype="step", label=label)
        axes.set_title(category, parse_math=False)
        axes.set(xlabel="Metres", ylabel="Objects")
    return _with_legend(figure, figure.axes[0])


def _label(evaluation: Evaluation, table: str, row: str) -> str:
    given = evaluation.heading.given_in(table, row)
    return f"{row} (given {given})" if given else row


def _coloured_rows(evaluation: Evaluation) -> Iterator[tuple[str, object]]:
    for index, row in enumerate(evaluation.draws):
        yield row, "black" if row == BASELINE_ROW else colormaps["tab20"]((2 * index + index // 10) % 20)


def _with_legend(figure: Figure, axes: Axes) -> Image.Image:
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right upper", frameon=False)
    figure.savefig(file := io.BytesIO(), dpi=100, format="png")
    return Image.open(file)
