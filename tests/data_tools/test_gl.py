import os
from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import maximum_filter, minimum_filter

from data_tools.dataset import Dataset
from data_tools.errors import InputError
from data_tools.render.stage import Stage
from data_tools.store.houses import open_library, read_houses
from data_tools.store.workspace import Workspace
from tests.conftest import run_f3d


@pytest.fixture(autouse=True)
def _needs_gl():
    try:
        from data_tools.render.gl import open_context

        open_context()
    except InputError as error:
        if os.environ.get("F3D_TEST_GL"):
            raise
        pytest.skip(str(error))


def assert_same_away_from_edges(rays, gl):
    ranges = (
        maximum_filter(m, 3, axes=(0, 1)) - minimum_filter(m, 3, axes=(0, 1)) for m in (rays.instance, rays.normal)
    )
    inner = (next(ranges) == 0) & (next(ranges).max(-1) < 0.3)
    agree = (
        (gl.instance == rays.instance)
        & (np.abs(gl.depth_m - rays.depth_m) < 0.002)
        & ((gl.normal * rays.normal).sum(-1) > 0.99)
    )
    assert inner.mean() > 0.5 and agree[inner].mean() > 0.999 and agree.mean() > 0.99
    assert (np.abs(gl.layout_depth_m - rays.layout_depth_m) < 0.002).mean() > 0.995


def test_the_renderers_agree_through_the_command(scratch, dataset):
    run_f3d("preprocess", "render", "--renderer", "gl", "--workspace", scratch, "--workers", 1)
    drawn = Dataset(Workspace(scratch)).samples("train")
    for rays, gl in zip(dataset.samples("train"), drawn, strict=True):
        assert rays.pictures.shard.name != gl.pictures.shard.name
        assert_same_away_from_edges(rays.pictures.maps(), gl.pictures.maps())
        assert np.abs(rays.pictures.image().astype(int) - gl.pictures.image()).mean() < 2


def test_an_off_centre_camera_with_unequal_focal_lengths(prepared, dataset):
    workspace, view = Workspace(prepared), dataset.samples("train")[0].view
    house = next(h for path in workspace.shards("houses") for h in read_houses(path) if h.info.id == view.house_id)
    camera, pose = replace(view.camera, width=171, cx=60.3, cy=71.8, fy=view.camera.fy * 1.2), view.T_world_camera
    stages = (Stage(house, open_library(tuple(workspace.shards("models"))).mesh, name) for name in ("rays", "gl"))
    assert_same_away_from_edges(*(stage.maps(camera, pose, stage.viewer.rasterise(camera, pose)) for stage in stages))
