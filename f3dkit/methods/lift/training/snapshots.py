"""Making a clean rendering look like a snapshot."""

import cv2
import numpy as np

from data_tools.seeding import Random


def as_snapshot(image: np.ndarray, rng: Random) -> np.ndarray:
    """Uneven light, poor exposure, a colour cast, blur and noise, each by chance."""
    height, width, _ = image.shape
    light = cv2.resize(
        rng.normal(0, rng.uniform(0, 0.45), (3, 4)).astype(np.float32), (width, height), interpolation=cv2.INTER_CUBIC
    )
    gain = np.exp(rng.normal(-0.15, 0.5) + rng.normal(0, 0.09, 3)).astype(np.float32)
    linear = (image / np.float32(255)) ** np.float32(2.2) * np.exp(light)[..., None] * gain
    toned = linear.clip(0, 1) ** np.float32(rng.uniform(0.4, 0.75))
    grey = toned.mean(-1, keepdims=True)
    toned = grey + (toned - grey) * np.float32(rng.uniform(0.7, 1.5))
    if rng.chance(0.3):
        toned = cv2.GaussianBlur(toned, (0, 0), rng.uniform(0.5, 1.3) * width / 448)
    noise = rng.standard_normal(toned.shape, np.float32) * np.float32(rng.uniform(0, 0.025))
    return ((toned + noise) * 255).clip(0, 255).astype(np.uint8)
