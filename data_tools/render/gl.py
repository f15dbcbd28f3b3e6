"""Finding the visible surface with pyrender, through EGL. Each face is drawn in a colour that spells its number."""

import os
from functools import cache

import numpy as np

from data_tools.errors import InputError, explain
from data_tools.frames import Camera
from data_tools.meshes import Mesh
from data_tools.raycast import Hits
from data_tools.render.raster import hits_on, projective_points

_ADVICE = 'It needs the extra "gl" (pyrender), and an EGL driver: the GPU\'s, or Mesa (libegl1, libgl1-mesa-dri).'
_NEAR_M, _FAR_M = 0.02, 500
_T_CAMERA_GL = np.diag([1.0, -1.0, -1.0, 1.0])

os.environ["PYOPENGL_PLATFORM"] = "egl"
try:
    import pyrender
    from OpenGL import GL
except (ImportError, OSError, AttributeError) as error:
    raise InputError(f"The gl renderer can't be loaded: {explain(error)}. {_ADVICE}") from error


class _AliasedRenderer(pyrender.Renderer):
    """Multisampling would blend the numbers of neighbouring faces."""

    def _bind_and_draw_primitive(self, **arguments: object) -> None:
        GL.glDisable(GL.GL_MULTISAMPLE)
        super()._bind_and_draw_primitive(**arguments)


@cache
def open_context() -> pyrender.OffscreenRenderer:
    try:
        context = pyrender.OffscreenRenderer(1, 1)
    except Exception as error:  # each driver fails in its own way
        raise InputError(f"The gl renderer can't start: {explain(error)}. {_ADVICE}") from error
    context._renderer = _AliasedRenderer(1, 1)
    return context


class GLViewer:
    def __init__(self, mesh: Mesh) -> None:
        if len(mesh.faces) >= 2**24:
            raise InputError("The gl renderer draws up to 16 million faces a house. Use `--renderer rays`.")
        self._mesh = mesh
        numbers = np.arange(1, len(mesh.faces) + 1, dtype="<u4") | np.uint32(0xFF000000)
        colours = np.repeat(numbers.view(np.uint8).reshape(-1, 4) / np.float32(255), 3, axis=0)
        white = pyrender.MetallicRoughnessMaterial(baseColorFactor=(1.0, 1.0, 1.0, 1.0), doubleSided=True)
        self._scene = pyrender.Scene(bg_color=(0.0, 0.0, 0.0, 1.0))
        faces = pyrender.Primitive(mesh.vertices[mesh.faces].reshape(-1, 3), color_0=colours, material=white)
        self._scene.add(pyrender.Mesh([faces]))

    def rasterise(self, camera: Camera, T_world_camera: np.ndarray) -> Hits:
        context = open_context()
        context.viewport_width, context.viewport_height = camera.width, camera.height
        lens = pyrender.IntrinsicsCamera(camera.fx, camera.fy, camera.cx, camera.cy, _NEAR_M, _FAR_M)
        node = self._scene.add(lens, pose=T_world_camera @ _T_CAMERA_GL)
        colours, _ = context.render(self._scene, pyrender.RenderFlags.FLAT)
        self._scene.remove_node(node)
        face = (colours @ (1, 2**8, 2**16) - 1).astype(np.int32)  # its own depth buffer is less exact than ours
        return hits_on(face, projective_points(self._mesh, camera, T_world_camera), self._mesh)
