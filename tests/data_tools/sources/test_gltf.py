import base64
import json
import struct

import DracoPy
import numpy as np
import pytest

from tests.data_tools.sources.mesh_checks import assert_bounds, assert_sheet, read, uv_at
from tests.fixtures import png, write_files

CORNERS = np.array([(0, 0, 0), (2, 0, 0), (2, 1, 0), (0, 1, 0)], "f4")
INDICES = np.array([0, 1, 2, 0, 2, 3], "u2")
QUARTER_TURN = [0, 0, 0.5**0.5, 0.5**0.5]  # about z
COMPONENTS = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


class Gltf:
    """A 2 × 1 sheet, to be spelt in other ways."""

    def __init__(self):
        self.data, self.node = b"", {"mesh": 0}
        self.root = {"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [self.node]}
        self.attributes = {"POSITION": self.accessor(CORNERS)}
        self.primitive = {"attributes": self.attributes, "indices": self.accessor(INDICES)}
        self.add("meshes", primitives=[self.primitive])

    def add(self, kind, **entry):
        self.root.setdefault(kind, []).append(entry)
        return len(self.root[kind]) - 1

    def view(self, data, **more):
        start, self.data = len(self.data), self.data + data + bytes(-len(data) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=start, byteLength=len(data), **more)

    def accessor(self, array, **more):
        form = {"componentType": COMPONENTS[array.dtype.name], "type": TYPES[array[0].size], "count": len(array)}
        return self.add("accessors", **({"bufferView": self.view(array.tobytes())} | form | more))

    def require(self, name):
        self.root["extensionsRequired"] = self.root["extensionsUsed"] = [name]

    def text(self, **buffer):
        return json.dumps(self.root | {"buffers": [{"byteLength": len(self.data)} | buffer]}).encode()

    def glb(self):
        text = self.text() + b" " * (-len(self.text()) % 4)
        chunks = ((b"JSON", text), (b"BIN\0", self.data), (b"MORE", b"1234"))
        body = b"".join(struct.pack("<I4s", len(data), kind) + data for kind, data in chunks)
        return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body


def strip(gltf):
    gltf.primitive.update(mode=5, indices=gltf.accessor(np.array([1, 2, 0, 3], "u1")))


def fan_without_indices(gltf):
    gltf.primitive["mode"] = 6
    del gltf.primitive["indices"]


def interleaved(gltf):
    view = gltf.view(np.c_[np.ones((4, 2), "f4"), CORNERS].tobytes(), byteStride=20)
    gltf.attributes["POSITION"] = gltf.accessor(CORNERS, bufferView=view, byteOffset=8)


def sparse(gltf):
    rows = {"bufferView": gltf.view(bytes([1, 2, 3])), "componentType": 5121}
    changes = {"count": 3, "indices": rows, "values": {"bufferView": gltf.view(CORNERS[1:].tobytes())}}
    gltf.attributes["POSITION"] = gltf.accessor(CORNERS * 7, sparse=changes)


def sparse_over_zeros(gltf):
    sparse(gltf)
    del gltf.root["accessors"][-1]["bufferView"]


def quantized(gltf):
    gltf.require("KHR_mesh_quantization")
    values = np.where(CORNERS > 0, 127, [-128, -127, 0]).astype("i1")
    view = gltf.view(np.pad(values, ((0, 0), (0, 1))).tobytes(), byteStride=4)
    gltf.attributes["POSITION"] = gltf.accessor(values, bufferView=view, normalized=True)
    gltf.node.update(scale=[1, 0.5, 1], translation=[1, 0.5, 0])


def draco(gltf):
    gltf.require(name := "KHR_draco_mesh_compression")
    view = gltf.view(DracoPy.encode(CORNERS, INDICES.reshape(-1, 3), quantization_bits=20))
    gltf.primitive["extensions"] = {name: {"bufferView": view, "attributes": {"POSITION": 0}}}
    for accessor in gltf.root["accessors"]:
        del accessor["bufferView"]


def morphed(gltf):
    gltf.attributes["POSITION"] = gltf.accessor(CORNERS / 2)
    gltf.primitive["targets"] = [{"POSITION": gltf.accessor(CORNERS)}]
    gltf.root["meshes"][0]["weights"], gltf.node["weights"] = [1], [0.5]


def skinned(gltf):
    gltf.attributes["JOINTS_0"] = gltf.accessor(np.zeros((4, 4), "u1"))
    gltf.attributes["WEIGHTS_0"] = gltf.accessor(np.tile(np.array([255, 0, 0, 0], "u1"), (4, 1)), normalized=True)
    T_joint_mesh = np.array([[2, 0, 0, -2], [0, 2, 0, 0], [0, 0, 2, 0], [0, 0, 0, 1]], "f4")
    gltf.root["scenes"][0]["nodes"].append(joint := gltf.add("nodes", scale=[0.5] * 3, translation=[1, 0, 0]))
    skin = gltf.add("skins", joints=[joint], inverseBindMatrices=gltf.accessor(T_joint_mesh.T.reshape(1, 16)))
    gltf.node.update(skin=skin, scale=[100] * 3)


def among_other_things(gltf):
    gltf.require("KHR_materials_unlit")
    gltf.root["meshes"][0]["primitives"].append({"mode": 1, "attributes": {"POSITION": gltf.accessor(CORNERS + 9)}})
    gltf.node["camera"] = gltf.add("cameras", type="perspective", perspective={"yfov": 1, "znear": 1})
    gltf.node["children"] = [gltf.add("nodes", mesh=0, extensions={"KHR_node_visibility": {"visible": False}})]
    gltf.add("nodes", mesh=0, translation=[9, 9, 9])  # in no scene


def no_scene(gltf):
    del gltf.root["scenes"]


def no_nodes(gltf):
    del gltf.root["scenes"], gltf.root["nodes"]


SPELLINGS = [strip, fan_without_indices, interleaved, sparse, sparse_over_zeros, quantized, draco, morphed, skinned]


@pytest.mark.parametrize("spell", [*SPELLINGS, among_other_things, no_scene, no_nodes])
def test_every_spelling_gives_the_same_sheet(tmp_path, spell):
    spell(gltf := Gltf())
    mesh, notes = read(tmp_path, {"a.glb": gltf.glb()})
    assert_sheet(mesh, 2, (0, 0, 0), (2, 1, 0))
    assert not notes


def test_a_buffer_may_be_embedded_or_beside_the_file(tmp_path):
    gltf = Gltf()
    for uri in ("data:application/gltf-buffer;base64," + base64.b64encode(gltf.data).decode(), "bin/my%20%C3%A9.bin"):
        mesh, _ = read(tmp_path, {"a.gltf": b"\xef\xbb\xbf" + gltf.text(uri=uri), "bin/my é.bin": gltf.data})
        assert_sheet(mesh, 2, (0, 0, 0), (2, 1, 0))


def test_nodes_scale_then_turn_then_move_and_may_share_a_mesh(tmp_path):
    gltf = Gltf()
    gltf.node.update(scale=[-2, 1, 1], rotation=QUARTER_TURN, translation=[0, 0, 3])
    matrix = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 10, 0, 0, 1]
    gltf.root["scene"] = gltf.add("scenes", nodes=[gltf.add("nodes", matrix=matrix, mesh=0, children=[0])])
    mesh, notes = read(tmp_path, {"a.glb": gltf.glb()})
    assert_sheet(mesh, 6, (9, -4, 0), (12, 1, 3))
    assert "only the default" in notes


