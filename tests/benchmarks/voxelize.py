"""Our voxelizer beside trimesh's, on the same loaded meshes.

python -m tests.benchmarks.voxelize [FOLDER_OF_SH3F_LIBRARIES] [--every N]
"""

import sys
import time
from pathlib import Path

import click
import numpy as np
import trimesh
from tqdm import tqdm

from data_tools.sources.sh3f import list_library
from data_tools.voxels import GRID_SIDE, voxelize

TARGET = 20


def seconds(function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def with_trimesh(mesh):
    """A pitch of 1/31 gives trimesh's centred cells a grid of about 32 a side."""
    return mesh.voxelized(1 / (GRID_SIDE - 1)).fill().matrix


@click.command()
@click.argument("folder", default="/usr/share/sweethome3d/furniture")
@click.option("--every", default=1, help="Take every Nth model: trimesh needs about a second for each.")
def main(folder, every):
    entries = [entry for path in sorted(Path(folder).glob("*.sh3f")) for entry in list_library(path)]
    if not entries:
        sys.exit(f"{folder} holds no .sh3f libraries")
    warm_up = trimesh.creation.box()
    voxelize(warm_up.vertices, warm_up.faces)
    with_trimesh(warm_up)

    rows = []
    for entry in tqdm(entries[::every]):
        mesh = entry.load().mesh
        theirs = trimesh.Trimesh(mesh.vertices + 0.5, mesh.faces, process=False)
        rows.append((len(mesh.faces), seconds(voxelize, mesh.vertices, mesh.faces), seconds(with_trimesh, theirs)))
    faces, ours, theirs = np.array(rows).T
    for name, chosen in (
        ("all", faces > 0),
        ("under 1,000 faces", faces < 1000),
        ("over 20,000 faces", faces > 20_000),
    ):
        if chosen.any():
            mine, peer = ours[chosen].mean() * 1000, theirs[chosen].mean() * 1000
            print(f"{name}: {chosen.sum()} models, f3dkit {mine:.2f} ms, trimesh {peer:.0f} ms, {peer / mine:.0f}x")
    if theirs.sum() < TARGET * ours.sum():
        sys.exit(f"Below the target of {TARGET}x")


if __name__ == "__main__":
    main()
