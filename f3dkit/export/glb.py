"""A scene as binary glTF."""

from dataclasses import asdict
from typing import Any

import numpy as np
import trimesh

from data_tools.frames import Camera, transform
from f3dkit.export.parts import Part
from f3dkit.export.world import T_world_camera
from f3dkit.scene import Scene

_FLIP = np.diag([1.0, -1.0, -1.0, 1.0])  # a glTF camera looks along its −z, with +y up
_COLOUR = "_COLOUR"  # trimesh would round COLOR_0 to 8 bits, which is too coarse for dark linear colours


def glb_bytes(scene: Scene, parts: list[Part]) -> bytes:
    document = trimesh.Scene()
    for number, part in enumerate(parts):
        mesh = trimesh.Trimesh(part.vertices, part.faces, vertex_normals=_vertex_normals(part), process=False)
        mesh.vertex_attributes[_COLOUR] = trimesh.visual.color.srgb_to_linear(part.colours).astype(np.float32)
        document.add_geometry(mesh, node_name=str(number), geom_name=str(number))

    def finish(tree: dict[str, Any]) -> None:
        """Nodes are ours to write: trimesh would merge those of one name, and can't describe this camera."""
        tree["asset"]["generator"] = "f3dkit"
        tree["materials"] = [{"name": "photo", "pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0.9}}]
        tree["nodes"], tree["cameras"] = (
            [],
            [{"name": "camera", "type": "perspective", "perspective": _lens(scene.camera)}],
        )
        for number, (part, mesh) in enumerate(zip(parts, tree.get("meshes", ()), strict=True)):
            mesh["name"], mesh["primitives"][0]["material"] = part.name, 0
            attributes = mesh["primitives"][0]["attributes"]
            attributes["COLOR_0"] = attributes.pop(_COLOUR)
            mesh.pop("extras", None)
            tree["nodes"].append(_node(part.name, part.T_world_part, mesh=number, extras=_facts(scene, part.index)))
        pose = T_world_camera(scene)
        facts = asdict(scene.camera) | {"T_world_camera": pose.tolist()}
        tree["nodes"].append(_node("camera", pose @ _toward_middle(scene.camera) @ _FLIP, camera=0, extras=facts))
        tree["scenes"] = [{"nodes": list(range(len(tree["nodes"])))}]

    return trimesh.exchange.gltf.export_glb(document, include_normals=True, tree_postprocessor=finish)


def _vertex_normals(part: Part) -> np.ndarray:
    """Weighted by the faces' areas, which is much cheaper than trimesh's weighting by angles."""
    a, b, c = part.vertices[part.faces.T]
    by_corner = np.cross(b - a, c - a).repeat(3, axis=0)
    sums = np.transpose([np.bincount(part.faces.ravel(), axis, len(part.vertices)) for axis in by_corner.T])
    sums[~sums.any(axis=1)] = (0, 1, 0)  # glTF allows only unit normals
    return sums / np.linalg.norm(sums, axis=1, keepdims=True)


def _node(name: str, T_world_node: np.ndarray, **fields: object) -> dict[str, object]:
    pose = {} if np.allclose(T_world_node, np.eye(4)) else {"matrix": T_world_node.T.ravel().tolist()}
    return {"name": name} | pose | fields


def _facts(scene: Scene, index: int | None) -> dict[str, object]:
    if index is None:
        return {}
    columns = {"category": scene.objects.category, "score": scene.objects.score, "size": scene.objects.size_m}
    return {"index": index} | {name: column[index].tolist() for name, column in columns.items()}


def _lens(camera: Camera) -> dict[str, float]:
    half_width, half_height = camera.width / 2 / camera.fx, camera.height / 2 / camera.fy
    return {
        "yfov": 2 * float(np.arctan(half_height)),
        "aspectRatio": half_width / half_height,
        "znear": 0.05,
        "zfar": 100,
    }


def _toward_middle(camera: Camera) -> np.ndarray:
    """glTF has no lens shift, so the camera is turned from its principal point to the middle of the photo."""
    ahead = np.array([(camera.width / 2 - camera.cx) / camera.fx, (camera.height / 2 - camera.cy) / camera.fy, 1])
    right = np.cross((0, 1, 0), ahead)
    axes = np.array([right, np.cross(ahead, right), ahead])
    return transform((axes / np.linalg.norm(axes, axis=1, keepdims=True)).T, np.zeros(3))
