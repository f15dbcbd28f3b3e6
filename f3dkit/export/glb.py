"""A scene as binary glTF, in metres. The camera is at the origin and looks along -z, with +y the top of the photo."""

from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from trimesh.visual.material import PBRMaterial

from data_tools.meshes import Mesh
from data_tools.store.files import write_bytes
from f3dkit.export.surfaces import layout_mesh, object_mesh
from f3dkit.scene import Scene

T_GLTF_CAMERA = np.diag([1.0, -1.0, -1.0, 1.0])


def write_glb(scene: Scene, pixels: np.ndarray, path: Path) -> Path:
    camera, objects = scene.camera, scene.objects
    lens = trimesh.scene.Camera(name="camera", resolution=(camera.width, camera.height), focal=(camera.fx, camera.fy))
    document = trimesh.Scene(camera=lens, camera_transform=np.eye(4))
    room = _painted(layout_mesh(scene), np.full(3, 220))
    document.add_geometry(room, node_name="room", geom_name="room", transform=T_GLTF_CAMERA)
    for index, category in enumerate(objects.category):
        name, pose = f"{category}-{index + 1}", T_GLTF_CAMERA @ objects.T_camera_object(index)
        mesh = _painted(object_mesh(objects, index), _typical_colour(pixels, objects.box_2d[index]))
        document.add_geometry(mesh, node_name=name, geom_name=name, transform=pose)
    write_bytes(path, trimesh.exchange.gltf.export_glb(document, include_normals=True, tree_postprocessor=_sign))
    return path


def _sign(tree: dict[str, Any]) -> None:
    tree["asset"]["generator"] = "f3dkit"


def _typical_colour(pixels: np.ndarray, box: np.ndarray) -> np.ndarray:
    x, y = (np.linspace(box[axis], box[axis + 2], 21)[4:-4].clip(0, pixels.shape[1 - axis] - 1) for axis in (0, 1))
    return np.median(pixels[np.ix_(y.astype(int), x.astype(int))], axis=(0, 1))


def _painted(mesh: Mesh, srgb: np.ndarray) -> trimesh.Trimesh:
    material = PBRMaterial(baseColorFactor=np.r_[(srgb / 255) ** 2.2, 1], metallicFactor=0, roughnessFactor=0.8)
    return trimesh.Trimesh(mesh.vertices, mesh.faces, visual=trimesh.visual.TextureVisuals(material=material))
