from itertools import product

import numpy as np
import pytest
import trimesh
from scipy.optimize import linprog

from data_tools.voxels import cell_centres, grid_fill, voxelize
from tests.fixtures import cuboid


def grid_of(mesh, side=32):
    return voxelize(mesh.vertices, mesh.faces, side)


def block(low, high):
    grid = np.zeros((32, 32, 32), bool)
    grid[tuple(map(slice, low, high, strict=True))] = True
    return grid


@pytest.mark.parametrize("seed", range(4))
def test_a_triangle_fills_exactly_the_cells_that_it_touches(seed):
    corners = np.random.default_rng(seed).uniform(-0.5, 0.5, (3, 3))
    naive = np.zeros((5, 5, 5), bool)
    for cell in product(range(5), repeat=3):  # is some convex mix of the corners inside the cell?
        low = np.array(cell) / 5 - 0.5
        naive[cell] = linprog(
            np.zeros(3), np.r_[corners.T, -corners.T], np.r_[low + 0.2, -low], [[1, 1, 1]], [1]
        ).success
    np.testing.assert_array_equal(voxelize(corners, np.array([[0, 1, 2]]), 5), naive)


def test_a_cuboid_is_solid_and_indexed_x_y_z():
    mesh = cuboid((-0.5, -0.1, 0.2), (0.01, 0.5, 0.3))
    np.testing.assert_array_equal(grid_of(mesh), block((0, 12, 22), (17, 32, 26)))
    assert grid_of(cuboid([-0.5] * 3, [0.5] * 3)).all()


def test_a_ball_lies_between_its_inner_and_outer_bounds():
    grid = grid_of(trimesh.creation.icosphere(3, 0.4))
    radius = np.linalg.norm(cell_centres(np.ones_like(grid)), axis=1).reshape(grid.shape)
    assert grid[radius < 0.39].all() and not grid[radius > 0.4 + 3**0.5 / 64].any()


def test_thin_legs_survive_and_the_space_between_them_stays_empty():
    legs = [cuboid((x, -0.5, z), (x + 0.001, 0.4, z + 0.001)) for x, z in product((-0.42, 0.42), repeat=2)]
    grid = grid_of(trimesh.util.concatenate([*legs, cuboid((-0.5, 0.41, -0.5), (0.5, 0.5, 0.5))]))
    assert (grid[:, :29].sum((0, 2)) == 4).all() and grid[:, 29:].all()


@pytest.mark.parametrize(("axis", "side"), list(product(range(3), (-1, 1))))
def test_a_box_that_lacks_a_face_is_still_solid(axis, side):
    mesh = cuboid([-0.3] * 3, [0.3] * 3)
    opened = voxelize(mesh.vertices, mesh.faces[mesh.face_normals[:, axis] * side < 0.5])
    np.testing.assert_array_equal(opened, block([6] * 3, [26] * 3))


def test_winding_does_not_matter_to_a_closed_mesh():
    mesh = trimesh.creation.icosphere(2, 0.4)
    flipped = np.random.default_rng(0).random((len(mesh.faces), 1)) < 0.5
    for faces in (np.where(flipped, mesh.faces[:, ::-1], mesh.faces), np.r_[mesh.faces, mesh.faces[:, ::-1]]):
        assert voxelize(mesh.vertices, faces)[grid_of(mesh)].all()


def test_a_cupboard_with_real_walls_keeps_its_hollow():
    walls = [cuboid((-0.5, -0.5, -0.5), (0.5, 0.5, -0.45))]
    for a, b in ((-0.5, -0.45), (0.45, 0.5)):
        walls += [cuboid((a, -0.5, -0.5), (b, 0.5, 0.5)), cuboid((-0.5, a, -0.5), (0.5, b, 0.5))]
    np.testing.assert_array_equal(grid_of(trimesh.util.concatenate(walls)), ~block((2, 2, 2), (30, 30, 32)))


def test_the_cube_fit_keeps_proportions():
    size = np.array([2.0, 0.5, 1.0])
    assert grid_fill(size, "tight").tolist() == [1, 1, 1]
    mesh = cuboid([-0.5] * 3, [0.5] * 3)
    np.testing.assert_array_equal(
        voxelize(mesh.vertices * grid_fill(size, "cube"), mesh.faces), block((0, 12, 8), (32, 20, 24))
    )
