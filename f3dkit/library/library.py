"""A user's library, and choosing from it for a scene."""

import difflib
import logging
import reprlib
from collections import defaultdict
from dataclasses import replace
from functools import lru_cache
from numbers import Integral
from pathlib import Path

import numpy as np

from data_tools.errors import InputError
from data_tools.sources.sizes import is_life_sized
from data_tools.taxonomy import ALL_CLASSES, class_named
from f3dkit.export.summary import printable
from f3dkit.library.descriptors import ModelDescriptors, ObjectDescriptor, describe_object
from f3dkit.library.encoder import Dinov2, Encoder
from f3dkit.library.index import Index
from f3dkit.library.listing import list_models
from f3dkit.library.ranking import MAX_STRETCH, Weights, ranked
from f3dkit.library.silhouettes import silhouettes
from f3dkit.scene import Scene, SceneObjects
from f3dkit.scene.library_model import LibraryModel

_RUNNERS_UP = 4
_PHOTO_TOKENS = 588
_KEPT_MESHES = 64
_NAMED = 5  # files, in one message
log = logging.getLogger(__name__)


class Library:
    """Opening one brings its index up to date, and logs what can't be used."""

    def __init__(self, path: Path, classes: tuple[str, ...] = ALL_CLASSES, encoder: Encoder | None = None) -> None:
        self.weights, self._encoder = Weights(), encoder or Dinov2()
        listing, index = list_models(path.absolute(), classes), Index(path, self._encoder)
        records = dict(zip(listing.models, index.records(listing.models), strict=True))
        self.unclassed = listing.unclassed
        self.unreadable = listing.problems + [record.problem for record in records.values() if record.problem]
        self.warnings = [warning for record in records.values() for warning in record.warnings]

        self.names: dict[str, list[str]] = {}  # by class
        rows = defaultdict(list)
        for listed, record in records.items():
            if record.descriptors:
                self.names.setdefault(listed.category, []).append(listed.name)
                rows[listed.category].append(record.descriptors)
        self._descriptors = {category: ModelDescriptors.concatenate(own) for category, own in rows.items()}
        self._credits = {listed.name: record.credit for listed, record in records.items() if record.descriptors}
        by_name = {listed.name: listed for listed in records}
        self._mesh = lru_cache(_KEPT_MESHES)(lambda name: index.mesh(by_name[name]))
        self._report(path)

    def choose(self, scene: Scene, pixels: np.ndarray, tokens: np.ndarray | None = None) -> Scene:
        """With a model for each object whose class is here. The scene's voxels are taken as its free-form shapes.

        `tokens` are the encoder's of the photo, if they are at hand.
        """
        objects, sets = scene.objects, self._matching_sets(scene.objects)
        if not sets:
            return scene
        seen = self._described(scene, [row for _, rows in sets for row in rows], pixels, tokens)
        models, stretched = objects.library_model.copy(), []
        for category, rows in sets:
            best, *others = ranked(self._descriptors[category], category, [seen[row] for row in rows], self.weights)
            names = self.names[category]
            runners_up = tuple(names[other.row] for other in others[:_RUNNERS_UP])
            models[rows] = self._model(names[best.row], runners_up).oriented(best.orientation)
            stretched += [category] * (best.stretch > MAX_STRETCH)
        scene = replace(scene, objects=replace(objects, library_model=models))
        if stretched:
            classes = " or ".join(dict.fromkeys(stretched))
            message = f"The library has no {classes} near the proportions of one here, so a model is much stretched."
            scene = scene.with_warning("library-stretched", message)
        return scene

    def assign(self, scene: Scene, index: int, name: str) -> Scene:
        """The scene with one object drawn by the model of that name, such as one of its runners-up."""
        if not isinstance(index, Integral) or not 0 <= index < len(scene.objects):
            raise InputError(f"The scene has {len(scene.objects)} objects, counted from 0, so no {index!r}.")
        if not isinstance(name, str) or name not in self._credits:
            nearest = "".join(difflib.get_close_matches(str(name), self._credits, 1, cutoff=0))
            raise InputError(f"The library has no model {reprlib.repr(name)}. The nearest name is {nearest!r}.")
        models = scene.objects.library_model.copy()
        rivals = (former.name, *former.runners_up) if (former := models[index]) else ()
        models[index] = self._model(name, tuple(rival for rival in rivals if rival != name))
        return replace(scene, objects=replace(scene.objects, library_model=models).with_voxels_of_meshes())

    def _model(self, name: str, runners_up: tuple[str, ...]) -> LibraryModel:
        return LibraryModel(name, runners_up, self._mesh(name), self._credits[name])

    def _matching_sets(self, objects: SceneObjects) -> list[tuple[str, list[int]]]:
        """Objects of one class, design and size are copies of one piece."""
        sets = defaultdict(list)
        for row, word in enumerate(objects.category.tolist()):
            category = word if word in self.names else class_named(word)
            if category in self.names:
                sets[category, objects.design[row], *objects.size_m[row]].append(row)
        return [(category, rows) for (category, *_), rows in sets.items()]

    def _described(
        self, scene: Scene, rows: list[int], pixels: np.ndarray, tokens: np.ndarray | None
    ) -> dict[int, ObjectDescriptor]:
        tokens = self._encoder(pixels, _PHOTO_TOKENS) if tokens is None else tokens
        objects, shown = scene.objects, silhouettes(scene)
        designed = objects[np.array(rows)].with_voxels_of_meshes().voxels
        return {
            row: describe_object(objects.size_m[row], [objects.voxels[row], grid], shown[row], pixels, tokens)
            for row, grid in zip(rows, designed, strict=True)
        }

    def _report(self, path: Path) -> None:
        unsized = [
            names[row]
            for category, names in self.names.items()
            for row in np.flatnonzero(~is_life_sized(category, self._descriptors[category].size_m))
        ]
        notes = [
            *(f"Left out: {problem}" for problem in self.unreadable[:_NAMED]),
            _counted("More that can't be read", self.unreadable[_NAMED:], named=0),
            *(f"Warning: {warning}" for warning in self.warnings[:_NAMED]),
            _counted("More warnings", self.warnings[_NAMED:], named=0),
            _counted("Left out, since neither folder nor name tells a class", self.unclassed),
            _counted("Not life-sized, so chosen without regard to size; state units in catalog.toml", unsized),
        ]
        lines = "".join(f"\n  {printable(note)}" for note in notes if note)
        if not self.names:
            advice = "Put meshes in folders named by class, such as chair/oak.glb, or give a .sh3f file."
            raise InputError(f"The library {path} has no model that can be used. {advice}{lines}")
        count = len(self._credits)
        summary = f"The library {printable(path)} has {count} model{'s' * (count > 1)}."
        log.log(logging.WARNING if lines else logging.INFO, "%s%s", summary, lines)


def _counted(heading: str, names: list[str], named: int = _NAMED) -> str:
    listed = ", ".join([*names[:named], *["..."] * (len(names) > named)])
    return f"{heading} ({len(names)}){f': {listed}' * bool(named)}" if names else ""
