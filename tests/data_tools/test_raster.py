import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from data_tools.frames import Camera, transform
from data_tools.meshes import Material, Mesh
from data_tools.raycast import RayCaster
from data_tools.render.raster import RasterViewer


def soup(triangles):
    return Mesh.of(np.reshape(triangles, (-1, 3)), np.arange(3 * len(triangles)).reshape(-1, 3), Material())


@pytest.mark.parametrize("seed", range(8))
def test_it_finds_what_rays_hit_among_triangles_all_around_the_camera(seed):
    rng = np.random.default_rng(seed)
    mesh = soup(rng.normal(0, 2, (300, 1, 3)) + rng.normal(0, 1, (300, 3, 3)) * rng.choice((0.05, 0.3, 1), (300, 1, 1)))
    camera = Camera(61, 47, *rng.uniform(20, 60, 2), *rng.uniform(0, 50, 2))
    pose = transform(Rotation.random(rng=rng).as_matrix(), rng.normal(0, 0.3, 3))
    drawn, cast = RasterViewer(mesh).rasterise(camera, pose), RayCaster(mesh).first_hits(*camera.world_rays(pose))

    same = drawn.face == cast.face
    assert same.mean() > 0.999 and len(set(cast.face)) > 2
    np.testing.assert_allclose(drawn.distance[same], cast.distance[same], rtol=1e-3)
    hit = same & (cast.face >= 0)
    np.testing.assert_allclose(drawn.barycentric[hit], cast.barycentric[hit], atol=1e-3)


@pytest.mark.parametrize("depth_m", (1, 3, 0.7))
def test_edges_through_pixel_centres_leave_no_cracks(depth_m):
    corners = np.array([[(0, 0), (1, 0), (1, 1)], [(0, 0), (0, 1), (1, 1)]])
    flat = (np.reshape(list(np.ndindex(12, 12)), (-1, 1, 1, 2)) + corners - 6).reshape(-1, 3, 2) / 4
    wall = np.insert(flat, 2, 1, axis=2) * depth_m
    slivers = np.array([[(0, -1, 0.5), (0, 0.1, 0.5), (0, 1, 0.5)], [(0, 0, 0.5)] * 3])
    hits = RasterViewer(soup([*slivers, *wall])).rasterise(Camera.centred(33, 33, 16), np.eye(4))
    np.testing.assert_allclose(hits.distance, depth_m, rtol=1e-6)


def test_of_two_faces_in_one_plane_the_first_shows():
    floor = np.array([(-9, 1, -1), (9, 1, -1), (0, 1, 30)])
    pose = transform(Rotation.from_rotvec((-0.5, 0.1, 0.1)).as_matrix(), np.zeros(3))
    hits = RasterViewer(soup([floor, floor * (0.3, 1, 0.2)])).rasterise(Camera.centred(64, 48, 50), pose)
    assert (hits.face == 0).mean() > 0.8 and (hits.face != 1).all()
