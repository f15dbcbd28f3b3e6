"""Reading a preprocessed workspace. Nothing here builds anything: see `data_tools.steps`."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from data_tools.baselines import Baselines
from data_tools.houses import ModelInfo
from data_tools.settings import Split
from data_tools.store.derived import Shapes, read_proposals, read_table
from data_tools.store.houses import read_model_infos
from data_tools.store.views import Pictures, read_views
from data_tools.store.workspace import Workspace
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


class Dataset:
    """Each part is read on first use. It can be sent to worker processes."""

    def __init__(self, workspace: Workspace) -> None:
        self.settings = workspace.settings
        self._shards = {product: workspace.shards(product) for product in workspace.manifest.products}

    def samples(self, split: Split) -> list[Sample]:
        return [sample for sample in self._samples if sample.view.split == split]

    def proposals(self, sample: Sample) -> np.ndarray:
        """(N, 4) boxes, best first."""
        return read_proposals(self._shards["proposals"][sample.shard_index], sample.pictures.row)

    @cached_property
    def models(self) -> list[ModelInfo]:
        return [info for path in self._shards["models"] for info in read_model_infos(path)]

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
            Sample(view, Pictures(path, row), shard_index)
            for shard_index, path in enumerate(self._shards["views"])
            for row, view in enumerate(read_views(path))
        ]
