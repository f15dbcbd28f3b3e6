"""Li et al.'s instance-centred cues: normals, relative height and relative depth, within a box."""

import numpy as np

from data_tools.views import Maps, View

CUE_CHANNELS = {"normal": 3, "height": 1, "depth": 1}
CUE_SIDE = 16
_MIN_RANGE_M = 0.05  # or a flat object's rounding errors would be stretched from 0 to 1


def cue_maps(view: View, maps: Maps | None, boxes: np.ndarray, instances: np.ndarray) -> dict[str, np.ndarray]:
    """Each cue's (N, channels, side, side) maps, for (N, 4) boxes. They are NaN off the instance, or where unknown.

    Height, and distance from the camera, run from 0 to 1 over all that is visible of the instance.
    """
    cues = {name: np.full((len(boxes), CUE_SIDE, CUE_SIDE, count), np.nan) for name, count in CUE_CHANNELS.items()}
    if maps is not None:
        rows, columns = maps.depth_m.shape
        distance_m = maps.depth_m * np.linalg.norm(view.camera.rays(), axis=-1)
        metres = {"height": view.height_map_m(maps.depth_m), "depth": distance_m}
        steps = (np.arange(CUE_SIDE) + 0.5) / CUE_SIDE
        for instance in np.unique(instances[instances > 0]):
            mask = (maps.instance == instance) & (maps.depth_m > 0)
            if not mask.any():
                continue
            own = instances == instance
            x1, y1, x2, y2 = boxes[own].T[..., None]
            y = (y1 + (y2 - y1) * steps).astype(int).clip(0, rows - 1)[:, :, None]
            x = (x1 + (x2 - x1) * steps).astype(int).clip(0, columns - 1)[:, None]
            inside, normal = mask[y, x, None], maps.normal[y, x]
            cues["normal"][own] = np.where(inside & normal.any(-1, keepdims=True), normal, np.nan)
            for name, values in metres.items():
                low, high = values[mask].min(), values[mask].max()
                relative = 0.5 + (values[y, x, None] - (low + high) / 2) / max(high - low, _MIN_RANGE_M)
                cues[name][own] = np.where(inside, relative, np.nan)
    return {name: cue.transpose(0, 3, 1, 2).astype(np.float32) for name, cue in cues.items()}


def mirrored_cues(cues: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """For the image flipped left to right."""
    flipped = {name: cue[..., ::-1] for name, cue in cues.items()}
    return flipped | {"normal": flipped["normal"] * np.array([-1, 1, 1], np.float32)[:, None, None]}