def test_gpu_instances_are_placed_within_their_node(tmp_path):
    gltf = Gltf()
    gltf.require(name := "EXT_mesh_gpu_instancing")
    columns = {"TRANSLATION": [(0, 0, 0), (0, 0, 1)], "ROTATION": [(0, 0, 0, 1), QUARTER_TURN]}
    attributes = {key: gltf.accessor(np.array(rows, "f4")) for key, rows in columns.items()}
    gltf.node.update(scale=[1, 1, 5], extensions={name: {"attributes": attributes}})
    assert_bounds(read(tmp_path, {"a.glb": gltf.glb()})[0], (-1, 0, 0), (2, 2, 5))


def paint(gltf, **image):
    gltf.attributes["TEXCOORD_1"] = gltf.accessor((CORNERS[:, :2] > 0).astype("u2") * 65535, normalized=True)
    moved = {"KHR_texture_transform": {"scale": [2, 3], "rotation": np.pi / 2, "offset": [0.5, 0]}}
    texture = {"index": gltf.add("textures", source=gltf.add("images", **image)), "texCoord": 1, "extensions": moved}
    colours = {"baseColorFactor": [1, 0.214, 0, 1], "baseColorTexture": texture}
    gltf.primitive["material"] = gltf.add("materials", pbrMetallicRoughness=colours)


