"""A scene's objects in words, for the terminal and the index."""

from collections import Counter

import numpy as np
from tabulate import tabulate

from f3dkit.scene import Scene

HEADINGS = ("Object", "Score", "Width × height × depth", "Distance")


def object_rows(scene: Scene) -> list[tuple[str, str, str, str]]:
    objects, rows = scene.objects, []
    for index, name in enumerate(objects.names()):
        distance = f"{np.linalg.norm(objects.translation_m[index]):.2f} m"
        if scene.intervals:
            distance += " ({:.1f} to {:.1f})".format(*scene.intervals.distance_m[index])
        size = "{:.2f} × {:.2f} × {:.2f} m".format(*objects.size_m[index])
        rows.append((name, f"{objects.score[index]:.2f}", size, distance))
    return rows


def class_counts(scene: Scene) -> str:
    """Such as "chair ×4, table", with the commonest first."""
    counts = Counter(scene.objects.category.tolist()).most_common()
    return ", ".join(name + f" ×{count}" * (count > 1) for name, count in counts) or "no furniture"


def as_text(scene: Scene) -> str:
    rows = [(printable(name), *figures) for name, *figures in object_rows(scene)]
    return tabulate(rows, HEADINGS, "plain", disable_numparse=True) if rows else "No furniture found."


def printable(text: object) -> str:
    """Without anything that a terminal would act on."""
    return "".join(character if character.isprintable() else "?" for character in str(text))
