"""Each format's time: python -m tests.benchmarks.export [--cold] [--formats A,B] [SCENE.json]...

With no scene, it makes a room of 8 objects and one of 60. Times are CPU seconds, and the median of three.
"""

import os
import statistics
import subprocess
import sys
import time
from dataclasses import replace
from itertools import cycle, islice, product
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
from tabulate import tabulate

from data_tools.photos import resized
from f3dkit.export.formats import SUFFIXES, export
from f3dkit.export.parts import scene_parts
from f3dkit.scene import Scene
from tests.f3dkit.exported_rooms import FLOOR, room_with
from tests.f3dkit.test_materials import photo_of

FURNITURE = [  # class, kind and size
    ("table", "legged", (1.3, 0.74, 0.8)),
    ("chair", "dining", (0.45, 0.9, 0.5)),
    ("sofa", "straight", (1.5, 0.84, 0.9)),
    ("chair", "swivel", (0.6, 1, 0.6)),
    ("bookshelf", "bookcase", (0.8, 1.8, 0.3)),
    ("dresser", "chest", (1, 0.8, 0.45)),
    ("lamp", "floor", (0.4, 1.6, 0.4)),
    ("plant", "bushy", (0.6, 1.2, 0.6)),
]
SPACING_M = 1.6


def made_scene(count):
    """No two objects match, so none shares another's work."""
    side = int(np.ceil(np.sqrt(count)))
    places = SPACING_M * (np.array(list(product(range(side), repeat=2))) - (side / 2 - 0.5, side))
    things = []
    for number, ((name, kind, size_m), (x, z)) in enumerate(zip(islice(cycle(FURNITURE), count), places, strict=False)):
        size_m = np.array(size_m) * (1 + number / 1000)
        things.append(((name, (x, size_m[1] / 2, z), size_m, 0), kind, FLOOR))
    reach_m, far_m = SPACING_M * side / 2, -SPACING_M * (side + 0.5)
    scene = room_with(things, [(-reach_m, 1), (-reach_m, far_m), (reach_m, far_m), (reach_m, 1), (-reach_m, 1)])
    scene = replace(scene, camera=scene.camera.resized(640, 480))
    grain = np.random.default_rng(0).uniform(0.9, 1, (480, 640, 1))
    return replace(scene, pixels=(resized(photo_of(scene), 640, 480) * grain).astype(np.uint8))


def cpu_s(function, scene):
    """Each round has a copy of the scene, since work is kept for a scene."""
    times = []
    for _ in range(4):
        start = time.process_time()
        function(replace(scene))
        times.append(time.process_time() - start)
    return statistics.median(times[1:])


def cold_cpu_s(path, name):
    command = [sys.executable, "-m", "f3dkit", "export", path, "--formats", name]
    usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    assert usage[1] == 0
    return usage[2].ru_utime + usage[2].ru_stime


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--cold", is_flag=True, help="Also time `f3d export` from a cold start.")
@click.option("--formats", default=",".join(SUFFIXES))
def main(paths, cold, formats):
    names = formats.split(",")
    columns = {"Format": ["(colours and textures)", *names]}
    for number, scene in enumerate(map(Scene.load, paths) if paths else map(made_scene, (8, 60)), 1):
        with TemporaryDirectory() as folder:
            writers = [lambda own, name=name: export(own, None, folder, "a", [name]) for name in names]
            heading = f"{number}: {len(scene.objects)} objects"
            columns[heading] = [cpu_s(function, scene) for function in (scene_parts, *writers)]
            if cold:
                path = scene.save(Path(folder, "cold.json"))[0]
                columns[f"{number}: cold"] = [None, *(cold_cpu_s(path, name) for name in names)]
    print(tabulate(columns, "keys", floatfmt=".2f"))


if __name__ == "__main__":
    main()
