"""How the two scene measures rank answers made from the truth: python -m tests.benchmarks.scene_measures WORKSPACE"""

import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation
from tabulate import tabulate

from data_tools.dataset import Dataset
from data_tools.frames import matrix_from_wxyz, wxyz_from_matrix
from data_tools.settings import SPLITS
from data_tools.store.workspace import Workspace
from f3dkit.evaluation.comparison import true_scene
from f3dkit.evaluation.scene_iou import scene_samples, view_iou
from f3dkit.evaluation.scene_quality import scene_quality
from f3dkit.scene import SceneObjects

NOISES = (0, 0.5, 1, 2)  # times these standard deviations:
SHIFT_M, YAW_DEG, SIZE_LOG2 = 0.15, 10, 0.15
DRAWS = 3


def with_pose_noise(objects, rng, noise=1.0):
    yaws = Rotation.from_euler("y", rng.normal(0, noise * YAW_DEG, (len(objects), 1)), degrees=True).as_matrix()
    factors = 2 ** rng.normal(0, noise * SIZE_LOG2, (len(objects), 3))
    return replace(
        objects,
        translation_m=objects.translation_m + rng.normal(0, noise * SHIFT_M, (len(objects), 3)),
        rotation_wxyz=wxyz_from_matrix(matrix_from_wxyz(objects.rotation_wxyz) @ yaws),
        size_m=objects.size_m * factors,
        voxel_extent_m=objects.voxel_extent_m * factors,
    )


def answers(found):
    far = replace(found, translation_m=found.translation_m + 20)
    return {
        "true shapes": found,
        "solid boxes": replace(found, voxels=np.ones_like(found.voxels)),
        "thickened shapes": replace(found, voxels=ndimage.maximum_filter(found.voxels > 0, (1, 3, 3, 3))),
        "true shapes, and as many false ones far away": SceneObjects.concatenate([found, far]),
    }


def main(root):
    dataset, rng, scores = Dataset(Workspace(root)), np.random.default_rng(0), defaultdict(list)
    samples = scene_samples([sample for split in SPLITS for sample in dataset.samples(split)])
    for sample in samples:
        truth, grids = true_scene(dataset, sample).objects, dataset.shapes.grids(sample.objects)
        for noise in np.repeat(NOISES, DRAWS):
            for name, found in answers(with_pose_noise(truth, rng, noise)).items():
                both = view_iou(dataset, sample, found), scene_quality(found, sample.view.objects, grids)
                scores[noise, name].append(both)
    rows = [(*key, np.median(own, 0)[0], np.mean(own, 0)[1]) for key, own in scores.items()]
    print(f"{len(samples)} views")
    print(tabulate(rows, ["Noise", "Answer", "Median scene IoU", "Mean scene quality"], floatfmt=".3f"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
