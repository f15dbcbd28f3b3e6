"""Making objects agree about the floor."""

import numpy as np

from f3dkit.methods.lift.inference.boxes import UprightBoxes

_HEIGHT_CHANGE = (0.7, 1.4)  # the most that an object's height gives, to reach the floor
_CONTACT_ERROR = 0.05  # how far off, in log, an object's own idea of the camera's height is at best
_MIN_DROP = 0.3  # of the camera's height; a base that lies higher than this below the camera is on no floor


def rest_on_floor(
    boxes: UprightBoxes,
    standing: np.ndarray,
    spreads: np.ndarray,
    votes: np.ndarray,
    camera_height_m: float,
    camera_height_spread: float,
) -> tuple[UprightBoxes, float]:
    """New boxes and camera height, with every `standing` object on the floor.

    Each standing object implies a camera height, and `votes` weighs those against the room's own estimate. Scaling an
    object about the camera leaves its image unchanged, so that closes most of each gap, and its height takes the rest.
    """
    drops_m = boxes.size_m[:, 1] / 2 - boxes.centre_m[:, 1]
    standing = standing & (drops_m > _MIN_DROP * camera_height_m)
    implied = np.log(np.where(standing, drops_m, camera_height_m))
    weights = np.r_[standing * votes / (spreads**2 + _CONTACT_ERROR**2), 1 / camera_height_spread**2]
    log_height = np.average(np.r_[implied, np.log(camera_height_m)], weights=weights)
    share = spreads**2 / (spreads**2 + _CONTACT_ERROR**2)
    boxes, height_m = boxes.zoomed(np.exp(standing * share * (log_height - implied))), float(np.exp(log_height))
    for row in np.flatnonzero(standing).tolist():
        stand(boxes, row, height_m)
    return boxes, height_m


def stand(boxes: UprightBoxes, row: int, camera_height_m: float) -> None:
    """Bring a box's base to the floor, and leave its top where it is, as far as its height may change."""
    height_m = boxes.size_m[row, 1]
    top_m = boxes.centre_m[row, 1] + height_m / 2 + camera_height_m
    boxes.size_m[row, 1] = np.clip(top_m, *np.multiply(_HEIGHT_CHANGE, height_m))
    boxes.centre_m[row, 1] = boxes.size_m[row, 1] / 2 - camera_height_m
