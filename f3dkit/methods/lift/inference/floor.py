"""Making objects agree about the floor."""

import numpy as np

_CONTACT_ERROR = 0.05  # how far off, in log, an object's own idea of the camera's height is at best


def rest_on_floor(
    centres_m: np.ndarray,
    sizes_m: np.ndarray,
    standing: np.ndarray,
    spreads: np.ndarray,
    votes: np.ndarray,
    camera_height_m: float,
    camera_height_spread: float,
) -> tuple[np.ndarray, np.ndarray, float]:
    """New centres in the level frame, sizes, and camera height, with every `standing` object on the floor.

    Each standing object implies a camera height, and `votes` weighs those against the room's own estimate. Scaling an
    object about the camera leaves its image unchanged, so that closes most of each gap, and its height takes the rest.
    """
    standing = standing & (centres_m[:, 1] - sizes_m[:, 1] / 2 < -0.3 * camera_height_m)
    implied = np.log(np.where(standing, sizes_m[:, 1] / 2 - centres_m[:, 1], camera_height_m))
    weights = np.r_[standing * votes / (spreads**2 + _CONTACT_ERROR**2), 1 / camera_height_spread**2]
    log_height = np.average(np.r_[implied, np.log(camera_height_m)], weights=weights)
    share = spreads**2 / (spreads**2 + _CONTACT_ERROR**2)
    zoom = np.exp(standing * share * (log_height - implied))[:, None]
    centres_m, sizes_m, height_m = centres_m * zoom, sizes_m * zoom, float(np.exp(log_height))
    top = centres_m[:, 1] + sizes_m[:, 1] / 2
    sizes_m[standing, 1] = (top + height_m).clip(0.7 * sizes_m[:, 1], 1.4 * sizes_m[:, 1])[standing]
    centres_m[standing, 1] = sizes_m[standing, 1] / 2 - height_m
    return centres_m, sizes_m, height_m
