"""A scene as binary glTF."""

from dataclasses import asdict

import numpy as np

from data_tools.frames import Camera, transform
from f3dkit.export.gltf import Document
from f3dkit.export.part import Part
from f3dkit.export.world import T_world_camera
from f3dkit.scene import Scene

_FLIP = np.diag([1.0, -1.0, -1.0, 1.0])  # a glTF camera looks along its −z, with +y up


def glb_bytes(scene: Scene, parts: list[Part]) -> bytes:
    document, meshes = Document(), {}
    for part in parts:
        if (look := (part.mesh, part.materials)) not in meshes:  # matching objects are instances of one mesh
            meshes[look] = {"mesh": document.add_mesh(part.name, own)} if (own := part.primitives()) else {}
        document.add("nodes", _node(part.name, part.T_world_part, **meshes[look], extras=_facts(scene, part.index)))
    pose = T_world_camera(scene)
    facts = asdict(scene.camera) | {"T_world_camera": pose.tolist()}
    camera = document.add("cameras", {"name": "camera", "type": "perspective", "perspective": _lens(scene.camera)})
    document.add("nodes", _node("camera", pose @ _toward_middle(scene.camera) @ _FLIP, camera=camera, extras=facts))
    document.add("scenes", {"nodes": list(range(len(parts) + 1))})
    return document.to_glb()


def _node(name: str, T_world_node: np.ndarray, **fields: object) -> dict[str, object]:
    pose = {} if np.allclose(T_world_node, np.eye(4)) else {"matrix": T_world_node.T.ravel().tolist()}
    return {"name": name} | pose | fields


def _facts(scene: Scene, index: int | None) -> dict[str, object]:
    if index is None:
        return {}
    columns = {"category": scene.objects.category, "score": scene.objects.score, "size": scene.objects.size_m}
    facts = {"index": index} | {name: column[index].tolist() for name, column in columns.items()}
    if design := scene.objects.design[index]:
        facts |= {"kind": design.kind, "attributes": dict(design.attributes)}
    if model := scene.objects.library_model[index]:
        facts |= {"model": model.name, "credit": model.credit}
    return facts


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
