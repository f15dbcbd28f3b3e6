"""Finding the surface that each pixel sees. This is all that the two renderers do differently."""

from typing import Protocol

import numpy as np

from data_tools.frames import Camera
from data_tools.meshes import Mesh
from data_tools.raycast import Hits
from data_tools.render.raster import RasterViewer
from data_tools.settings import Renderer


class Viewer(Protocol):
    def rasterise(self, camera: Camera, T_world_camera: np.ndarray) -> Hits:
        """One hit per pixel, row by row. The distances are depths."""


def viewer(mesh: Mesh, renderer: Renderer) -> Viewer:
    if renderer == "gl":
        from data_tools.render.gl import GLViewer  # late: pyrender is optional

        return GLViewer(mesh)
    return RasterViewer(mesh)
