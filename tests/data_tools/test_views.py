"""What is stored for a view agrees with itself, and with geometry worked out by hand."""

import numpy as np
import pytest
import shapely
from scipy.ndimage import binary_dilation, binary_erosion
from scipy.spatial import KDTree

from data_tools.dataset import Dataset
from data_tools.frames import Camera, matrix_from_wxyz
from data_tools.houses import House, HouseInfo, Placement, Room
from data_tools.meshes import Material, Mesh
from data_tools.render.cameras import camera_pose
from data_tools.render.stage import Stage
from data_tools.seeding import Random
from data_tools.settings import SPLITS
from data_tools.store.houses import read_house_infos
from data_tools.store.workspace import Workspace
from data_tools.synth.shells import build_shell
from data_tools.voxels import cell_centres
from tests.conftest import run_f3d
from tests.fixtures import cuboid


def all_samples(dataset):
    return [sample for split in SPLITS for sample in dataset.samples(split)]


def agreement(objects, index, grid, scale_m, camera, depth_m, instance_map):
    """The shares of mask pixels whose depth lands in a filled cell, and of unhidden cells that project on the mask."""
    rotation, translation = matrix_from_wxyz(objects.rotation_wxyz[index]), objects.translation_m[index]
    mask = instance_map == objects.instance[index]
    in_grid = ((camera.rays() * depth_m[..., None])[mask] - translation) @ rotation / scale_m
    cells_away = KDTree(cell_centres(grid)).query(in_grid, p=np.inf)[0] * 32
    tolerance = 0.5 + 0.001 / scale_m.min() * 32  # depth is stored to the millimetre

    cells = (cell_centres(grid) * scale_m) @ rotation.T + translation
    cells = cells[cells[:, 2] > 0.1]
    column, row = np.floor(camera.project(cells)).astype(int).T
    inside = (column >= 0) & (column < camera.width) & (row >= 0) & (row < camera.height)
    column, row, z = column[inside], row[inside], cells[inside, 2]
    unhidden = mask[row, column] | (z < depth_m[row, column] - 0.05)
    margin = int(np.ceil(scale_m.max() / 32 * camera.fx / z.min())) + 1
    return (cells_away <= tolerance).mean(), binary_dilation(mask, iterations=margin)[row, column][unhidden].mean()


@pytest.mark.parametrize("fit", ["tight", "cube"])
@pytest.mark.parametrize("flip_image", [False, True])
def test_stored_voxels_in_the_stored_pose_match_the_mask_and_depth(scratch, fit, flip_image):
    run_f3d("preprocess", "voxelize", "--fit", fit, "--workspace", scratch, "--workers", 1)
    dataset = Dataset(Workspace(scratch))
    on_mask, wrong_handed = [], []
    for sample in all_samples(dataset):
        objects, camera, maps = sample.objects, sample.view.camera, sample.pictures.maps()
        pictures = (maps.depth_m, maps.instance)
        if flip_image:
            objects, pictures = objects.in_mirrored_image(camera.width), [picture[:, ::-1] for picture in pictures]
        for index, (grid, scale_m) in enumerate(
            zip(dataset.shapes.grids(objects), dataset.shapes.scales_m(objects), strict=True)
        ):
            rows, columns = np.nonzero(pictures[1] == objects.instance[index])
            assert objects.box_2d[index].tolist() == [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]
            in_cells, projected = agreement(objects, index, grid, scale_m, camera, *pictures)
            assert in_cells == 1
            on_mask.append(projected)
            if objects.mirrored[index]:
                wrong_handed.append(agreement(objects, index, grid[::-1], scale_m, camera, *pictures)[0])
    assert len(on_mask) > 50 and np.mean(on_mask) > 0.95 and np.median(on_mask) > 0.99
    assert min(wrong_handed) < 0.8, "some mirrored object must be asymmetric enough to catch a missed flip"


def test_maps_of_a_box_in_a_room():
    room = Room(kind="test", outline_xz_m=((-3, -1), (3, -1), (3, 5), (-3, 5)), floor_y_m=0, height_m=3)
    box = Placement(
        model_id="box", rotation_wxyz=(1, 0, 0, 0), centre_m=(0.5, 0.75, 2.25), size_m=(1, 1.5, 0.5), mirrored=True
    )
    house = House(
        HouseInfo(id="h", split="test", rooms=(room,), placements=(box,), lights=()), build_shell(room, Random(0))
    )
    unit = cuboid([-0.5] * 3, [0.5] * 3)
    stage = Stage(house, lambda _: Mesh.of(unit.vertices, unit.faces, Material()))
    camera, pose = Camera.centred(80, 60, 40), camera_pose(np.array([0, 1.0, 0]), 0, 0, 0)
    maps = stage.maps(camera, pose, stage.viewer.rasterise(camera, pose))

    expected = np.zeros((60, 80), bool)
    expected[20:50, 20:40] = True  # looking along +z, the world's +x is on the left
    np.testing.assert_array_equal(maps.instance == 1, expected)
    np.testing.assert_allclose(maps.depth_m[expected], 2, atol=1e-5)
    np.testing.assert_allclose(maps.normal[expected], np.tile((0, 0, -1), (600, 1)), atol=1e-5)
    np.testing.assert_allclose(maps.layout_depth_m[[25, 45], 30], (5, 40 / 15.5), atol=1e-4)  # the wall, then the floor
    np.testing.assert_allclose(maps.normal[55, 60], (0, -1, 0), atol=1e-5)


def test_stored_maps_agree_with_each_other(dataset):
    for sample in all_samples(dataset):
        maps, view = sample.pictures.maps(), sample.view
        assert (maps.depth_m > 0).mean() > 0.999
        assert (maps.depth_m <= maps.layout_depth_m + 0.0011)[maps.layout_depth_m > 0].all()
        np.testing.assert_allclose(
            maps.layout_depth_m[maps.instance == 0], maps.depth_m[maps.instance == 0], atol=0.0011
        )
        assert ((maps.normal * view.camera.rays()).sum(-1) < 0.02).all()
        floor = binary_erosion((maps.instance == 0) & (maps.normal @ view.T_world_camera[1, :3] > 0.99))
        assert np.abs(view.height_map_m(maps.depth_m)[floor]).max(initial=0) < 0.001
        assert 40 < sample.pictures.image().mean() < 200


def test_the_thesis_rule_and_the_varied_one(scratch, dataset):
    run_f3d("preprocess", "render", "--cameras", "thesis", "--workspace", scratch, "--workers", 1)
    workspace = Workspace(scratch)
    rooms = {house.id: house.rooms[0] for path in workspace.shards("houses") for house in read_house_infos(path)}
    samples = all_samples(Dataset(workspace))
    assert len(samples) > 20
    for sample in samples:
        pose = sample.view.T_world_camera
        assert 1.5 <= pose[1, 3] <= 1.6 and sample.view.camera.fx == pytest.approx(517.97 / 4)
        np.testing.assert_allclose(pose[1, [0, 2]], (0, -np.sin(np.radians(11))), atol=1e-9)
        assert (
            shapely.Polygon(rooms[sample.view.house_id].outline_xz_m)
            .buffer(-0.1)
            .contains(shapely.Point(pose[[0, 2], 3]))
        )
        instance = sample.pictures.maps().instance
        assert (np.bincount(instance.ravel())[1:] >= 0.01 * instance.size).sum() >= 3

    varied = [(s.view.camera.fx, *s.view.T_world_camera[1, [0, 2, 3]]) for s in all_samples(dataset)]
    assert (np.std(varied, axis=0) > (5, 0.01, 0.05, 0.1)).all()  # focal length, roll, tilt and height
