from dataclasses import fields
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.linalg import logm
from scipy.spatial.transform import Rotation

from data_tools.frames import axis_rotation, matrix_from_wxyz, wxyz_from_matrix
from f3dkit.evaluation import metrics
from f3dkit.evaluation.bootstrap import Houses, estimate
from f3dkit.evaluation.maps import layout_errors
from f3dkit.evaluation.objects import ObjectErrors
from f3dkit.evaluation.scene_iou import object_points, scene_iou


def test_voxel_iou_matches_sets():
    a, b = np.random.default_rng(0).random((2, 5, 4, 4, 4)) < 0.3
    a[0] = b[0] = False
    cells = [[set(map(tuple, np.argwhere(grid))) for grid in pair] for pair in zip(a, b, strict=True)]
    np.testing.assert_allclose(metrics.voxel_iou(a, b), [len(p & q) / max(len(p | q), 1) for p, q in cells])


def test_rotation_error_is_the_thesis_matrix_logarithm():
    a, b = Rotation.random(40, random_state=0).as_quat().reshape(2, 20, 4)
    pairs = zip(matrix_from_wxyz(a), matrix_from_wxyz(b), strict=True)
    naive = [np.degrees(np.linalg.norm(logm(p.T @ q)) / 2**0.5) for p, q in pairs]
    np.testing.assert_allclose(metrics.rotation_error_deg(a, b), naive, atol=1e-6)
    np.testing.assert_allclose(metrics.rotation_error_deg(a, -2 * a), 0, atol=1e-5)


def test_cases_worked_out_on_paper():
    assert metrics.translation_error_m(np.array([1, 2, 3]), np.array([4, 6, 3])) == 5
    assert metrics.scale_error(np.array([2, 0.25, 3]), np.array([1, 1, 3])) == 1  # (1 + 2 + 0) / 3
    pictures = SimpleNamespace(layout_depth_m=lambda: np.array([[4.0, 1.0], [2.0, 0.0]]))  # 0 is not scored
    errors = layout_errors(
        SimpleNamespace(view=SimpleNamespace(has_maps=True), pictures=pictures), np.full((1, 1), 2.0)
    )
    assert errors == pytest.approx({"inverse_depth_l1": 0.75 / 3, "depth_mean_m": 1, "depth_relative": 1.5 / 3})


def test_thresholds_are_strict_and_missing_factors_are_null():
    columns = {field.name: np.full(4, np.nan) for field in fields(ObjectErrors)} | {
        "house": np.full(4, "a"),
        "shape_iou": np.array([0.1, 0.25, 0.35, 0.9]),
        "rotation_deg": np.array([1, 9, 30, 180]),
        "scale": np.array([0.1, 0.2, 0.4, 0.5]),
    }
    expected = {
        "count": 4,
        **{"shape_pass_share": 0.5, "shape_above_0.5": 0.25, "shape_iou_median": 0.3, "shape_iou_mean": 0.4},
        **{"rotation_pass_share": 0.5, "rotation_within_10deg": 0.5, "rotation_within_5deg": 0.25},
        **{"rotation_median_deg": 19.5, "rotation_mean_deg": 55},
        **{"scale_pass_share": 0.75, "scale_within_0.3": 0.5, "scale_within_0.2": 0.25},
        **{"scale_median": 0.3, "scale_mean": 0.3},
    }
    figures = {key: estimate(draws) for key, draws in ObjectErrors(**columns).factor_figures(Houses(["a"])).items()}
    assert figures == pytest.approx(dict.fromkeys(figures) | expected)


def test_object_points_follow_the_pose():
    grid = np.zeros((2, 2, 2), bool)
    grid[1, 0, 1] = True  # at (0.25, -0.25, 0.25), so (1, -2, 3) in metres
    quarter_turn = wxyz_from_matrix(axis_rotation("y", np.pi / 2))
    points = object_points([grid], np.array([[4, 8, 12]]), quarter_turn[None], np.array([[10, 20, 30]]))
    np.testing.assert_allclose(points, [[13, 18, 29]])


def test_scene_iou_on_paper():
    truth = np.argwhere(np.ones((40, 40, 40))) * 0.02 + (3.3, 0, -7.1)  # a cube of 10 cells a side
    assert scene_iou(truth, truth) == 1
    assert scene_iou(truth + np.array([0.4, 0, 0]), truth) == pytest.approx(5 / 15)
    assert scene_iou(truth - np.array([0.4, 0, 0]), truth) == pytest.approx(5 / 10)  # half falls outside the grid
    assert scene_iou(np.zeros((0, 3)), truth) == 0


def test_scene_iou_matches_sets():
    predicted, truth = np.random.default_rng(0).uniform(0, (6, 3, 0.2), (2, 4000, 3))

    def cells(points):
        found = {tuple(int(value // 0.08) for value in point) for point in points - truth.min(0)}
        return {(x, y, z) for x, y, z in found if 0 <= x < 64 and 0 <= y < 32 and 0 <= z < 64}

    p, q = cells(predicted), cells(truth)
    assert scene_iou(predicted, truth) == pytest.approx(len(p & q) / len(p | q))
