"""COLLADA 1.4 and 1.5 (.dae): the visual scene, in metres with +y up."""

from collections.abc import Iterator
from functools import cache, partial
from xml.etree.ElementTree import Element

import numpy as np

from data_tools.meshes import Mesh
from data_tools.sources.mesh_files.collada.document import Document
from data_tools.sources.mesh_files.collada.geometry import Primitive, read_primitives
from data_tools.sources.mesh_files.collada.materials import read_material
from data_tools.sources.mesh_files.collada.transforms import T_parent_node
from data_tools.sources.mesh_files.contents import Contents, plain_material, scene_graph, within_limits
from data_tools.sources.mesh_files.neighbours import Neighbours
from data_tools.sources.triangles import indexed_mesh


def read_collada(data: bytes, neighbours: Neighbours) -> Contents:
    document = Document(data)
    parts = within_limits(_Scene(document, neighbours).parts())
    states_units = any(document.metres_per_unit(geometry) != 1 for geometry in document.root.iter("geometry"))
    return Contents(parts, states_units, document.up(document.root))


class _Scene:
    def __init__(self, document: Document, neighbours: Neighbours) -> None:
        self._document, self._material = document, cache(partial(read_material, document, neighbours))
        self._primitives = cache(lambda geometry: list(read_primitives(document, geometry)))

    def parts(self) -> Iterator[Mesh]:
        meshes = cache(lambda instance: list(self._meshes(instance)))
        for node, T_scene_node in scene_graph([self._root()], self._children, cache(self._T_parent_node)):
            if node.find("instance_controller") is not None:
                raise ValueError("it has a skinned or morphed mesh (instance_controller). Export it as a static one")
            for instance in node.findall("instance_geometry"):
                yield from (part.moved(T_scene_node) for part in meshes(instance))

    def _root(self) -> Element:
        """The stated scene, else the first, else one of every geometry."""
        root = self._document.root
        if (stated := root.find("scene/instance_visual_scene")) is not None:
            return self._document.get("visual_scene", stated.get("url"))
        everything = Element("visual_scene")
        everything.extend(Element("instance_geometry", url=own.get("id", "")) for own in root.iter("geometry"))
        return next(root.iter("visual_scene"), everything)

    def _children(self, node: Element) -> list[Element]:
        instanced = [self._document.get("node", instance.get("url")) for instance in node.findall("instance_node")]
        return instanced + node.findall("node")

    def _T_parent_node(self, node: Element) -> np.ndarray:
        T_upright_node = self._document.T_upright_element(node)
        return T_upright_node @ T_parent_node(node) @ np.linalg.inv(T_upright_node)

    def _meshes(self, instance: Element) -> Iterator[Mesh]:
        geometry = self._document.get("geometry", instance.get("url"))
        bindings = {binding.get("symbol"): binding for binding in instance.iter("instance_material")}
        for primitive in self._primitives(geometry):
            yield self._mesh(primitive, bindings.get(primitive.symbol)).moved(
                self._document.T_upright_element(geometry)
            )

    def _mesh(self, primitive: Primitive, binding: Element | None) -> Mesh:
        material, uv = None, next(iter(primitive.uv_sets.values()), None)
        if binding is not None:
            material, uv_name = self._material(binding.get("target", ""))
            sets = {entry.get("semantic"): entry.get("input_set") for entry in binding.findall("bind_vertex_input")}
            uv = primitive.uv_sets.get(sets.get(uv_name), uv)
        return indexed_mesh(primitive.points, primitive.triangles, material or plain_material(primitive.colours), uv)
