"""`f3d inspect` on photos with class maps, and what its pictures show."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

from data_tools.frames import Camera, axis_rotation, transform
from data_tools.inspection import sheets
from data_tools.inspection.findings import Finding, examples
from data_tools.views import View
from tests.benchmarks.copies import cropped
from tests.data_tools.sources.test_omni3d import write_set
from tests.data_tools.sources.test_rgbd import CEILING, FLOOR, INTRINSICS, millimetres, pose, render, save
from tests.data_tools.test_picture_hash import picture


def import_rgbd(imported, folder, split, pixels, depth_scale=1.0, floor_label=FLOOR):
    depth_m, labels = render(pose())
    save(folder / f"images/{folder.name}.png", np.asarray(Image.fromarray(pixels).resize((160, 120))))
    save(folder / f"depth/{folder.name}.png", millimetres(depth_m * depth_scale))
    save(folder / f"labels/{folder.name}.png", np.where(labels == FLOOR, floor_label, labels).astype(np.uint8))
    imported.run("import", "rgbd", folder, *INTRINSICS, "--labels", "nyu40", "--split", split)


def test_a_cropped_mirror_image_is_found_across_readers_and_shown_beside_its_original(tmp_path, imported, monkeypatch):
    import_rgbd(imported, tmp_path / "hall", "train", picture(0))
    assert imported.findings(status=0) == [] and (imported.root / "inspect/views-train.png").exists()

    file = write_set(tmp_path / "boxed", [], 2, name="test.json")
    copy = cropped(picture(0), (0.02, 0.08, 0.07, 0.01))[:, ::-1]
    Image.fromarray(copy).resize((160, 120)).save(tmp_path / "boxed/images/2.jpg", quality=50)
    imported.run("import", "omni3d", file)
    drawn = []
    monkeypatch.setattr(sheets, "_draw_truth", lambda axes, sample, classes: drawn.append(sample.view.id))
    assert [finding["views"] for finding in imported.findings(status=1)] == [["hall", "2"]]
    assert drawn[-2:] == ["hall", "2"] and (imported.root / "inspect/flagged.png").exists()


@pytest.mark.parametrize(("check", "fault"), [("units", {"depth_scale": 2.54}), ("up", {"floor_label": CEILING})])
def test_wrong_depth_units_and_swapped_labels_are_flagged(tmp_path, imported, check, fault):
    import_rgbd(imported, tmp_path / "hall", "train", picture(0), **fault)
    assert [finding["check"] for finding in imported.findings(status=1)] == [check]


def test_many_findings_of_one_check_leave_room_for_the_others():
    findings = [Finding("boxes", "", "", (str(number // 2),)) for number in range(50)]
    findings += [Finding("voxels", "a model that no view shows", ""), Finding("leaks", "", "", ("a", "b"))]
    assert [finding.views for finding in examples(findings, 3)] == [("0",), ("a", "b"), ("12",)]


def test_a_cameras_arrow_points_where_it_looks():
    looking_down_along_x = axis_rotation("y", np.pi / 2) @ axis_rotation("x", 0.9) @ axis_rotation("z", np.pi)
    T_world_camera = transform(looking_down_along_x, np.array([2, 1.5, 3]))
    axes = Figure().subplots()
    sheets._draw_camera(axes, View("", "", "test", Camera.centred(160, 120, 120), T_world_camera, 0, None))
    (arrow,) = axes.texts
    np.testing.assert_allclose([arrow.xyann, arrow.xy], [(2, 3), (2.9, 3)], atol=1e-6)
