"""The papers' own figures, in the order of our tables' columns. They were measured on other data."""

from f3dkit.evaluation.columns import LAYOUTS, Column
from f3dkit.evaluation.tables import Printed

_THESIS = "Published by Mortimer (2019), on SUNCG: other data, so not comparable"
_LI = "Published by Li et al., on {}: other data, so not comparable"
_THESIS_TABLES = {
    "objects": {
        "factored3d": "47.80 0.19 78.10 5.20 92.50 0.27 88.30 0.11",
        "chamfer": "48.00 0.19 77.50 5.27 92.20 0.28 86.00 0.15",
        "solo-chamfer": "46.30 0.17 76.60 5.60 92.30 0.28 51.00 0.49",
        "pose-chamfer": "47.00 0.16 68.40 9.70 91.20 0.30 88.50 0.11",
        "pose-emd": "47.10 0.18 75.30 5.87 91.40 0.31 88.80 0.11",
        "baseline": "63.89 0.35 - - - - 70.87 0.27",
    },
    "scene": {
        "factored3d": "56.52 0.228",
        "chamfer": "53.48 0.215",
        "solo-chamfer": "41.35 0.167",
        "pose-chamfer": "51.56 0.207",
        "pose-emd": "55.54 0.223",
    },
}
_LI_ROWS = ("factored3d", "cue-normal", "cue-height", "cue-depth")
_LI_TABLES = {
    "SUNCG": {
        "shape": (
            "0.48 0.49 75.06 47.49",
            "0.61 0.594 81.29 59.64",
            "0.61 0.588 80.66 60.19",
            "0.61 0.587 81.04 59.74",
        ),
        "translation": (
            "0.303 0.578 91.09 74.46 6.80",
            "0.267 0.463 93.22 78.81 9.66",
            "0.261 0.461 92.99 78.76 9.97",
            "0.265 0.466 93.03 78.85 9.46",
        ),
        "rotation": (
            "5.02 31.80 77.90 70.77 49.87",
            "4.41 24.61 83.83 77.14 55.12",
            "4.382 24.29 84.07 77.44 55.51",
            "4.385 24.45 83.92 77.35 55.31",
        ),
        "scale": (
            "0.1208 0.2263 87.67 75.79 64.43",
            "0.1051 0.1978 90.40 79.60 68.38",
            "0.1058 0.1995 90.28 79.48 68.69",
            "0.1041 0.1977 90.44 79.63 68.67",
        ),
    },
    "NYU Depth V2": {
        "shape": ("0.48 0.53 77.37 49.17", "0.51 0.52 78.56 50.96", "0.53 0.52 77.37 51.75", "0.51 0.51 78.29 50.69"),
        "translation": (
            "0.55 0.71 79.42 44.14 1.46",
            "0.56 0.75 76.97 44.01 1.59",
            "0.56 0.75 77.56 42.95 1.46",
            "0.56 0.75 77.23 43.35 1.85",
        ),
        "rotation": (
            "15.92 43.43 62.87 32.23 9.07",
            "14.82 41.40 66.51 34.35 9.53",
            "15.19 41.00 65.32 33.69 8.54",
            "14.98 42.26 65.25 32.69 8.54",
        ),
        "scale": (
            "0.39 0.422 68.96 33.55 14.76",
            "0.39 0.43 67.17 33.16 16.15",
            "0.39 0.43 67.37 32.69 14.16",
            "0.38 0.421 70.68 35.14 16.02",
        ),
    },
}


def published(table: str, fine_tuned: bool) -> Printed | None:
    if table in _THESIS_TABLES and not fine_tuned:
        title, rows = _THESIS, _THESIS_TABLES[table]
    elif table in _LI_TABLES[data := "NYU Depth V2" if fine_tuned else "SUNCG"]:
        title, rows = _LI.format(data), dict(zip(_LI_ROWS, _LI_TABLES[data][table], strict=True))
    else:
        return None
    headings = ["Method", *(column.heading for column in LAYOUTS[table].columns if column.key != "count")]
    return Printed(title, headings, [[name, *figures.split()] for name, figures in rows.items()])


def published_difference(table: str, column: Column, row: str, other: str) -> float:
    """`row` minus `other` on SUNCG, in the unit of the column's figure."""
    printed = published(table, fine_tuned=False)
    assert printed
    place = [own.key for own in LAYOUTS[table].columns if own.key != "count"].index(column.key)
    figures = {name: cells[place] for name, *cells in printed.rows}
    return (float(figures[row]) - float(figures[other])) / column.factor
