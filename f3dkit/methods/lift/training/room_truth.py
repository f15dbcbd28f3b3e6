"""What the empty room's depth says of its surfaces."""

import numpy as np

from data_tools.frames import Camera


def room_truth(layout_depth_m: np.ndarray, camera: Camera, up: np.ndarray) -> tuple[np.ndarray, float, float]:
    """Each token's surface, or -1; the ceiling's height above the camera; and the walls' main heading."""
    points = camera.rays().transpose(2, 0, 1) * np.where(layout_depth_m > 0, layout_depth_m, np.nan)
    # np.gradient and np.cross spend longer on their arguments than on a grid this small.
    down, across = _steps(points), _steps(points.mT).mT
    normal = (down[[1, 2, 0]] * across[[2, 0, 1]] - down[[2, 0, 1]] * across[[1, 2, 0]]).reshape(3, -1)
    level_axes = np.array([(-up[1], up[0], 0), up, (0, 0, 1) - up[2] * up])
    right, rise, ahead = level_axes @ (normal / np.sqrt((normal**2).sum(0)))  # toward the camera
    surface = np.where(np.isnan(rise), -1, 1 - (rise > 0.7) + (rise < -0.7)).reshape(layout_depth_m.shape)
    walls = np.arctan2(right, ahead)[np.abs(rise) < 0.05]
    ceiling = up @ points.reshape(3, -1)[:, rise < -0.99]
    walls_heading = np.angle(np.exp(4j * walls).sum()) / 4 if len(walls) else np.nan
    return surface, np.median(ceiling) if len(ceiling) else np.nan, walls_heading


def _steps(points: np.ndarray) -> np.ndarray:
    """(3, H, W): from the row before to the row after, where there is one."""
    padded = np.concatenate([points[:, :1], points, points[:, -1:]], axis=1)
    return padded[:, 2:] - padded[:, :-2]
