"""The papers' claims, each as a paired difference whose interval decides it."""

from dataclasses import dataclass

from f3dkit.evaluation import columns
from f3dkit.evaluation.columns import Column
from f3dkit.evaluation.report import Evaluation
from f3dkit.evaluation.tables import Printed, with_interval
from f3dkit.runs import BASELINE_ROW

_FACTORS = {
    "shape": columns.SHAPE,
    "rotation": columns.ROTATION,
    "translation": columns.TRANSLATION,
    "scale": columns.SCALE,
}


@dataclass(frozen=True)
class Claim:
    text: str
    row: str
    other: str
    column: Column
    sign: int  # of `row` minus `other`, if the claim holds
    table: str = "objects"


def verdict(low: float, high: float, sign: int) -> str:
    if low <= 0 <= high:
        return "within noise"
    return "held" if low * sign > 0 else "failed"


def claims_table(evaluation: Evaluation) -> Printed:
    """Those whose runs were evaluated."""
    control = "cue-control" if "cue-control" in evaluation.draws else "factored3d"
    emd = "EMD keeps rotation better than Chamfer"
    claims = [
        Claim("Chamfer alone shrinks objects", "solo-chamfer", "factored3d", columns.SIGNED_SCALE, -1),
        Claim(emd, "pose-emd", "pose-chamfer", columns.ROTATION_PASS, +1),
        Claim(emd, "pose-emd", "pose-chamfer", columns.ROTATION, -1),
        Claim("Mean shapes beat the network's", BASELINE_ROW, "factored3d", columns.SHAPE, +1),
    ]
    for cue in (*columns.CUES, "all"):
        subject = "All three cues (our addition) help" if cue == "all" else f"The {cue} cue helps"
        claims += [
            Claim(f"{subject} {factor}", f"cue-{cue}", control, column, +1 if factor == "shape" else -1)
            for factor, column in _FACTORS.items()
        ]
    claims += [
        Claim(f"The {cue} estimator beats a mean map", f"cue-{cue}", BASELINE_ROW, column, -1, "cues")
        for cue, column in columns.CUES.items()
    ]
    rows = []
    for claim in claims:
        if gap := evaluation.difference(claim.row, claim.other, claim.table, claim.column.key):
            figure, difference = claim.column.heading.replace("\n", " "), with_interval(claim.column, gap)
            low, high = (float(claim.column.text(bound)) for bound in gap[1:])  # as they are printed
            rows.append(
                [claim.text, f"{claim.row} − {claim.other}", figure, difference, verdict(low, high, claim.sign)]
            )
    return Printed("Claims", ["Claim", "Compared", "Figure", "Difference, 95% interval", "Verdict"], rows)
