"""Misses and false alarms in finding copies of distinct photos: python -m tests.benchmarks.copies FOLDER [COPIED]"""

import sys
import time
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
from tabulate import tabulate

from data_tools.dataset import spread
from data_tools.photos import read_photo, resized
from data_tools.picture_hash import MAX_DISAGREEMENT, KnownPictures, picture_hash


def recompressed(image, quality):
    return cv2.imdecode(cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, quality))[1], cv2.IMREAD_COLOR)


def shrunk_by(image, factor):
    return recompressed(resized(image, image.shape[1] // factor, image.shape[0] // factor), 75)


def cropped(image, shares):
    """Off the left, top, right and bottom."""
    left, top, right, bottom = np.rint(np.tile(image.shape[1::-1], 2) * shares).astype(int)
    return image[top : image.shape[0] - bottom, left : image.shape[1] - right].copy()


def copies(image, rng):
    crop = cropped(image, rng.uniform(0, 0.1, 4))
    return {
        "half size": shrunk_by(image, 2),
        "quarter size": shrunk_by(image, 4),
        "JPEG quality 20": recompressed(image, 20),
        "mirrored": image[:, ::-1].copy(),
        "up to 10% off each side": crop,
        "the same, mirrored and half size": shrunk_by(crop[:, ::-1].copy(), 2),
        "an eighth off top and bottom": cropped(image, (0, 0.125, 0, 0.125)),
    }


def main(folder, copied=215):
    paths, rng, results = sorted(Path(folder).iterdir()), np.random.default_rng(0), defaultdict(list)
    hashes = [picture_hash(read_photo(path).pixels) for path in paths]
    known, chosen, others, seconds = KnownPictures(hashes), spread(list(range(len(paths))), int(copied)), [], 0.0
    for place, path in enumerate(paths):
        image, rest = read_photo(path).pixels, KnownPictures(hashes[:place] + hashes[place + 1 :])
        start = time.process_time()
        others.append(rest.nearest(image)[1])
        seconds += time.process_time() - start
        if place in chosen:
            made = copies(image, rng)
            for name, copy in made.items():
                nearest, disagreement = known.nearest(copy)
                results[name].append(disagreement if nearest == place else 1)
            crop_hash = picture_hash(made["up to 10% off each side"])
            results["the original of a known crop"].append(KnownPictures([crop_hash]).nearest(image)[1])
    rows = [
        (name, len(own), np.sum(np.array(own) > MAX_DISAGREEMENT), *np.percentile(own, (50, 99)))
        for name, own in results.items()
    ]
    print(tabulate(rows, ["Copy", "Photos", "Missed", "Median disagreement", "99th percentile"], floatfmt=".3f"))
    print(f"False alarms: {np.sum(np.array(others) <= MAX_DISAGREEMENT)} of {len(paths)} photos")
    print(f"Least disagreements with another photo: {np.sort(others)[:8].round(3)}")
    print(f"{1000 * seconds / len(paths):.1f} ms a search")


if __name__ == "__main__":
    main(*sys.argv[1:])
