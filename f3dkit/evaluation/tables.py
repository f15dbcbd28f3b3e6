"""A report as text, Markdown, LaTeX, CSV and JSON."""

import csv
import io
from dataclasses import dataclass
from pathlib import Path

from tabulate import tabulate

from data_tools.store.files import write_text
from f3dkit.evaluation.boxes_3d import AP_THRESHOLDS, Figures
from f3dkit.evaluation.report import Report


@dataclass(frozen=True)
class Column:
    key: str
    heading: str
    decimals: int = 0
    factor: int = 1

    def cell(self, figures: Figures) -> str:
        value = figures[self.key]
        return "-" if value is None else f"{value * self.factor:.{self.decimals}f}"


_OBJECTS = (
    Column("count", "Objects"),
    Column("shape_pass_share", "Shape\n% > 0.25", 1, 100),
    Column("shape_iou_median", "Shape\nmed. IoU", 3),
    Column("rotation_pass_share", "Rotation\n% < 30 deg", 1, 100),
    Column("rotation_median_deg", "Rotation\nmed. deg", 1),
    Column("translation_pass_share", "Translation\n% < 1 m", 1, 100),
    Column("translation_median_m", "Translation\nmed. m", 3),
    Column("scale_pass_share", "Scale\n% < 0.5", 1, 100),
    Column("scale_median", "Scale\nmed. log2", 3),
)
_BOXES = (
    Column("count", "Objects"),
    Column("translation_median_m", "Translation\nmed. m", 3),
    Column("translation_within_0.5m", "Translation\n% < 0.5 m", 1, 100),
    Column("rotation_mod90_median_deg", "Rotation mod 90\nmed. deg", 1),
    Column("size_median_log2", "Size\nmed. log2", 3),
    Column("iou3d_mean", "3D IoU\nmean", 3),
    Column("distance_coverage", "Distance\n% in interval", 1, 100),
    Column("size_coverage", "Size\n% in interval", 1, 100),
)
_DETECTION = (
    Column("count", "Objects"),
    *(Column(f"map@{threshold}", f"mAP\nIoU {threshold}", 3) for threshold in AP_THRESHOLDS),
    *(Column(f"classless_ap@{threshold}", f"AP, any class\nIoU {threshold}", 3) for threshold in AP_THRESHOLDS),
)
_SCENE = (
    Column("count", "Views"),
    Column("iou_pass_share", "% IoU > 0.20", 1, 100),
    Column("iou_median", "Med. IoU", 3),
)
_LAYOUT = (
    Column("count", "Views"),
    Column("inverse_depth_l1", "Inverse depth\nL1, 1/m", 4),
    Column("depth_mean_m", "Depth\nerror, m", 3),
    Column("depth_relative", "Depth\nerror, %", 1, 100),
)
_TABLES = {
    "objects": ("Objects from true boxes (thesis Table 4.1)", _OBJECTS),
    "objects_seen": ("The same, on seen models", _OBJECTS),
    "objects_unseen": ("The same, on models kept out of training", _OBJECTS),
    "boxes": ("3D boxes from true 2D boxes, without fronts", _BOXES),
    "detection": ("3D boxes from the model's own detections", _DETECTION),
    "scene": ("Scenes from the model's own detections (thesis Table 4.2)", _SCENE),
    "layout": ("Layout", _LAYOUT),
}


def as_text(report: Report) -> str:
    return "\n\n".join([*_preamble(report), *(f"{title}\n{body}" for title, body in _render(report, "simple"))])


def as_markdown(report: Report) -> str:
    return "\n\n".join([*_preamble(report), *(f"### {title}\n\n{body}" for title, body in _render(report, "pipe"))])


def as_latex(report: Report) -> str:
    caption = _preamble(report)[0]
    tables = (
        f"\\begin{{table*}}\n\\centering\n\\caption{{{title}. {caption}}}\n\\resizebox{{\\ifdim\\width>\\linewidth"
        f"\\linewidth\\else\\width\\fi}}{{!}}{{%\n{body}}}\n\\end{{table*}}"
        for title, body in _render(report, "latex_booktabs")
    )
    comments = [f"% {line}" for line in ("Needs the booktabs and graphicx packages.", *report.notes)]
    return "\n\n".join(["\n".join(comments), *tables])


def as_csv(report: Report) -> str:
    """One figure a line, at full precision."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["split", "voxel_fit", "table", "row", "figure", "value"])
    for table in _TABLES:
        for row, figures in getattr(report, table).items():
            label = f"'{row}" if row[0] in "=+-@\t\r" else row  # a spreadsheet must not run a folder's name
            writer.writerows([report.split, report.voxel_fit, table, label, *item] for item in figures.items())
    return text.getvalue().rstrip()


def write_report(report: Report, folder: Path) -> list[Path]:
    texts = {"json": as_json(report), "csv": as_csv(report), "md": as_markdown(report), "tex": as_latex(report)}
    paths = [folder / f"tables.{suffix}" for suffix in texts]
    for path, text in zip(paths, texts.values(), strict=True):
        write_text(path, text + "\n")
    return paths


def as_json(report: Report) -> str:
    return report.model_dump_json(indent=1)


def _preamble(report: Report) -> list[str]:
    data = f"Split: {report.split}. Preset: {report.preset}. Cameras: {report.cameras}. Voxel fit: {report.voxel_fit}."
    return [data, *report.notes]


def _render(report: Report, style: str) -> list[tuple[str, str]]:
    rendered = []
    for table, (title, columns) in _TABLES.items():
        headings = [column.heading if style == "simple" else column.heading.replace("\n", " ") for column in columns]
        if table == "objects_seen" and not any(figures["count"] for figures in report.objects_unseen.values()):
            continue  # it would repeat the first
        rows = [[row, *(column.cell(figures) for column in columns)] for row, figures in getattr(report, table).items()]
        if any(figures["count"] for figures in getattr(report, table).values()):
            alignment = ["left"] + ["right"] * len(columns)
            body = tabulate(rows, ["Method", *headings], style, disable_numparse=True, colalign=alignment)
            rendered.append((title, body))
    return rendered
