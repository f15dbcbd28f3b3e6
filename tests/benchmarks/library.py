"""How often a library gives back the very piece that a generated view shows, and how long choosing takes.

python -m tests.benchmarks.library WORKSPACE LIBRARY [SPLIT]

The workspace must have been generated with that folder of .sh3f files as its catalogue.
"""

import sys
import time
from pathlib import Path

import numpy as np
from tabulate import tabulate

from data_tools.dataset import Dataset
from data_tools.sources.sh3f import list_pieces
from data_tools.store.workspace import Workspace
from f3dkit.library import Library
from f3dkit.library.encoder import reusable_tokens
from f3dkit.library.ranking import Weights
from f3dkit.methods import load_model
from f3dkit.runs import find_run

MIN_RIVALS = 6  # models in a class, for its pieces to count
CUES = {
    "Proportions": Weights(size=0, shape=0, colour=0, tokens=0),
    "and size": Weights(shape=0, colour=0, tokens=0),
    "and shape": Weights(colour=0, tokens=0),
    "and colour": Weights(tokens=0),
    "and tokens": Weights(),
}


def names_by_model_id(folder):
    pieces = [piece for path in folder.glob("*.sh3f") for piece in list_pieces(path)]
    return {
        f"sh3f/{piece.library['id']}/{piece.number}": f"{piece.path.name}/{piece.properties['name']} #{piece.number}"
        for piece in pieces
    }


def wanted_names(library, names, objects):
    """By row."""
    rivals = [library.names.get(category, []) for category in objects.category]
    return {
        row: names[model_id]
        for row, model_id in enumerate(objects.model_id)
        if len(rivals[row]) >= MIN_RIVALS and names.get(model_id) in rivals[row]
    }


def predicted(samples):
    """From the true 2D boxes and classes, so that each object has its truth."""
    model = load_model(run := find_run(None), "cpu")
    for sample in samples:
        study, truth = model.study_view(sample), sample.objects
        scene = study.given(truth.box_2d.astype(float), truth.category.tolist())
        yield truth, scene, sample.pictures.image(), reusable_tokens(run, study)


def report(library, names, cases):
    hits, is_held_out, seconds = {cues: [] for cues in CUES}, [], []
    for truth, *arguments in cases:
        wanted = wanted_names(library, names, truth)
        is_held_out += truth.held_out[list(wanted)].tolist()
        for cues in reversed(CUES):  # the default is timed, with meshes still to be read
            library.weights, start = CUES[cues], time.process_time()
            models = library.choose(*arguments).objects.library_model
            seconds += [time.process_time() - start] * (library.weights == Weights())
            orders = {row: [models[row].name, *models[row].runners_up] for row in wanted}
            hits[cues] += [[name in orders[row][:count] for count in (1, 3)] for row, name in wanted.items()]
    rows = [(cues, *np.mean(own, 0), *np.array(own)[is_held_out].mean(0)) for cues, own in hits.items()]
    print(tabulate(rows, ("Cues", "Top 1", "Top 3", "Held out, top 1", "Held out, top 3"), floatfmt=".0%"))
    print(f"{len(is_held_out)} objects in {len(seconds)} views, {sum(is_held_out)} of them held out of training")
    print(
        "Choosing takes {:.0f} ms at the median, and {:.0f} at the 95th".format(*1e3 * np.percentile(seconds, (50, 95)))
    )


def main(workspace, folder, split="test"):
    library, names = Library(Path(folder)), names_by_model_id(Path(folder))
    samples = Dataset(Workspace(Path(workspace))).samples(split)
    report(library, names, predicted(own for own in samples if wanted_names(library, names, own.objects)))


if __name__ == "__main__":
    main(*sys.argv[1:])
