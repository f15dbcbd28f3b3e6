"""The answers in words, for the terminal."""

from collections.abc import Mapping, Sequence

from tabulate import tabulate

from f3dkit.export.summary import printable
from f3dkit.plan.fitting import Fit, Placement
from f3dkit.plan.floor_plan import FloorPlan
from f3dkit.plan.free_space import FloorAreas, Stretch
from f3dkit.plan.gaps import Gap
from f3dkit.plan.uncertainty import Interval
from f3dkit.plan.units import area_text, length_text


def gap_text(gap: Gap, units: str) -> str:
    text = f"{' to '.join(gap.between)}: {length_text(gap.length_m, units)}"
    if gap.interval_m:
        text += f" (90% interval: {_span(gap.interval_m, units)})"
    if gap.vertical_m:
        text += f", of which {length_text(gap.horizontal_m, units)} across and {length_text(gap.vertical_m, units)} up"
    return printable(text)


def areas_text(areas: FloorAreas, units: str) -> str:
    free = area_text(areas.free_m2, units)
    if areas.free_interval_m2:
        free += " ({} to {})".format(*(area_text(area_m2, units) for area_m2 in areas.free_interval_m2))
    unknown = "all the rest" if areas.unknown_m2 is None else area_text(areas.unknown_m2, units)
    rows = [("Free floor", free), ("Under furniture", area_text(areas.taken_m2, units))]
    rows += [("Unknown", f"{unknown}, which no photo shows")]
    if areas.room_m2 is not None:
        rows.append(("Room", area_text(areas.room_m2, units)))
    return tabulate(rows, tablefmt="plain", disable_numparse=True)


def stretches_text(plan: FloorPlan, stretches: Mapping[str, Sequence[Stretch]], units: str) -> str:
    rows = []
    for wall in plan.walls:
        heading = wall.name, length_text(wall.length_m, units)
        figures: list[tuple[str, ...]] = [
            (own.state, length_text(own.length_m, units), _span((own.start_m, own.end_m), units))
            for own in stretches[wall.name]
        ]
        for row in figures or [("none", "", "")]:
            rows.append((*heading, *row))
            heading = "", ""
    headings = ("Wall", "Length", "Stretch", "Length", "From its left end")
    return tabulate(rows, headings, "plain", disable_numparse=True) if rows else "The scene has no walls."


def fit_text(fit: Fit, size_m: Sequence[float], units: str) -> str:
    piece = "A piece {} wide, {} high and {} deep".format(*(length_text(side_m, units) for side_m in size_m))
    verdicts = {
        "fits": f"{piece} fits:",
        "unknown": f"{piece} fits on no floor that a photo shows. Whether it fits elsewhere is unknown.",
        "no": f"{piece} doesn't fit.",
    }
    lead = "  " if fit.verdict == "fits" else "  perhaps "
    lines = [verdicts[fit.verdict], *(lead + printable(_place(own, units)) for own in fit.placements)]
    if fit.is_sure is False:
        lines.append("That could change within the error of the scene's scale, so check with a tape.")
    return "\n".join(lines)


def _place(placement: Placement, units: str) -> str:
    if placement.along_wall_m:
        text = f"against {placement.wall}, within {_span(placement.along_wall_m, units)} from its left end"
    else:
        right_m, ahead_m = placement.centre_m
        text = (
            f"away from the walls, {length_text(abs(ahead_m), units)} {'behind' if ahead_m < 0 else 'ahead of'} "
            f"the camera and {length_text(abs(right_m), units)} to its {'left' if right_m < 0 else 'right'}"
        )
    return text + f", before {' and '.join(placement.covers)}" * bool(placement.covers)


def _span(interval_m: Interval, units: str) -> str:
    return " to ".join(length_text(end_m, units) for end_m in interval_m)
