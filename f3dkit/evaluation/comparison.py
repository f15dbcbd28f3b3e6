"""Input, truth and several runs side by side, in camera and top views."""

import io
from collections.abc import Container, Mapping
from pathlib import Path

import numpy as np
from PIL import Image

from data_tools.dataset import Dataset, Sample, spread
from data_tools.errors import InputError
from data_tools.photos import read_photo
from data_tools.settings import Split
from data_tools.store.ledger import ledger_of
from f3dkit.evaluation.report import given_to
from f3dkit.export.drawing import sheet
from f3dkit.export.overlays import over_photo, scaled_photo
from f3dkit.export.pages import data_url, html_bytes
from f3dkit.export.top_view import from_above, plan_bounds
from f3dkit.methods import load_model
from f3dkit.predict.files import PhotoKeys, find_photos
from f3dkit.predict.finishing import finished
from f3dkit.predict.observation import Observation
from f3dkit.runs import Run
from f3dkit.scene import Plane, Scene, SceneObjects

_SIDE = 320


class Comparer:
    """Writes a picture for each view or photo, and a page of them all."""

    def __init__(self, runs: Mapping[str, Run], device: str, folder: Path) -> None:
        self._models = {name: load_model(run, device) for name, run in runs.items()}
        self._runs = runs
        self._folder, self._pictures, self.failures = folder, dict[str, str](), list[str]()

    def add_views(self, dataset: Dataset, split: Split, count: int, true_boxes: bool) -> None:
        """A run that can't detect is always given the true boxes."""
        for sample in spread([sample for sample in dataset.samples(split) if len(sample.objects)], count):
            truth, scenes = sample.objects, {}
            for name, model in self._models.items():
                study, given = model.study_view(sample), given_to(self._runs[name], [sample])
                if model.can_detect and not true_boxes:
                    scene = study.find(model.default_min_score)
                    given = [what for what in given if what != "classes"]
                else:
                    scene, given = study.given(truth.box_2d, truth.category.tolist()), ["boxes", *given]
                scenes[f"{name}, given {', '.join(given)}" if given else name] = finished(scene)
            self._add(sample.view.id, comparison(sample.pictures.image(), scenes, (dataset, sample)))

    def add_photos(self, folder: Path, count: int | None) -> None:
        if blind := [name for name, model in self._models.items() if not model.can_detect]:
            raise InputError(f"The run {blind[0]} can't find objects before stage 2, so it can't be run on photos.")
        paths = find_photos([folder])[:count]
        keys = PhotoKeys(paths)
        for path in paths:
            try:
                photo = read_photo(path)
            except InputError as error:
                self.failures.append(str(error))
                continue
            studies = {name: Observation.read(photo).studied_by(model) for name, model in self._models.items()}
            scenes = {
                name: finished(study.find(self._models[name].default_min_score)) for name, study in studies.items()
            }
            self._add(path.stem, comparison(photo.pixels, scenes), keys.take(path, photo.pixels), keys.stems)

    def finish(self) -> list[Path]:
        """The paths written, the page's last."""
        page = html_bytes("comparison.html", runs=list(self._models), pictures=self._pictures)
        pictures = [self._folder / f"{name}.png" for name in self._pictures]
        return [*pictures, ledger_of(self._folder).write("index.html", page)]

    def _add(self, name: str, picture: Image.Image, photo_key: str = "", avoided_stems: Container[str] = ()) -> None:
        picture.save(file := io.BytesIO(), "PNG")
        ledger = ledger_of(self._folder)
        [path] = ledger.write_set(name, {".png": file.getvalue()}, photo_key, avoided_stems=avoided_stems)
        self._pictures[path.stem] = data_url(picture)


def comparison(
    pixels: np.ndarray, scenes: Mapping[str, Scene], view: tuple[Dataset, Sample] | None = None
) -> Image.Image:
    """All top views show the same stretch of floor."""
    columns = [*([("Truth", true_scene(*view))] if view else []), *scenes.items()]
    bounds = plan_bounds([scene for _, scene in columns])
    in_camera = [scaled_photo(pixels, _SIDE), *(over_photo(scene, pixels, _SIDE) for _, scene in columns)]
    above = [Image.new("RGB", (1, 1), "white"), *(from_above(scene, _SIDE, bounds) for _, scene in columns)]
    return sheet([in_camera, above], ["Input", *(name for name, _ in columns)])


def true_scene(dataset: Dataset, sample: Sample) -> Scene:
    view, truth, shapes = sample.view, sample.objects, dataset.shapes
    pose = (truth.box_2d, truth.translation_m, truth.rotation_wxyz, truth.size_m)
    grids = shapes.grids(truth).astype(np.float16)
    objects = SceneObjects(truth.category, np.ones(len(truth)), *pose, grids, shapes.scales_m(truth))
    if view.T_world_camera is None:
        return Scene(view.camera, "given", objects, np.zeros((0, 0)))
    up, height_m = view.T_world_camera[1, :3].tolist(), view.T_world_camera[1, 3] - view.floor_y_m
    layout_depth_m = sample.pictures.layout_depth_m().clip(min=0.01)
    return Scene(view.camera, "given", objects, layout_depth_m, tuple(up), (Plane("floor", up, height_m),))