def test_a_texture_is_tinted_by_a_linear_colour_and_placed_by_its_transform(tmp_path):
    gltf = Gltf()
    paint(gltf, bufferView=gltf.view(png((200, 200, 200))), mimeType="image/png")
    mesh, _ = read(tmp_path, {"a.glb": gltf.glb()})
    assert mesh.materials[0].texture[0, 0].tolist() == [200, 100, 0]
    np.testing.assert_allclose(uv_at(mesh, (2, 1, 0)), (3.5, 3), atol=1e-6)


@pytest.mark.parametrize("image", [{"uri": "gone.png"}, {"uri": "../own.png"}, {"bufferView": 0}, {"bufferView": 99}])
def test_a_bad_texture_or_triangle_costs_only_itself(tmp_path, image):
    write_files(tmp_path, {"own.png": png((1, 2, 3))})
    paint(gltf := Gltf(), **image)
    gltf.primitive["indices"] = gltf.accessor(np.array([*INDICES, 0, 1, 9], "u4"))
    mesh, notes = read(tmp_path / "in", {"a.glb": gltf.glb()})
    assert_sheet(mesh, 2, (0, 0, 0), (2, 1, 0))
    assert mesh.materials[0].texture is None and mesh.materials[0].colour == pytest.approx((1, 0.5, 0), abs=1e-3)
    assert "texture" in notes and "1 of its 3 triangles" in notes


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda gltf: gltf.require("EXT_meshopt_compression"), "EXT_meshopt_compression"),
        (lambda gltf: gltf.root["asset"].update(version="1.0"), "glTF 1.0"),
        (lambda gltf: gltf.node.update(children=[0]), "contains itself"),
        (lambda gltf: gltf.node.update(mesh=4), r"meshes\[4\]"),
        (lambda gltf: gltf.root["accessors"][0].update(count=5), "past the end"),
        (lambda gltf: (draco(gltf), gltf.root["bufferViews"][-1].update(byteLength=20)), "Draco"),
    ],
)
def test_what_cannot_be_read_whole_is_refused_with_the_cause(tmp_path, spoil, cause):
    spoil(gltf := Gltf())
    with pytest.raises(ValueError, match=cause):
        read(tmp_path, {"a.glb": gltf.glb()})


@pytest.mark.parametrize("uri", ["gone.bin", "../own.bin", "file://{root}/own.bin", "{root}/own.bin"])
def test_a_buffer_that_is_not_in_the_folder_is_named(tmp_path, uri):
    write_files(tmp_path, {"own.bin": (gltf := Gltf()).data})
    with pytest.raises(ValueError, match=r"its buffer .* can't be read"):
        read(tmp_path / "in", {"a.gltf": gltf.text(uri=uri.format(root=tmp_path.as_posix()))})
