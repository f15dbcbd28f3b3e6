"""Every command's time and peak memory, on one workspace for each number of views. Images are tiny.

python -m tests.benchmarks.scale FOLDER [--views 5000 --views 50000]
"""

from pathlib import Path

import click
from scipy.spatial.transform import Rotation

from data_tools.rotation_bins import binning_error_deg, cluster_rotations
from tests.benchmarks.timing import command, seconds

VIEWS_PER_ROOM = 10  # about as many as SUNCG has for a house
TINY = f"""
from data_tools import settings
from f3dkit.cli import main
settings.DATA_PRESETS["demo"] = settings.DataPreset(1, 180, {VIEWS_PER_ROOM}, 48, 64, 30)
main()
"""
QUICK = ("--set", "max_steps=20")


def steps(views):
    yield "generate", "--preset", "demo", "--rooms", views // VIEWS_PER_ROOM, "--test-share", 0.02
    yield from (("preprocess", step) for step in ("voxelize", "render", "proposals", "baselines"))
    yield from (("cluster-rotations",), ("status",), ("inspect",), ("train", "--stage", 3, *QUICK), ("evaluate",))


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--views", "counts", type=int, multiple=True, default=(5000, 50_000))
def main(folder, counts):
    for views in counts:
        for words in steps(views):
            workers = ("--workers", 1) * (words[0] != "status")  # the tiny preset is known to one process only
            taken, peak_gb = command(*words, *workers, "--workspace", folder / str(views), program=("-c", TINY))
            print(f"{views} views, {' '.join(map(str, words[:2]))}: {taken:.1f} s, {peak_gb:.2f} GB", flush=True)
    # Last, or each command would inherit its peak of memory.
    rotations = Rotation.random(10**6, 0).as_quat()
    taken = seconds(lambda: binning_error_deg(rotations, cluster_rotations(rotations, 24)))
    print(f"Clustering and binning a million rotations: {taken:.1f} s")


if __name__ == "__main__":
    main()
