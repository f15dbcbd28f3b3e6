"""The papers' claims, each as a paired difference whose interval decides it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from f3dkit.evaluation import columns
from f3dkit.evaluation.bootstrap import Draws
from f3dkit.evaluation.columns import Column
from f3dkit.evaluation.tables import Printed, with_interval
from f3dkit.reproduction.effects import Effect, paired_effect
from f3dkit.reproduction.published import published_difference
from f3dkit.runs import BASELINE_ROW

type SeedDraws = Mapping[str, Sequence[Mapping[str, Mapping[str, Draws]]]]  # by row, seed, table and figure

_FACTORS = {
    "shape": columns.SHAPE,
    "rotation": columns.ROTATION,
    "translation": columns.TRANSLATION,
    "scale": columns.SCALE,
}
_HEADINGS = ["Claim", "Compared", "Figure", "Difference, interval", "Smallest detectable", "Published", "Verdict"]


@dataclass(frozen=True)
class Claim:
    text: str
    row: str
    other: str
    column: Column
    sign: int  # of `row` minus `other`, if the claim holds
    published: float | None = None  # that difference, in the paper
    table: str = "objects"
    alike: tuple[str, ...] = ()  # rows whose training is as noisy as that of these two


def verdict(low: float, high: float, sign: int, could_find_published: bool = True) -> str:
    if low <= 0 <= high:
        return "within noise" if could_find_published else "not tested"
    return "held" if low * sign > 0 else "failed"


def claims_table(draws: SeedDraws, houses: int) -> Printed:
    """Those whose rows were evaluated, on that many houses."""
    claims = [*_thesis_claims(), *_cue_claims("cue-control" if "cue-control" in draws else "factored3d")]
    claims = [own for own in claims if houses > 1 and len(_figures(draws, own, own.row, own.other)) == 2]
    rows = []
    for claim in claims:
        own, theirs = _figures(draws, claim, claim.row, claim.other)
        alike = np.array(_figures(draws, claim, *claim.alike))[..., 0] if claim.alike else None
        rows.append(_row(claim, paired_effect(own - theirs, houses, len(claims), alike), len(own - theirs)))
    return Printed("Claims", _HEADINGS, rows)


def _thesis_claims() -> list[Claim]:
    def claim(text: str, row: str, other: str, column: Column, sign: int) -> Claim:
        return Claim(text, row, other, column, sign, published_difference("objects", column, row, other))

    emd = "EMD keeps rotation better than Chamfer"
    return [
        Claim("Chamfer alone shrinks objects", "solo-chamfer", "factored3d", columns.SIGNED_SPREAD, -1),
        claim(emd, "pose-emd", "pose-chamfer", columns.ROTATION_PASS, +1),
        claim(emd, "pose-emd", "pose-chamfer", columns.ROTATION, -1),
        claim("Mean shapes beat the network's", BASELINE_ROW, "factored3d", columns.SHAPE, +1),
    ]


def _cue_claims(control: str) -> list[Claim]:
    """The rows that we add are held to the least that was published of their cues."""
    subjects = {f"cue-{cue}": (f"The {cue} cue helps", [cue]) for cue in columns.CUES}
    subjects["cue-all"] = "All three cues (our addition) help", list(columns.CUES)
    subjects |= {f"oracle-{cue}": (f"The true {cue} map (our addition) helps", [cue]) for cue in columns.CUES}
    claims = []
    for row, (subject, cues) in subjects.items():
        for factor, column in _FACTORS.items():
            published = min((published_difference(factor, column, f"cue-{cue}", "factored3d") for cue in cues), key=abs)
            sign = +1 if factor == "shape" else -1
            claims.append(
                Claim(f"{subject} {factor}", row, control, column, sign, published, alike=(control, *subjects))
            )
    return claims + [
        Claim(f"The {cue} estimator beats a mean map", f"cue-{cue}", BASELINE_ROW, column, -1, table="cues")
        for cue, column in columns.CUES.items()
    ]


def _figures(draws: SeedDraws, claim: Claim, *rows: str) -> list[np.ndarray]:
    """(seeds, 1 + resamples) for each of the rows that has the claim's figure in every seed."""
    absent = np.array([np.nan])
    found = ([seed.get(claim.table, {}).get(claim.column.key, absent) for seed in draws.get(row, ())] for row in rows)
    return [np.array(seeds) for seeds in found if seeds and all(np.isfinite(own[0]) for own in seeds)]


def _row(claim: Claim, effect: Effect, seeds: int) -> list[str]:
    column = claim.column
    low, high = (float(column.text(bound)) for bound in (effect.low, effect.high))  # as they are printed
    could_find = claim.published is None or effect.smallest_detectable <= abs(claim.published)
    outcome = verdict(low, high, claim.sign, could_find)
    return [
        claim.text,
        f"{claim.row} − {claim.other}",
        column.heading.replace("\n", " "),
        with_interval(column, (effect.value, effect.low, effect.high)),
        column.text(effect.smallest_detectable),
        column.text(claim.published, signed=True),
        f"{outcome} (one seed)" if seeds == 1 and outcome != "not tested" else outcome,
    ]
