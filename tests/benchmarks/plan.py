"""The processor time of each plan format and each answer, for saved scenes and for a made-up scan of 60 objects.

python -m tests.benchmarks.plan [SCENE.json...]

Each starts from a copy of the scene, so it pays for the plan's geometry too. Imports and meshes are warm.
"""

import statistics
import sys
import time
from dataclasses import replace
from itertools import combinations

import numpy as np
from tabulate import tabulate

from f3dkit.export.dxf import dxf_bytes
from f3dkit.export.picture import picture_bytes
from f3dkit.export.svg import svg_bytes
from f3dkit.plan import fit, floor_areas, floor_plan, gaps, wall_stretches
from f3dkit.scene import Scene
from tests.f3dkit.plan_scenes import flat

JOBS = {
    "svg": lambda scene: svg_bytes(scene, "room"),
    "dxf": lambda scene: dxf_bytes(scene, "room"),
    "png": lambda scene: picture_bytes(scene, np.zeros((scene.camera.height, scene.camera.width, 3), np.uint8)),
    "All gaps": lambda scene: gaps(floor_plan(scene), list(combinations(scene.objects.names(), 2))),
    "Free space": lambda scene: (floor_areas(floor_plan(scene)), wall_stretches(floor_plan(scene))),
    "Fit a sofa": lambda scene: fit(floor_plan(scene), (2, 0.8, 0.9)),
    "Fit a 4 m plank": lambda scene: fit(floor_plan(scene), (4, 1, 0.4)),
}


def median_s(job, scenes):
    times = []
    job(scenes[0])
    for scene in map(replace, scenes):
        start = time.process_time()
        job(scene)
        times.append(time.process_time() - start)
    return statistics.median(times)


if __name__ == "__main__":
    columns = {"Saved scenes": list(map(Scene.load, sys.argv[1:])), "60 objects": [flat()] * 3}
    columns = {name: scenes for name, scenes in columns.items() if scenes}
    rows = [(name, *(median_s(job, scenes) for scenes in columns.values())) for name, job in JOBS.items()]
    print(tabulate(rows, ("Seconds", *columns), floatfmt=".2f"))
