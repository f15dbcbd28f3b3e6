"""The time of a panorama or a scan, warm through the API and cold through the command.

python -m tests.benchmarks.scan PANORAMA_OR_FOLDER_OR_TRANSFORMS...

With pycolmap installed, a folder's photos are also placed by COLMAP, which gives poses alone.
"""

import resource
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import f3dkit


def timed(work, *arguments, **named):
    start = time.perf_counter()
    return work(*arguments, **named), time.perf_counter() - start


def placed_by_colmap(folder, scratch):
    import pycolmap

    pycolmap.logging.minloglevel = 3
    pycolmap.extract_features(scratch / "db", folder, camera_mode=pycolmap.CameraMode.SINGLE)
    pycolmap.match_exhaustive(scratch / "db")
    models = pycolmap.incremental_mapping(scratch / "db", folder, scratch)
    return max((model.num_reg_images() for model in models.values()), default=0)


if __name__ == "__main__":
    predictor, is_warm = f3dkit.load(), False
    for path in map(Path, sys.argv[1:]):
        command = "scan" if path.is_dir() or path.suffix == ".json" else "predict"
        is_warm = is_warm or bool(getattr(predictor, command)(path))
        scene, warm_s = timed(getattr(predictor, command), path)
        peak_gb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        with TemporaryDirectory() as out:
            arguments = [sys.executable, "-m", "f3dkit", command, path, "--out", out]
            _, cold_s = timed(subprocess.run, arguments, capture_output=True)
            print(f"{path}: {len(scene.views)} placed, {warm_s:.1f} s warm, {cold_s:.1f} s cold, {peak_gb:.1f} GB")
            if path.is_dir() and find_spec("pycolmap"):
                print("  COLMAP: {} placed, {:.1f} s".format(*timed(placed_by_colmap, path, Path(out))))
