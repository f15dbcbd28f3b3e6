"""A report as text, Markdown, LaTeX, CSV and JSON."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path

from tabulate import tabulate

from data_tools.store.ledger import ledger_of
from f3dkit.evaluation.columns import LAYOUTS, Column, Layout
from f3dkit.evaluation.objects import ObjectErrors
from f3dkit.evaluation.report import Evaluation, Report
from f3dkit.evaluation.scores import CLASS_TABLE

_LATEX = {c: f"\\{c}" for c in "&%$#_{}"} | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\^{}"}
_SCENE_IOU_CAVEAT = (
    "The thesis's scene IoU can favour solid boxes over true shapes, and ignores false objects outside its grid. "
    "The scene quality after it does neither."
)


@dataclass(frozen=True)
class Printed:
    """A table's cells, as text."""

    title: str
    headings: list[str]
    rows: list[list[str]]

    def body(self, style: str) -> str:
        headings = self.headings if style == "simple" else [heading.replace("\n", " ") for heading in self.headings]
        rows = self.rows
        if style == "pipe":
            headings, rows = list(map(_markdown, headings)), [[_markdown(name), *cells] for name, *cells in rows]
        return tabulate(
            rows, headings, style, disable_numparse=True, colalign=["left"] + ["right"] * (len(headings) - 1)
        )


def printed(report: Report) -> dict[str, Printed]:
    """The tables that have something to show."""
    tables = {}
    for name, layout in LAYOUTS.items():
        if name == "seen" and not any(figures["count"] for figures in report.objects_unseen.values()):
            continue  # it would repeat the first
        places = [(row, layout.source, row) for row in report.rows(layout.source)]
        if layout.shows == "classes":
            places = [
                (f"{kind}: {row}", CLASS_TABLE + kind, row) for kind, rows in report.classes.items() for row in rows
            ]
        columns = (*layout.columns, *_class_columns(report, layout))
        headings, rows = ["Method", *(column.heading for column in columns), "Also\ngiven"], []
        for label, table, row in places:
            cells = [_cell(report, layout, column, table, row) for column in columns]
            if set(cells) - {"-", "0"}:
                rows.append([label, *cells, report.given_in(table, row)])
        if not any(row[-1] for row in rows):
            headings, rows = headings[:-1], [row[:-1] for row in rows]
        if rows:
            tables[name] = Printed(layout.title.format(reference=report.reference), headings, rows)
    return tables


def with_interval(column: Column, figure: Sequence[float], signed: bool = True) -> str:
    return "{} [{}, {}]".format(*(column.text(value, signed) for value in figure))


def preamble(report: Report) -> list[str]:
    data = f"Split: {report.split}. Preset: {report.preset}. Cameras: {report.cameras}. Voxel fit: {report.voxel_fit}."
    fitted = f"fitted meshes for {', '.join(report.fitted_rows)}, and otherwise " * bool(report.fitted_rows)
    has_scenes = any(figures["count"] for figures in report.scene.values())
    return [f"{data} Shapes: {fitted}free-form.", *report.notes, *[_SCENE_IOU_CAVEAT] * has_scenes]


def as_text(report: Report, names: Iterable[str] = LAYOUTS) -> str:
    tables = [table for name, table in printed(report).items() if name in names]
    return "\n\n".join([*preamble(report), *(f"{table.title}\n{table.body('simple')}" for table in tables)])


def as_markdown(report: Report) -> str:
    return "\n\n".join([*preamble(report), *(f"### {t.title}\n\n{t.body('pipe')}" for t in printed(report).values())])


def as_latex(report: Report) -> str:
    tables = (
        f"\\begin{{table*}}\n\\centering\n\\caption{{{table.title.translate(str.maketrans(_LATEX))}. "
        f"{preamble(report)[0].translate(str.maketrans(_LATEX))}}}\n\\resizebox{{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}}{{!}}{{%\n"
        f"{table.body('latex_booktabs')}}}\n\\end{{table*}}"
        for table in printed(report).values()
    )
    comments = "\n".join(["Needs the booktabs and graphicx packages.", *preamble(report)[1:]]).splitlines()
    return "\n\n".join(["\n".join(f"% {line}" for line in comments), *tables])


def as_csv(report: Report) -> str:
    """One figure a line, at full precision."""
    lines = (
        (report.split, report.voxel_fit, table, row, key, value, *intervals[row].get(key, ("", "")), given)
        for table, intervals in report.intervals.items()
        for row, figures in report.rows(table).items()
        for given in [report.given_in(table, row)]
        for key, value in figures.items()
    )
    return _csv(["split", "voxel_fit", "table", "row", "figure", "value", "low", "high", "given"], lines)


def objects_csv(evaluation: Evaluation) -> str:
    """One line for each method and true object."""
    lines = (
        (row, *values)
        for row, scores in evaluation.scores.items()
        if scores.objects is not None
        for values in zip(*(column.tolist() for column in vars(scores.objects).values()), strict=True)
    )
    return _csv(["method", *(field.name for field in fields(ObjectErrors))], lines)


def as_json(report: Report) -> str:
    return report.model_dump_json(indent=1)


def write_report(evaluation: Evaluation, report: Report, folder: Path) -> list[Path]:
    texts = {"json": as_json(report), "csv": as_csv(report), "md": as_markdown(report), "tex": as_latex(report)}
    ledger = ledger_of(folder)
    written = ledger.write_set("tables", {f".{suffix}": f"{text}\n".encode() for suffix, text in texts.items()})
    return [*written, ledger.write("objects.csv", f"{objects_csv(evaluation)}\n".encode())]


def _markdown(text: str) -> str:
    """A "<" before a space starts no tag, so thresholds stay readable."""
    return re.sub(r"([\\|*`\[]|<(?! ))", r"\\\1", text)


def _class_columns(report: Report, layout: Layout) -> list[Column]:
    prefix, keys = layout.class_prefix, dict.fromkeys(key for row in report.rows(layout.source).values() for key in row)
    return [Column(key, key.removeprefix(prefix), 1, 100) for key in keys if prefix and key.startswith(prefix)]


def _cell(report: Report, layout: Layout, column: Column, table: str, row: str) -> str:
    table = column.source or table
    value = report.rows(table).get(row, {}).get(column.key)
    if layout.shows == "differences":
        gap = report.differences.get(table, {}).get(row, {}).get(column.key)
        return with_interval(column, gap) if gap else "-"
    if layout.shows == "intervals" and value is not None:
        return with_interval(column, (value, *report.intervals[table][row][column.key]), signed=False)
    return column.text(value)


def _csv(headings: list[str], lines: Iterable[Sequence[object]]) -> str:
    def cell(value: object) -> object:
        if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")):
            return f"'{value}"  # a spreadsheet must not run a name
        return value if value == value else ""  # NaN

    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([headings, *(map(cell, line) for line in lines)])
    return text.getvalue().rstrip()
