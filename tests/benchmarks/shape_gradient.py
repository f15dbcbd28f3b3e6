"""Whether the point losses' gradient keeps a shape, and which shape the losses prefer when the pose is wrong.

python -m tests.benchmarks.shape_gradient
"""

import numpy as np
import torch
from scipy.spatial.transform import Rotation

from f3dkit.losses import chamfer_distance, earth_movers_distance
from f3dkit.losses.points.clouds import placed
from tests.shape_descent import armchair, descend, gradients, iou, points, thickened

TRUTH = armchair(32, thickness=4)
COUNTS = {chamfer_distance: 1024, earth_movers_distance: 512}
DRAWS = 144
MEDIAN_OF_LENGTH = 1.538  # of three standard normal numbers


def descents(distance, count):
    erodes = gradients(distance, TRUTH, TRUTH, DRAWS, count).sum((1, 2, 3)) > 0
    print(f"  at the truth, {erodes.sum()} of {DRAWS} gradients say erode")
    for cells in (0, -1, 1):
        start = thickened(TRUTH, cells)
        overlap, share = descend(distance, start, TRUTH, count, steps=200, draws=8, rate=0.2)
        print(f"  descent from {cells:+} cells: IoU {iou(start, TRUTH):.2f} to {overlap:.2f}, {share:.2f} of the cells")


def preferences(distance, count, rotation_deg, translation):
    """With no gradient: the mean distance of each thickness, under errors of those medians. The chair's side is 1."""
    rng = np.random.default_rng(0)
    turns = Rotation.from_rotvec(rng.normal(0, rotation_deg / MEDIAN_OF_LENGTH, (DRAWS, 3)), degrees=True).as_matrix()
    shifts = rng.normal(0, translation / MEDIAN_OF_LENGTH, (DRAWS, 3))
    pose, means = (torch.tensor(turns).float(), torch.ones(DRAWS, 3), torch.tensor(shifts).float()), []
    for cells in (-1, 0, 1, 2, 4, 8):
        shape, generator = thickened(TRUTH, cells), torch.Generator().manual_seed(0)
        own, true = (points(grid, DRAWS, count, generator) for grid in (shape, TRUTH))
        means.append(f"{cells:+} cells (IoU {iou(shape, TRUTH):.2f}) {distance(placed(own, *pose), true).mean():.4f}")
    print(f"  {rotation_deg}° and {translation} out: {', '.join(means)}")


if __name__ == "__main__":
    for distance, count in COUNTS.items():
        print(distance.__name__)
        descents(distance, count)
        for errors in ((0, 0), (8, 0), (8, 0.3)):
            preferences(distance, count, *errors)
