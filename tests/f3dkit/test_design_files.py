"""Designs in a scene's JSON, and edits to them."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from data_tools.errors import InputError
from data_tools.frames import Camera
from data_tools.synth.designs import Design
from data_tools.synth.furniture.kinds import KINDS
from data_tools.voxels import voxelize
from f3dkit.export.surfaces import object_meshes
from f3dkit.scene import Scene, SceneObjects

SIZE_M = np.array([[2.2, 0.85, 1.6]])
SOFA = Design("sofa", "chaise", {"arms": "rolled", "side": "left"}).completed(SIZE_M[0])


@pytest.fixture
def edited(tmp_path):
    pose = np.array([[0, 0.5, 3.0]]), np.array([[0.0, 1, 0, 0]])
    grids = np.zeros((1, 32, 32, 32), np.float16)
    objects = SceneObjects(
        np.array(["sofa"]), np.ones(1), np.zeros((1, 4)), *pose, SIZE_M, grids, SIZE_M, np.array([SOFA])
    )
    path, _ = Scene(Camera.centred(64, 48, 50), "given", objects, np.ones((3, 4))).save(tmp_path / "a.json")

    def load(**fields):
        document = json.loads(path.read_text())
        document["objects"][0] |= fields
        path.write_text(json.dumps(document))
        return Scene.load(path)

    return load


@pytest.mark.parametrize("fields", [{}, {"size": [3.0, 0.8, 1.4]}, {"attributes": {"arms": "none", "seats": 4}}])
def test_the_voxels_are_those_of_the_exported_mesh(edited, fields):
    scene = edited(**fields)
    mesh, size_m = object_meshes(scene)[0], scene.objects.size_m[0]
    np.testing.assert_allclose(np.ptp(mesh.vertices, axis=0), fields.get("size", SIZE_M[0]), rtol=1e-5)
    np.testing.assert_array_equal(scene.objects.voxels[0], voxelize(mesh.vertices / size_m, mesh.faces))
    assert scene.objects.design[0].attributes == fields.get("attributes", SOFA.attributes)


def test_what_is_left_over_from_another_kind_or_class_is_dropped(edited):
    straight = edited(kind="straight").objects.design[0]
    assert straight.attributes["arms"] == "rolled" and "side" not in straight.attributes
    assert "seat_depth" not in straight.lengths_m
    assert edited(category="bed").objects.design[0] == Design("bed", "divan")
    assert edited(category="piano").objects.design[0] is None


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"kind": "chase"}, "no kind 'chase'. It has straight, chaise"),
        ({"attributes": {"arm": "none"}}, "no attribute 'arm'"),
        ({"attributes": {"arms": False}}, "one of block, rolled"),
        ({"attributes": {"seats": True}}, "one of 1, 2"),
        ({"attributes": {"seats": [2]}}, "one of 1, 2"),
        ({"lengths": {"seat_height": 45}}, "from 0.36 to 0.52 m, not 45"),
        ({"attributes": "rolled"}, "attributes"),
    ],
)
def test_a_bad_edit_is_named_with_what_is_allowed(edited, fields, message):
    with pytest.raises(InputError, match=rf"a\.json.*objects\.0.*{message}"):
        edited(**fields)


def test_an_edit_that_would_not_be_built_is_refused(edited):
    scene = edited(category="wardrobe", kind="hinged", attributes={}, lengths={}, size=[3, 2, 0.6])
    assert scene.edited(0, doors=5).objects.design[0].attributes["doors"] == 5
    with pytest.raises(InputError, match="doors=1 doesn't suit its size"):
        scene.edited(0, doors=1)


def test_the_manual_lists_every_kind_and_attribute():
    rows = [row for row in (Path(__file__).parents[2] / "docs/furniture.md").read_text().splitlines() if "| `" in row]
    listed = [re.findall(r"`(\w+)`", row) for row in rows[-len(KINDS) :]]
    assert sorted(listed) == sorted([kind.name, *kind.options] for kind in KINDS)
