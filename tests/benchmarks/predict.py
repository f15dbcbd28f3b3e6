"""`f3d predict` with the shipped weights, beside its backbone's bare forward passes and beside Factored3D.

python -m tests.benchmarks.predict FOLDER_OF_PHOTOS [--factored3d RUN]
"""

import resource
import tempfile
import time
from pathlib import Path

import click
import torch

import f3dkit
from data_tools.photos import read_photo
from f3dkit.devices import autocast
from f3dkit.export.formats import export
from f3dkit.methods.lift.network.backbone import PATCH_PX, Backbone
from f3dkit.methods.lift.network.canvas import grid_for
from f3dkit.predict.files import find_photos
from tests.benchmarks.timing import report, seconds


def to_json(predictor, path, out, scenes=None):
    photo = read_photo(path)
    scene = predictor(photo)
    export(scene, photo, out, path.stem, {"json"})
    if scenes is not None:
        scenes.append((scene, photo))


@click.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--count", default=40, help="Photos to time.")
@click.option("--factored3d", "run", help="A run to time too. It sees the photos at its own training size.")
def main(folder, count, run):
    predictor, ours, with_glb, bare = f3dkit.load(device="cpu"), [], [], []
    vit = Backbone(predictor.run.record.recipe.backbone).on(torch.device("cpu"), "auto").vit
    other, theirs = run and f3dkit.load(run, device="cpu"), []
    with tempfile.TemporaryDirectory() as out:
        for path in find_photos([folder])[: count + 1]:  # the first one warms up
            ours.append(seconds(to_json, predictor, path, out, scenes := []))
            with_glb.append(
                ours[-1] + seconds(export, *scenes[0], out, "mesh", {"glb"})
            )  # predicting again would find its meshes cached
            theirs += [seconds(to_json, other, path, out)] if other else []

            columns, rows = grid_for(*read_photo(path).pixels.shape[1::-1], predictor.run.record.recipe.tokens)
            pixels, start = torch.randn(1, 3, rows * PATCH_PX, columns * PATCH_PX), time.perf_counter()
            with torch.inference_mode(), autocast(torch.device("cpu"), "auto"):
                vit.forward_features(pixels)
            bare.append(time.perf_counter() - start)
    ours_s, glb_s, bare_s = (sum(times[1:]) / (len(times) - 1) for times in (ours, with_glb, bare))
    print(f"File to JSON: {ours_s:.3f} s a photo. Backbone alone: {bare_s:.3f} s. Ratio: {ours_s / bare_s:.2f}.")
    print(f"File to JSON and GLB: {glb_s:.3f} s a photo, and {max(with_glb[1:]):.3f} s at most.")
    if other:
        report("lift", ours_s, "factored3d", sum(theirs[1:]) / (len(theirs) - 1))
    print(f"Peak memory, with a second backbone: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB")


if __name__ == "__main__":
    main()
