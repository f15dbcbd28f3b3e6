"""How still saved scenes stay in MuJoCo: python -m tests.benchmarks.simulation SCENE.json..."""

from pathlib import Path
from tempfile import TemporaryDirectory

import click
import mujoco
import numpy as np

from f3dkit.export.formats import export
from f3dkit.scene import Scene

DURATION_S, STILL_M = 2, 0.02
STEPS_BETWEEN_LOOKS = 10


def greatest_moves_m(model):
    """For each free body, the furthest that any of its geoms is ever seen from where it started."""
    data, moves_m = mujoco.MjData(model), np.zeros(model.nbody)
    mujoco.mj_forward(model, data)
    start = data.geom_xpos.copy()
    while data.time < DURATION_S:
        mujoco.mj_step(model, data, STEPS_BETWEEN_LOOKS)
        np.maximum.at(moves_m, model.geom_bodyid, np.linalg.norm(data.geom_xpos - start, axis=1))
        assert not data.warning.number.any(), "the simulation broke down"
    return {model.body(body).name: moves_m[body] for body in model.jnt_bodyid}


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def main(paths):
    worst_m, free, shelves, exclusions = [], 0, 0, 0
    for path in paths:
        with TemporaryDirectory() as folder:
            [xml] = export(Scene.load(path), None, folder, "scene", ["mjcf"])
            model = mujoco.MjModel.from_xml_path(str(xml))
        moves_m = greatest_moves_m(model)
        worst_m.append(max(moves_m.values(), default=0))
        free, exclusions = free + len(moves_m), exclusions + model.nexclude
        shelves += sum(model.body(body).name.endswith("-shelf") for body in range(model.nbody))
        if moved := [f"{name} {100 * move_m:.0f} cm" for name, move_m in moves_m.items() if move_m >= STILL_M]:
            print(f"{path}: {', '.join(moved)}", flush=True)
    still, median_mm = sum(move_m < STILL_M for move_m in worst_m), 1000 * np.median(worst_m)
    print(f"{still} of {len(paths)} scenes are still. The median of their greatest moves is {median_mm:.1f} mm.")
    print(f"They have {free} free bodies, {shelves} added shelves, and {exclusions} pairs that don't collide.")


if __name__ == "__main__":
    main()
