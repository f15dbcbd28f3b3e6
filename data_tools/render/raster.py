"""Finding the face on each pixel's ray by scanning triangles row by row, which is quicker than casting the rays.

Vertices are kept as (column·z, row·z, z). A corner's weight at a pixel is then linear in the pixel's column and row,
even for a triangle that reaches behind the camera, so nothing needs clipping.
"""

import math

import numpy as np
from numba import njit

from data_tools.frames import Camera
from data_tools.meshes import Mesh
from data_tools.raycast import Hits

_NEARER = 1 + 1e-6  # of two faces in one plane the first shows, rather than a speckle of both

Line = tuple[float, float, float]  # its value at a pixel is column·[0] + row·[1] + [2]


class RasterViewer:
    def __init__(self, mesh: Mesh) -> None:
        self.mesh = mesh

    def rasterise(self, camera: Camera, T_world_camera: np.ndarray) -> Hits:
        points = projective_points(self.mesh, camera, T_world_camera)
        return hits_on(_nearest_faces(points, self.mesh.faces, camera.height, camera.width), points, self.mesh)


def projective_points(mesh: Mesh, camera: Camera, T_world_camera: np.ndarray) -> np.ndarray:
    """(V, 3), with pixel centres at whole columns and rows."""
    lens = np.array([[camera.fx, 0, camera.cx - 0.5], [0, camera.fy, camera.cy - 0.5], [0, 0, 1]])
    return _moved(mesh.vertices, lens @ np.linalg.inv(T_world_camera)[:3])


def hits_on(face: np.ndarray, points: np.ndarray, mesh: Mesh) -> Hits:
    """Where each pixel's ray meets the face that an (H, W) image gives for it."""
    return Hits(face.ravel(), *_depths_and_weights(face, points, mesh.faces))


@njit(cache=True, nogil=True)
def _moved(vertices: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Not by BLAS, which may round two copies of a vertex differently and so open a crack."""
    points = np.empty(vertices.shape)
    for i in range(len(vertices)):
        x, y, z = vertices[i, 0], vertices[i, 1], vertices[i, 2]
        for axis in range(3):
            points[i, axis] = matrix[axis, 0] * x + matrix[axis, 1] * y + matrix[axis, 2] * z + matrix[axis, 3]
    return points


@njit(inline="always")
def _edge(points: np.ndarray, a: int, b: int) -> Line:
    """The face across it gets the exact negative, so no pixel falls between the two."""
    return (
        points[a, 1] * points[b, 2] - points[a, 2] * points[b, 1],
        points[a, 2] * points[b, 0] - points[a, 0] * points[b, 2],
        points[a, 0] * points[b, 1] - points[a, 1] * points[b, 0],
    )


@njit(inline="always")
def _weight_lines(points: np.ndarray, a: int, b: int, c: int) -> tuple[tuple[Line, Line, Line], float]:
    """Each corner's line, and a volume. Their ratio is the corner's weight over the depth."""
    first = _edge(points, b, c)
    volume = first[0] * points[a, 0] + first[1] * points[a, 1] + first[2] * points[a, 2]
    return (first, _edge(points, c, a), _edge(points, a, b)), volume


@njit(inline="always")
def _extent(points: np.ndarray, a: int, b: int, c: int, axis: int, count: int) -> tuple[int, int]:
    """The first and last column (axis 0) or row (axis 1) that a triangle may cover."""
    pa, pb, pc = points[a, axis], points[b, axis], points[c, axis]
    za, zb, zc = points[a, 2], points[b, 2], points[c, 2]
    if min(za, zb, zc) > 0:
        places = pa / za, pb / zb, pc / zc
        first, last = max(min(places) - 1e-6, 0), min(max(places) + 1e-6, count - 1)
        return math.ceil(min(first, count)), math.floor(max(last, -1))
    is_aside = max(pa, pb, pc) < 0 or min(pa - count * za, pb - count * zb, pc - count * zc) > 0
    return 0, -1 if is_aside else count - 1


@njit(cache=True, nogil=True, error_model="numpy")
def _nearest_faces(points: np.ndarray, faces: np.ndarray, height: int, width: int) -> np.ndarray:
    nearest, inverse_depth = np.full((height, width), -1, np.int32), np.zeros((height, width), np.float32)
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        if max(points[a, 2], points[b, 2], points[c, 2]) <= 0:
            continue
        first_column, last_column = _extent(points, a, b, c, 0, width)
        if first_column > last_column:
            continue
        first_row, last_row = _extent(points, a, b, c, 1, height)
        if first_row > last_row:
            continue
        lines, volume = _weight_lines(points, a, b, c)
        if not abs(volume) > 0:
            continue
        slope = (lines[0][0] + lines[1][0] + lines[2][0]) / volume
        for row in range(first_row, last_row + 1):
            left, right, offset = float(first_column), float(last_column), 0.0
            for line in lines:
                at_start = line[1] * row + line[2]
                offset += at_start
                if line[0] * volume > 0:
                    left = max(left, -at_start / line[0])
                elif line[0]:
                    right = min(right, -at_start / line[0])
                elif at_start * volume < 0:
                    right = -1.0
            if left <= right:
                span = np.uint32(math.ceil(left)), np.uint32(math.floor(right) + 1)  # unsigned, so that it vectorises
                for column in range(*span):
                    own = slope * column + offset / volume
                    if own > inverse_depth[row, column] * _NEARER:
                        inverse_depth[row, column], nearest[row, column] = own, face
    return nearest


@njit(cache=True, nogil=True, error_model="numpy")
def _depths_and_weights(nearest: np.ndarray, points: np.ndarray, faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    height, width = nearest.shape
    depth, weights = np.zeros(height * width, np.float32), np.zeros((height * width, 2), np.float32)
    for row in range(height):
        column = 0
        while column < width:
            face, start = nearest[row, column], column
            while column < width and nearest[row, column] == face:
                column += 1
            if face < 0:
                continue
            (a, b, c), volume = _weight_lines(points, faces[face, 0], faces[face, 1], faces[face, 2])
            for x in range(np.uint32(start), np.uint32(column)):
                second, third = b[0] * x + (b[1] * row + b[2]), c[0] * x + (c[1] * row + c[2])
                total, pixel = a[0] * x + (a[1] * row + a[2]) + second + third, np.uint32(row * width + x)
                scale = 1 / total if total else 0.0
                depth[pixel] = abs(volume * scale)
                weights[pixel, 0], weights[pixel, 1] = min(max(second * scale, 0), 1), min(max(third * scale, 0), 1)
    return depth, weights
