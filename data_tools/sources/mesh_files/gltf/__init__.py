"""glTF 2.0 and GLB: the default scene, as a viewer shows it before any animation."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from scipy.spatial.transform import Rotation

from data_tools.frames import transform
from data_tools.meshes import Mesh
from data_tools.sources.mesh_files.contents import Contents, scene_graph, within_limits
from data_tools.sources.mesh_files.gltf.document import DRACO, Document, Json, extension
from data_tools.sources.mesh_files.gltf.materials import Materials
from data_tools.sources.mesh_files.neighbours import Neighbours
from data_tools.sources.notes import Harmless
from data_tools.sources.triangles import fans, indexed_mesh, strips, triples

_TRIANGLES, _STRIP, _FAN = 4, 5, 6  # lower modes are points and lines
_SKETCHFAB_CREDITS = ("title", "author", "license", "source")


def read_gltf(data: bytes, neighbours: Neighbours) -> Contents:
    document = Document(data, neighbours)
    return Contents(within_limits(_Scene(document).parts()), credit=_credit(document.root["asset"]))


class _Scene:
    def __init__(self, document: Document) -> None:
        self._document, self._materials, self._mesh = document, Materials(document), cache(self._read_mesh)
        if "nodes" not in document.root:  # a bare library of meshes
            document.root["nodes"] = [{"mesh": index} for index in range(len(document.root.get("meshes", ())))]
        self._placed = list(scene_graph(self._visible(self._roots()), self._children, self._T_parent_node))

    def parts(self) -> Iterator[Mesh]:
        for index, T_scene_node in self._placed:
            if "mesh" in (node := self._document.item("nodes", index)):
                weights = node.get("weights") or self._document.item("meshes", node["mesh"]).get("weights", ())
                parts = self._mesh(node["mesh"], tuple(weights), node.get("skin"))
                for T_node_instance in self._instances(node):  # a skinned mesh follows its joints, not its node
                    yield from (
                        part if "skin" in node else part.moved(T_scene_node @ T_node_instance) for part in parts
                    )

    def _roots(self) -> list[int]:
        root, neighbours = self._document.root, self._document.neighbours
        if not root.get("scenes"):
            children = {child for node in root["nodes"] for child in node.get("children", ())}
            return [index for index in range(len(root["nodes"])) if index not in children]
        if (count := len(root["scenes"])) > 1:
            neighbours.note("scene", f"in {neighbours.label}", Harmless(f"of its {count}, only the default is read"))
        return self._document.item("scenes", root.get("scene", 0)).get("nodes", [])

    def _children(self, index: int) -> list[int]:
        return self._visible(self._document.item("nodes", index).get("children", []))

    def _visible(self, indices: list[int]) -> list[int]:
        states = [extension(self._document.item("nodes", index), "KHR_node_visibility") for index in indices]
        return [index for index, state in zip(indices, states, strict=True) if state.get("visible", True)]

    def _T_parent_node(self, index: int) -> np.ndarray:
        node = self._document.item("nodes", index)
        return np.reshape(node["matrix"], (4, 4)).T if "matrix" in node else _composed(node)

    def _instances(self, node: Json) -> Iterator[np.ndarray]:
        listed = extension(node, "EXT_mesh_gpu_instancing").get("attributes", {})
        columns = {name.lower(): self._document.accessor(index) for name, index in listed.items()}
        for row in range(min(map(len, columns.values()), default=1)):
            yield _composed({name: values[row] for name, values in columns.items()})

    def _read_mesh(self, index: int, weights: tuple[float, ...], skin: int | None) -> list[Mesh]:
        parts = []
        for primitive in self._document.item("meshes", index)["primitives"]:
            if (mode := primitive.get("mode", _TRIANGLES)) < _TRIANGLES or "POSITION" not in primitive["attributes"]:
                continue
            attributes, indices = self._document.arrays(primitive)
            vertices = attributes["POSITION"]
            for weight, target in zip(weights, primitive.get("targets", ()), strict=False):
                if weight and "POSITION" in target:
                    vertices = vertices + weight * self._document.accessor(target["POSITION"])
            if skin is not None:
                vertices = self._skinned(vertices, attributes, self._document.item("skins", skin))
            indices = np.arange(len(vertices)) if indices is None else indices
            faces = _faces(indices, _TRIANGLES if extension(primitive, DRACO) else mode)
            parts.append(indexed_mesh(vertices, faces, *self._materials.of(primitive, attributes)))
        return parts

    def _skinned(self, vertices: np.ndarray, attributes: dict[str, np.ndarray], skin: Json) -> np.ndarray:
        """Linear blend skinning, into the scene's frame."""
        T_scene_node = dict(self._placed)
        if not T_scene_node.keys() >= set(skin["joints"]) or "JOINTS_0" not in attributes:
            raise ValueError("a skinned mesh's joints are not in its scene")
        T_scene_mesh = np.array([T_scene_node[joint] for joint in skin["joints"]])
        if "inverseBindMatrices" in skin:
            T_joint_mesh = self._document.accessor(skin["inverseBindMatrices"]).reshape(-1, 4, 4).mT
            T_scene_mesh = T_scene_mesh @ T_joint_mesh[: len(T_scene_mesh)]
        names = [name for name in attributes if name.startswith("JOINTS_")]
        joints = np.hstack([attributes[name] for name in names]).astype(int)
        weights = np.hstack([attributes[name.replace("JOINTS", "WEIGHTS")] for name in names])
        return np.einsum("vk,vkij,vj->vi", weights, T_scene_mesh[joints, :3], np.insert(vertices, 3, 1, axis=1))


def _faces(indices: np.ndarray, mode: int) -> np.ndarray:
    if mode == _TRIANGLES:
        return triples(indices)
    return indices[(strips if mode == _STRIP else fans)(np.array([len(indices)]))]


def _composed(parts: Json) -> np.ndarray:
    rotation = Rotation.from_quat(parts["rotation"]).as_matrix() if "rotation" in parts else np.eye(3)
    return transform(rotation * parts.get("scale", 1), np.array(parts.get("translation", 0)))


def _credit(asset: Json) -> str:
    """glTF's own field, and those that Sketchfab adds."""
    extras = asset["extras"] if isinstance(asset.get("extras"), dict) else {}
    parts = (asset.get("copyright"), *map(extras.get, _SKETCHFAB_CREDITS))
    return ". ".join(part for part in parts if part and isinstance(part, str))
