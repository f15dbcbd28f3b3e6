"""Reading a preprocessed workspace. Nothing here builds anything: see `data_tools.steps`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from data_tools.baselines import Baselines
from data_tools.errors import InputError
from data_tools.houses import HouseInfo, ModelInfo
from data_tools.settings import SPLITS, Split
from data_tools.store.derived import Shapes, read_proposals, read_table
from data_tools.store.houses import read_house_infos, read_model_infos
from data_tools.store.views import Pictures, read_views
from data_tools.store.workspace import HOUSES, MODELS, VIEWS, Workspace
from data_tools.views import Objects, View


@dataclass(frozen=True, eq=False)
class Sample:
    view: View
    pictures: Pictures
    shard_index: int

    @property
    def objects(self) -> Objects:
        """Those that are visible enough to learn from and to score."""
        return self.view.objects[~self.view.objects.ignore]


def spread[T](items: list[T], count: int) -> list[T]:
    """Up to `count`, evenly spaced."""
    return [items[index] for index in np.linspace(0, len(items) - 1, min(count, len(items)), dtype=int)]


class Dataset:
    """Each part is read on first use. It can be sent to worker processes."""

    def __init__(self, workspace: Workspace) -> None:
        self.settings = workspace.settings
        self._shards = {product: workspace.shards(product) for product in workspace.manifest.products}
        self._shards |= {group[0]: workspace.shards(*group) for group in (MODELS, HOUSES, VIEWS)}

    def samples(self, split: Split) -> list[Sample]:
        """The views whose objects are all listed."""
        return [sample for sample in self._samples if sample.view.split == split and not sample.view.has_class_map]

    def class_mapped(self, split: Split) -> list[Sample]:
        """The photos that have a class map in place of objects."""
        return [sample for sample in self._samples if sample.view.split == split and sample.view.has_class_map]

    def all_samples(self) -> list[Sample]:
        """Of both those sorts, split by split."""
        return [sample for split in SPLITS for sample in self.samples(split) + self.class_mapped(split)]

    def has_objects(self, split: Split) -> bool:
        return any(not sample.view.objects.ignore.all() for sample in self.samples(split))

    def require_objects(self, split: Split) -> None:
        if not self.has_objects(split):
            others = " and ".join(other for other in SPLITS if self.has_objects(other))
            raise InputError(
                f"The {split} split shows no furniture{f'; only {others} does' if others else ''}. "
                "Add rooms with `f3d generate --rooms N`, or choose the splits in `f3d import`."
            )

    def proposals(self, sample: Sample) -> np.ndarray:
        """(N, 4) boxes, best first."""
        return read_proposals(self._shards["proposals"][sample.shard_index], sample.pictures.row)

    @cached_property
    def models(self) -> list[ModelInfo]:
        return [info for path in self._shards["models"] for info in read_model_infos(path)]

    @cached_property
    def models_by_id(self) -> dict[str, ModelInfo]:
        return {model.id: model for model in self.models}

    def models_only_in(self, *splits: Split) -> set[str]:
        """The ids of the models that belong to these splits' photos."""
        photos = (sample.view for split in splits for sample in self.samples(split) if sample.view.photographed)
        return {model_id for view in photos for model_id in view.objects.model_id.tolist()}

    def houses(self) -> Iterator[HouseInfo]:
        return (info for path in self._shards["houses"] for info in read_house_infos(path))

    @cached_property
    def shapes(self) -> Shapes:
        return Shapes(self._shards["voxels"])

    @cached_property
    def rotation_bins_wxyz(self) -> np.ndarray:
        return read_table(self._shards["rotation-bins"][0])["medoids_wxyz"]

    @cached_property
    def baselines(self) -> Baselines:
        return Baselines(**read_table(self._shards["baselines"][0]))

    @cached_property
    def _samples(self) -> list[Sample]:
        return [
            Sample(self._with_classes(view), Pictures(path, row), shard_index)
            for shard_index, path in enumerate(self._shards["views"])
            for row, view in enumerate(read_views(path))
        ]

    def _with_classes(self, view: View) -> View:
        """A photo keeps all its labels, so that the classes can change after an import."""
        return replace(view, objects=view.objects.of_classes(self.settings.classes)) if view.photographed else view
