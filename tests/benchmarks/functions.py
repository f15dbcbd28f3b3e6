"""The public functions that have no benchmark of their own, on small and large inputs, beside peers where any exist.

python -m tests.benchmarks.functions PHOTO
"""

import io
import tempfile
from functools import partial
from pathlib import Path

import click
import numpy as np
import torch
import trimesh
from scipy.optimize import linprog
from scipy.spatial import ConvexHull, HalfspaceIntersection
from scipy.spatial.transform import Rotation
from trimesh.exchange import binvox

import f3dkit
from data_tools.binvox import Binvox
from data_tools.cuboids import CORNERS, cuboid, cuboid_iou
from data_tools.frames import move_points
from data_tools.photos import read_photo, resized
from data_tools.voxels import voxelize
from f3dkit.evaluation import metrics
from f3dkit.export.formats import SUFFIXES, export
from f3dkit.losses import factors_to_points
from f3dkit.scene import Scene
from tests.benchmarks.timing import in_turns, report

RNG = np.random.default_rng(11)


def compare(work, ours, peer=None, theirs=None, rounds=5):
    if peer:
        ours_s, peer_s = in_turns([ours, theirs], rounds)
        report(work, ours_s, peer, peer_s)
    else:
        print(f"{work}: {in_turns([ours], rounds)[0]:.4g} s.", flush=True)


def iou_by_qhull(a, b):
    hulls = [ConvexHull(move_points(box, CORNERS)) for box in (a, b)]
    planes = np.concatenate([hull.equations for hull in hulls])
    *inside, margin = linprog([0, 0, 0, -1], np.c_[planes[:, :3], np.ones(24)], -planes[:, 3], bounds=(None, None)).x
    shared = ConvexHull(HalfspaceIntersection(planes, np.array(inside)).intersections).volume if margin > 1e-9 else 0
    return shared / (hulls[0].volume + hulls[1].volume - shared)


def measures(count):
    a, b = RNG.random((2, count, 32, 32, 32), np.float32) < 0.3
    by_sums = lambda: np.count_nonzero(a & b, (1, 2, 3)) / np.count_nonzero(a | b, (1, 2, 3))  # noqa: E731
    compare(f"voxel_iou, {count} pairs", partial(metrics.voxel_iou, a, b), "numpy's counts", by_sums)
    p, q = (Rotation.random(100 * count, RNG).as_quat(scalar_first=True) for _ in range(2))
    by_scipy = lambda: (Rotation.from_quat(p).inv() * Rotation.from_quat(q)).magnitude()  # noqa: E731
    compare(f"rotation_error_deg, {len(p)} pairs", partial(metrics.rotation_error_deg, p, q), "scipy", by_scipy)
    for function in (metrics.translation_error_m, metrics.scale_error):
        compare(f"{function.__name__}, {len(p)} pairs", partial(function, *RNG.uniform(0.2, 3, (2, len(p), 3))))
    boxes = [cuboid(wxyz, RNG.normal(0, 0.4, 3), RNG.uniform(0.4, 2, 3)) for wxyz in p[: count + 1]]
    ours, theirs = (
        lambda iou=iou: list(map(iou, boxes, boxes[1:], strict=False)) for iou in (cuboid_iou, iou_by_qhull)
    )
    np.testing.assert_allclose(ours(), theirs(), atol=1e-6)
    compare(f"cuboid_iou, {count} pairs", ours, "scipy's half-spaces", theirs, rounds=1)
    factors = torch.rand(count // 4 + 1, 32, 32, 32), torch.eye(3)[None], torch.ones(1, 3), torch.zeros(1, 3)
    compare(f"factors_to_points, {len(factors[0])} shapes", partial(factors_to_points, *factors))


def grids(sections):
    mesh = trimesh.creation.torus(0.33, 0.15, sections, sections)
    ours, theirs = partial(voxelize, mesh.vertices, mesh.faces), lambda: mesh.copy().voxelized(1 / 32).fill().matrix
    compare(f"voxelize, {len(mesh.faces)} faces", ours, "trimesh", theirs, rounds=1)
    file = Binvox(voxelize(mesh.vertices, mesh.faces, side=min(sections * 2, 256)))
    data, other = file.to_bytes(), trimesh.voxel.VoxelGrid(file.grid)
    compare(f"Binvox.to_bytes, side {len(file.grid)}", file.to_bytes, "trimesh", partial(binvox.export_binvox, other))
    theirs = lambda: binvox.load_binvox(io.BytesIO(data)).matrix  # noqa: E731
    compare(f"Binvox.from_bytes, side {len(file.grid)}", partial(Binvox.from_bytes, data), "trimesh", theirs)


def scenes(predictor, pixels, folder):
    scene, size = predictor(pixels), "{1}×{0}".format(*pixels.shape)
    compare(f"Predicting {len(scene.objects)} objects at {size}", partial(predictor, pixels), rounds=3)
    for name in SUFFIXES:
        compare(f"export to {name} at {size}", partial(export, scene, pixels, folder, "scene", [name]), rounds=3)
    compare("Scene.load", partial(Scene.load, Path(folder, "scene.json")))


@click.command()
@click.argument("photo", type=click.Path(exists=True, path_type=Path))
def main(photo):
    for count, sections in ((10, 16), (1000, 250)):
        measures(count)
        grids(sections)
    compare("f3dkit.load", f3dkit.load, rounds=1)
    with tempfile.TemporaryDirectory() as folder:
        for size in ((640, 480), (4032, 3024)):
            scenes(f3dkit.load(), resized(read_photo(photo).pixels, *size), folder)


if __name__ == "__main__":
    main()
