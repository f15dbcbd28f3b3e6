"""Small asymmetric inputs with known answers."""

import io
import json
from types import SimpleNamespace
from zipfile import ZipFile

import numpy as np
import trimesh
from PIL import Image
from scipy.spatial.transform import Rotation


def cuboid(low, high):
    return trimesh.creation.box(bounds=np.array([low, high], float))


def marked_chair():
    """0.5 wide, 1.0 high and 0.6 deep, facing +z: a seat, a back at -z, and one arm at +x."""
    seat, back = cuboid((0, 0, 0), (0.5, 0.4, 0.6)), cuboid((0, 0.4, 0), (0.5, 1.0, 0.1))
    return trimesh.util.concatenate([seat, back, cuboid((0.4, 0.4, 0.1), (0.5, 0.7, 0.6))])


def assert_is_marked_chair(model):
    np.testing.assert_allclose(model.info.size_m, (0.5, 1.0, 0.6), atol=1e-5)
    vertices = model.mesh.vertices
    np.testing.assert_allclose([vertices.min(0), vertices.max(0)], [[-0.5] * 3, [0.5] * 3], atol=1e-5)
    assert vertices[vertices[:, 1] > 0.45, 2].max() < -0.3, "the back is at -z"
    assert vertices[(vertices[:, 1] > 0.1) & (vertices[:, 2] > 0.4), 0].min() > 0.25, "the arm is at +x"


def write_library(path, mesh, extra="", name="Fauteuil d'été chair"):
    """An .sh3f with one red-textured piece, in ISO-8859-1 as real ones are."""
    catalogue = (
        f"id=Test#Library\nlicense=CC0\nname#1={name}\nmodel#1=/maker/piece/piece.obj\ncreator#1=Test\n"
        f"width#1=50\nheight#1=100.0 \ndepth#1=60\n{extra}\nname#3=After a gap\n"
    )
    with ZipFile(path, "w") as archive:
        archive.writestr("PluginFurnitureCatalog.properties", catalogue.encode("latin-1"))
        archive.writestr("maker/piece/piece.obj", obj_text(mesh, library="piece.mtl", materials=["cloth"]))
        archive.writestr("maker/piece/piece.mtl", "newmtl cloth\nKd 1 1 1\nmap_Kd cloth.png\n")
        archive.writestr("maker/piece/cloth.png", png((200, 10, 10)))
    return path


def obj_text(*meshes, library=None, materials=()):
    """Each mesh under its own material name, if `materials` gives them."""
    lines, first = [f"mtllib {library}"] * bool(library) + ["vt 0.5 0.5"], 1
    for index, mesh in enumerate(meshes):
        lines += [f"v {x} {y} {z}" for x, y, z in mesh.vertices]
        lines += [f"usemtl {name}" for name in materials[index : index + 1]]
        lines += ["f " + " ".join(f"{corner + first}/1" for corner in face) for face in mesh.faces]
        first += len(mesh.vertices)
    return "\n".join(lines)


def png(colour, size=(4, 4)):
    Image.new("RGB", size, colour).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def write_files(root, files):
    """Text, bytes, or anything else as JSON."""
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        (root / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return root


def assert_same_points(actual, expected, atol=1e-4):
    distances = np.linalg.norm(np.asarray(actual)[:, None] - np.asarray(expected), axis=-1)
    assert distances.min(0).max() < atol and distances.min(1).max() < atol


def yaw(degrees):
    """Takes +z toward +x."""
    return Rotation.from_euler("y", degrees, degrees=True).as_matrix()


def library_of(models):
    """Stands in for a workspace's ModelLibrary."""
    meshes = {model.info.id: model.mesh for model in models}
    return SimpleNamespace(infos={model.info.id: model.info for model in models}, mesh=meshes.__getitem__)
