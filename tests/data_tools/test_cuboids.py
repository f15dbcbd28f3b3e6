import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from data_tools.cuboids import cuboid, cuboid_iou, projected_bounds
from data_tools.frames import Camera, move_points

UPRIGHT = np.array([1.0, 0, 0, 0])


@pytest.mark.parametrize("seed", range(12))
def test_iou_matches_counting_points(seed):
    rng = np.random.default_rng(seed)
    a, b = (
        cuboid(Rotation.random(random_state=rng).as_quat(), rng.normal(0, 0.2, 3), rng.uniform(0.3, 2, 3)) for _ in "ab"
    )
    in_b = move_points(np.linalg.inv(b) @ a, rng.uniform(-0.5, 0.5, (200_000, 3)))
    shared = (np.abs(in_b) < 0.5).all(1).mean() * np.linalg.det(a)
    assert cuboid_iou(a, b) == pytest.approx(shared / (np.linalg.det(a) + np.linalg.det(b) - shared), abs=0.005)


@pytest.mark.parametrize(("shift", "size", "iou"), [(0, 1, 1), (0.5, 1, 1 / 3), (1, 1, 0), (5, 1, 0), (0, 0.5, 1 / 8)])
def test_iou_with_shared_faces(shift, size, iou):
    a, b = cuboid(UPRIGHT, np.zeros(3), np.ones(3)), cuboid(UPRIGHT, np.array([shift, 0, 0]), np.full(3, size))
    assert cuboid_iou(a, b) == pytest.approx(iou, abs=1e-6)


def test_a_box_that_passes_the_camera_is_cut_not_wrapped():
    box = cuboid(UPRIGHT, np.array([1.0, 0, 0]), np.array([1.0, 1, 8]))
    np.testing.assert_allclose(projected_bounds(box, Camera.centred(100, 100, 80)), (60, 0, 100, 100))
