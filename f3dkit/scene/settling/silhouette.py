"""How much a change to a box would show in the photo."""

import numpy as np
from numba import njit

_SAMPLES = 6  # along each edge


@njit(cache=True, nogil=True)
def swept_angles(faces_m: np.ndarray, changes_m: np.ndarray, frustum: np.ndarray) -> tuple[np.ndarray, float]:
    """The solid angle that a box's outline sweeps under each of (M, 2, 3) changes of its faces, and its own angle.

    The (2, 3) faces are measured from the camera. Only what lies before the frustum's (4, 3) inward normals counts.
    """
    swept, length, point = np.zeros(len(changes_m)), 0.0, np.empty(3)
    for edge in range(12):
        along, side_u, side_v = edge // 4, edge // 2 % 2, edge % 2
        u, v = (along + 1) % 3, (along + 2) % 3
        point[u], point[v] = faces_m[side_u, u], faces_m[side_v, v]
        if (point[u] * (side_u - 0.5) < 0) == (point[v] * (side_v - 0.5) < 0):
            continue  # on the outline, the camera sees just one of the two faces that meet
        step_m = (faces_m[1, along] - faces_m[0, along]) / _SAMPLES
        for sample in range(_SAMPLES):
            point[along] = faces_m[0, along] + (sample + 0.5) * step_m
            if (frustum[:, 0] * point[0] + frustum[:, 1] * point[1] + frustum[:, 2] * point[2]).min() > 0:
                distance_m = np.sqrt(point[0] ** 2 + point[1] ** 2 + point[2] ** 2)
                length += step_m * np.hypot(point[u], point[v]) / distance_m**2
                for row, change_m in enumerate(changes_m):
                    across = change_m[side_u, u] * point[v] - change_m[side_v, v] * point[u]
                    swept[row] += step_m * abs(across) / distance_m**3
    return swept, length
