"""Reading a mesh file that a test has written, and measuring it."""

import numpy as np

from data_tools.sources.items import Problems
from data_tools.sources.mesh_files import read_mesh
from data_tools.sources.trees import Disk
from tests.fixtures import write_files


def read(root, files):
    """The mesh in the first file, and all that is noted of it."""
    problems = Problems()
    mesh = read_mesh(Disk(write_files(root, files)), next(iter(files)), problems.note)
    return mesh, "\n".join(map(str, problems))


def area_vectors(mesh):
    a, b, c = mesh.vertices[mesh.faces].astype(float).transpose(1, 0, 2)
    return np.cross(b - a, c - a) / 2


def assert_sheet(mesh, area, low, high):
    """It faces +z, with no triangle turned over."""
    vectors = area_vectors(mesh)
    np.testing.assert_allclose([vectors[:, 2].sum(), np.linalg.norm(vectors, axis=1).sum()], area, rtol=1e-4)
    assert_bounds(mesh, low, high)


def assert_bounds(mesh, low, high):
    np.testing.assert_allclose([mesh.vertices.min(0), mesh.vertices.max(0)], [low, high], atol=1e-4)


def uv_at(mesh, point):
    return mesh.uv[np.linalg.norm(mesh.vertices - point, axis=1).argmin()]
