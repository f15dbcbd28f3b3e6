"""Proposals, rotation bins and baselines."""

from itertools import product

import numpy as np
from scipy.spatial.transform import Rotation

from data_tools.baselines import mean_shape
from data_tools.boxes import box_iou
from data_tools.frames import geodesic_deg
from data_tools.proposals import edge_boxes
from data_tools.rotation_bins import binning_error_deg, cluster_rotations
from data_tools.store.workspace import Workspace
from data_tools.views import Objects


def test_edge_boxes_find_a_rectangle_and_nothing_in_a_blank():
    image = np.full((240, 320, 3), 200, np.uint8)
    assert edge_boxes(image, 100).shape == (0, 4)
    image[60:150, 100:240] = (30, 90, 40)
    assert box_iou(edge_boxes(image, 100)[:3], np.array([[100, 60, 240, 150]])).max() > 0.85


def test_reported_recall_is_the_real_one(prepared, dataset):
    samples = [sample for split in ("train", "val", "test") for sample in dataset.samples(split)]
    best = np.concatenate([box_iou(s.objects.box_2d, dataset.proposals(s)).max(1, initial=0) for s in samples])
    assert Workspace(prepared).summary("proposals")["recall"] == (best >= 0.7).mean() > 0.4


def test_no_single_swap_improves_the_medoids():
    rotations = Rotation.random(60, random_state=1).as_quat()
    medoids = cluster_rotations(rotations, 5)
    assert all((rotations == medoid).all(1).any() for medoid in medoids)
    cost = binning_error_deg(rotations, medoids).sum()
    for index, candidate in product(range(5), rotations):
        swapped = np.r_[np.delete(medoids, index, axis=0), [candidate]]
        assert geodesic_deg(rotations[:, None], swapped[None]).min(1).sum() > cost - 0.01


def test_clusters_are_found_whatever_the_quaternions_signs():
    rng = np.random.default_rng(0)
    centres = Rotation.from_euler("y", [[0], [90], [180], [270]], degrees=True)
    rotations = (centres[rng.integers(4, size=400)] * Rotation.from_rotvec(rng.normal(0, 0.03, (400, 3)))).as_quat()
    medoids = cluster_rotations(rotations * rng.choice([-1, 1], (400, 1)), 4)
    assert binning_error_deg(centres.as_quat(), medoids).max() < 2


def test_the_mean_shape_has_the_median_volume():
    first = lambda count: np.arange(10) < count  # noqa: E731
    assert mean_shape([(first(2), 1), (first(5), 1), (first(9), 1)]).tolist() == first(5).tolist()
    assert mean_shape([(first(2), 5), (first(5), 1), (first(9), 1)]).tolist() == first(2).tolist()


def test_bins_and_baselines_come_from_the_training_split(dataset):
    objects = Objects.concatenate([sample.objects for sample in dataset.samples("train")])
    assert len(dataset.rotation_bins_wxyz) == 24
    assert all((objects.rotation_wxyz == medoid).all(1).any() for medoid in dataset.rotation_bins_wxyz)
    for row, category in enumerate(dataset.baselines.category):
        members = objects[objects.category == category]
        np.testing.assert_allclose(dataset.baselines.median_scale_m[row], np.median(members.size_m, axis=0))
        np.testing.assert_array_equal(
            dataset.baselines.mean_shape[row], mean_shape((g, 1) for g in dataset.shapes.grids(members))
        )
