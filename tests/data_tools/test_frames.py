import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from data_tools.boxes import box_iou, mirror_boxes
from data_tools.frames import Camera, axis_rotation, matrix_from_wxyz, wxyz_from_matrix
from data_tools.render.cameras import camera_pose


def test_quaternions_put_w_first_and_round_trip():
    np.testing.assert_allclose(wxyz_from_matrix(axis_rotation("y", np.pi / 2)), [0.5**0.5, 0, 0.5**0.5, 0], atol=1e-12)
    rotations = Rotation.random(50, random_state=0).as_matrix()
    np.testing.assert_allclose(matrix_from_wxyz(wxyz_from_matrix(rotations)), rotations, atol=1e-12)


@pytest.mark.parametrize("axis", "xyz")
def test_axis_rotation_matches_scipy(axis):
    np.testing.assert_allclose(axis_rotation(axis, 0.7), Rotation.from_euler(axis, 0.7).as_matrix(), atol=1e-12)


def test_rays_project_to_pixel_centres():
    camera = Camera(8, 6, 7.0, 9.0, 3.2, 2.9)
    np.testing.assert_allclose(camera.project(camera.rays() * 3)[4, 5], (5.5, 4.5), atol=1e-5)


def test_an_upright_object_facing_a_level_camera():
    R_world_camera = camera_pose(np.zeros(3), heading=np.pi, tilt=0, roll=0)[:3, :3]
    np.testing.assert_allclose(np.abs(wxyz_from_matrix(R_world_camera.T)), (0, 1, 0, 0), atol=1e-12)
    assert camera_pose(np.zeros(3), 1.0, tilt=0.2, roll=0)[1, 2] == pytest.approx(-np.sin(0.2))


def test_box_iou_matches_counting_pixels():
    corners = np.random.default_rng(0).integers(0, 12, (20, 2))
    boxes = np.c_[corners, corners + np.random.default_rng(1).integers(1, 9, (20, 2))]
    pixels = [{(x, y) for x in range(x1, x2) for y in range(y1, y2)} for x1, y1, x2, y2 in boxes]
    np.testing.assert_allclose(box_iou(boxes, boxes), [[len(a & b) / len(a | b) for b in pixels] for a in pixels])
    assert mirror_boxes(np.array([[0, 1, 2, 3]]), 10).tolist() == [[8, 1, 10, 3]]
