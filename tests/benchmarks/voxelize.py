"""Voxelizing 2,549 mesh files by command, beside a trimesh loop that loads, voxelizes and fills them.

python -m tests.benchmarks.voxelize [FOLDER_OF_SH3F_LIBRARIES] [--every N]
"""

import tempfile
from itertools import cycle, islice
from pathlib import Path

import click
import numpy as np
import trimesh

from data_tools.sources.sh3f import list_library
from data_tools.voxels import GRID_SIDE
from tests.benchmarks.timing import command, report, seconds

MODELS = 2549  # as SUNCG has


def with_trimesh(path):
    """A pitch of 1/31 of the longest side gives trimesh's centred cells a grid of about 32 a side."""
    mesh = trimesh.load_mesh(path, process=False)
    return mesh.voxelized(mesh.extents.max() / (GRID_SIDE - 1)).fill().matrix


def write_models(libraries, folder):
    """The catalogue's, over and over, each time a little larger so that no two files are the same."""
    models = [entry.load() for path in sorted(libraries.glob("*.sh3f")) for entry in list_library(path)]
    folder.mkdir(parents=True)
    for index, model in enumerate(islice(cycle(models), MODELS)):
        vertices = model.mesh.vertices * np.divide(model.info.size_m, max(model.info.size_m)) * (1 + index / 1e4)
        trimesh.Trimesh(vertices, model.mesh.faces, process=False).export(folder / f"{index}.ply")
    return sorted(folder.iterdir())


@click.command()
@click.argument("libraries", default="/usr/share/sweethome3d/furniture", type=click.Path(exists=True, path_type=Path))
@click.option("--every", default=1, help="Time trimesh on every Nth model, and scale up: it needs a second for each.")
def main(libraries, every):
    with tempfile.TemporaryDirectory() as folder:
        paths = write_models(libraries, Path(folder, "meshes", "chair"))
        common = ("--workspace", Path(folder, "workspace"), "--workers", 1)
        reading_s, _ = command("generate", "--preset", "demo", "--rooms", 1, "--catalog", paths[0].parents[1], *common)
        ours_s, _ = command("preprocess", "voxelize", "--fit", "cube", *common)
        peer_s = np.mean([seconds(with_trimesh, path) for path in paths[::every]]) * MODELS
    report("f3d preprocess voxelize, on one core", ours_s, "trimesh", peer_s)
    report("With reading the files into the workspace", ours_s + reading_s, "trimesh", peer_s)


if __name__ == "__main__":
    main()
