"""Answers from a saved scene."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from f3dkit.cli import options


@click.command()
@click.argument("scene_path", metavar="SCENE.json", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--gap", "pairs", nargs=2, multiple=True, metavar="A B", help="Between two things, such as bed-1 wall-2.")
@click.option(
    "--fit",
    "sizes",
    nargs=3,
    multiple=True,
    metavar="WIDTH HEIGHT DEPTH",
    help="Where a piece of this size can stand. Each is like 1.8, 180cm, 71in or 5ft11.",
)
@click.option("--free", is_flag=True, help="The free floor, and each wall's free stretches. This is the default.")
@click.option("--height", metavar="LENGTH", help="Up to which a stretch of wall must be free.  [default: 1.2m]")
@options.units
@options.json_file
def measure(
    scene_path: Path,
    pairs: tuple[tuple[str, str], ...],
    sizes: tuple[tuple[str, str, str], ...],
    free: bool,
    height: str | None,
    units: str,
    json_path: Path | None,
) -> None:
    """Measure gaps and free space in a saved scene, and find where a piece fits.

    Floor that no photo shows is unknown, and never free. The floor plan shows each thing's name.
    """
    from f3dkit.export.summary import printable
    from f3dkit.plan import fit, floor_areas, floor_plan, gaps, wall_stretches, wording
    from f3dkit.plan.documents import rounded
    from f3dkit.plan.pieces import CUT_HEIGHT_M
    from f3dkit.plan.units import parsed_length_m
    from f3dkit.scene import Scene

    if json_path and json_path.exists() and json_path.samefile(scene_path):
        raise click.UsageError("--json would replace the scene. Name another file, or - to print.")
    sizes_m = [[parsed_length_m(side, units) for side in size] for size in sizes]
    height_m = CUT_HEIGHT_M if height is None else parsed_length_m(height, units)
    scene = Scene.load(scene_path, needs_arrays=False)
    plan, paragraphs = floor_plan(scene), []
    document: dict[str, Any] = {}
    if free or height or not (pairs or sizes):
        areas, stretches = floor_areas(plan), wall_stretches(plan, height_m)
        paragraphs += [wording.areas_text(areas, units), wording.stretches_text(plan, stretches, units)]
        document["floor"] = asdict(areas)
        document["walls"] = [
            {"name": wall.name, "length_m": wall.length_m, "stretches": list(map(asdict, stretches[wall.name]))}
            for wall in plan.walls
        ]
    if found := gaps(plan, pairs):
        paragraphs.append("\n".join(wording.gap_text(own, units) for own in found))
        document["gaps"] = list(map(asdict, found))
    for size_m in sizes_m:
        answer = fit(plan, size_m)
        paragraphs.append(wording.fit_text(answer, size_m, units))
        document.setdefault("fits", []).append({"size_m": size_m} | asdict(answer))
    paragraphs += [printable(f"Warning: {warning.message}") for warning in scene.warnings]
    document["warnings"] = list(map(asdict, scene.warnings))
    options.print_result("\n\n".join(paragraphs), json.dumps(rounded(document), indent=1), json_path)
