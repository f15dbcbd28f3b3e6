import numpy as np
import pytest

from data_tools.binvox import Binvox
from data_tools.dataset import Dataset
from data_tools.store.workspace import Workspace
from tests.conftest import run_f3d

HEADER = b"#binvox 1\ndim 2 2 2\ntranslate 1 2 3\nscale 4\ndata\n"


def test_y_varies_fastest_then_z_then_x():
    for first_filled, cell in ((1, [0, 1, 0]), (2, [0, 0, 1]), (4, [1, 0, 0])):
        read = Binvox.from_bytes(HEADER + bytes([0, first_filled, 1, 1, 0, 7 - first_filled]))
        assert np.argwhere(read.grid).tolist() == [cell]
        vertices = read.surface().vertices
        np.testing.assert_allclose((vertices.min(0) + vertices.max(0)) / 2, (np.array(cell) + 0.5) * 2 + (1, 2, 3))


@pytest.mark.parametrize("share", [0, 0.001, 0.5, 1])
def test_round_trip(share):
    grid = np.random.default_rng(0).random((20, 20, 20)) < share
    read = Binvox.from_bytes(Binvox(grid, (0.1, -2, 3), 1.7).to_bytes())
    assert (read.grid == grid).all() and (read.corner, read.scale) == ((0.1, -2, 3), 1.7)


def test_old_and_version_2_files():
    read = Binvox.from_bytes(b"#binvox 2\n# a comment\ndim 2 2 2\ndata\n" + bytes([200, 8]))
    assert read.grid.all() and read.scale == 1


@pytest.mark.parametrize(
    "data", [b"", HEADER + bytes([1, 7]), HEADER + bytes([1, 9]), HEADER.replace(b"2 2 2", b"9999 " * 3)]
)
def test_bad_files_are_refused(data):
    with pytest.raises(ValueError):
        Binvox.from_bytes(data)


def test_the_command_exports_every_grid(scratch, tmp_path):
    run_f3d("preprocess", "voxelize", "--binvox", tmp_path / "grids", "--workspace", scratch)
    dataset = Dataset(Workspace(scratch))
    assert len(list((tmp_path / "grids").glob("*.binvox"))) == len(dataset.models)
    model_id = dataset.models[0].id
    read = Binvox.from_bytes((tmp_path / f"grids/{model_id.replace('/', '__')}.binvox").read_bytes())
    assert (read.grid == dataset.shapes.grid(model_id)).all()
