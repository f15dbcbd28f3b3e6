"""A scene as binary glTF."""

from dataclasses import asdict

import numpy as np

from data_tools.frames import Camera
from f3dkit.export.cameras import CLIPPING_M, T_CAMERA_OPENGL, placed_cameras
from f3dkit.export.gltf import Document
from f3dkit.export.part import Part, facts_of
from f3dkit.export.text import legal_text
from f3dkit.scene import Scene


def glb_bytes(scene: Scene, parts: list[Part]) -> bytes:
    document, meshes = Document(), {}
    for part in parts:
        if (look := (part.mesh, part.materials)) not in meshes:  # matching objects are instances of one mesh
            meshes[look] = {"mesh": document.add_mesh(part.name, part.primitives)} if part.primitives else {}
        document.add("nodes", _node(part.name, part.T_world_part, **meshes[look], extras=facts_of(scene, part)))
    cameras = placed_cameras(scene)
    for own in cameras:
        lens = document.add("cameras", {"name": own.name, "type": "perspective", "perspective": _lens(own.intrinsics)})
        facts = asdict(own.intrinsics) | {"T_world_camera": own.T_world_camera.tolist()}
        facts |= {"file": legal_text(own.file)} if own.file else {}
        document.add("nodes", _node(own.name, own.T_world_centred @ T_CAMERA_OPENGL, camera=lens, extras=facts))
    document.add("scenes", {"nodes": list(range(len(parts) + len(cameras)))})
    return document.to_glb()


def _node(name: str, T_world_node: np.ndarray, **fields: object) -> dict[str, object]:
    pose = {} if np.allclose(T_world_node, np.eye(4)) else {"matrix": T_world_node.T.ravel().tolist()}
    return {"name": name} | pose | fields


def _lens(camera: Camera) -> dict[str, float]:
    half_width, half_height = camera.width / 2 / camera.fx, camera.height / 2 / camera.fy
    return {
        "yfov": 2 * float(np.arctan(half_height)),
        "aspectRatio": half_width / half_height,
        "znear": CLIPPING_M[0],
        "zfar": CLIPPING_M[1],
    }
