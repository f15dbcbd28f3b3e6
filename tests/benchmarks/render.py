"""A view's depth, normal, instance and layout maps, beside pyrender drawing them. Each has one core.

python -m tests.benchmarks.render WORKSPACE
"""

import os
from functools import partial

import click
import numpy as np
from threadpoolctl import threadpool_limits

from data_tools.dataset import Dataset, spread
from data_tools.render.gl import open_context, pyrender
from data_tools.render.stage import Stage
from data_tools.store.houses import open_library, read_houses
from data_tools.store.workspace import HOUSES, MODELS, Workspace
from tests.benchmarks.timing import in_turns, report


def coloured(triangles, colours):
    white = pyrender.MetallicRoughnessMaterial(baseColorFactor=(1.0, 1.0, 1.0, 1.0), doubleSided=True)
    colours = np.repeat(colours, 3, axis=0).astype(np.float32)
    return pyrender.Mesh([pyrender.Primitive(triangles.reshape(-1, 3), color_0=colours, material=white)])


class Drawn:
    """Three passes: instances with depth, normals, and the empty room's depth."""

    def __init__(self, stage):
        triangles, shell = stage.mesh.vertices[stage.mesh.faces], stage.house.shell
        normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
        normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-20
        instances = np.repeat(stage.face_instance[:-1, None] / 255, 3, axis=1)
        self._meshes = [coloured(triangles, colours) for colours in (instances, normals / 2 + 0.5)]
        self._meshes.append(coloured(shell.vertices[shell.faces], np.ones((len(shell.faces), 3))))
        self._scene = pyrender.Scene()  # one for all, or each pass would upload its mesh again
        for mesh in self._meshes:
            self._scene.add(mesh)

    def maps(self, camera, pose):
        context, flags, drawn = open_context(), pyrender.RenderFlags, []
        context.viewport_width, context.viewport_height = camera.width, camera.height
        lens = pyrender.IntrinsicsCamera(camera.fx, camera.fy, camera.cx, camera.cy, 0.02, 100)
        node = self._scene.add(lens, pose=pose @ np.diag([1, -1, -1, 1]))
        for shown, flag in zip(self._meshes, (flags.FLAT, flags.FLAT, flags.DEPTH_ONLY), strict=True):
            for mesh in self._meshes:
                mesh.is_visible = mesh is shown
            drawn.append(context.render(self._scene, flag))
        self._scene.remove_node(node)
        return drawn


def cast(stage, camera, pose):
    return stage.maps(camera, pose, stage.viewer.rasterise(camera, pose))


@click.command()
@click.argument("root")
@click.option("--count", default=12, help="Views to time.")
def main(root, count):
    os.environ["LP_NUM_THREADS"] = "0"  # Mesa's software driver
    threadpool_limits(1)
    workspace = Workspace(root)
    views = {sample.view.house_id: sample.view for sample in spread(Dataset(workspace).samples("test"), count)}
    library, times = open_library(tuple(workspace.shards(*MODELS))), {}
    for house in (house for shard in workspace.shards(*HOUSES) for house in read_houses(shard)):
        if view := views.get(house.info.id):
            stage = Stage(house, library.mesh)
            drawn = Drawn(stage)
            for size in ((160, 120), (640, 480), (1280, 960)):
                at = view.camera.resized(*size), view.T_world_camera
                times.setdefault(size, []).append(in_turns([partial(cast, stage, *at), partial(drawn.maps, *at)], 1))
    for (width, height), rows in times.items():
        ours_s, peer_s = np.mean(rows, axis=0)
        report(f"Maps at {width}×{height}", ours_s, "pyrender", peer_s)


if __name__ == "__main__":
    main()
