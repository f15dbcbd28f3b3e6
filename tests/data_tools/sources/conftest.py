import json

import pytest

from data_tools.dataset import Dataset
from data_tools.store.houses import open_library, read_houses
from data_tools.store.workspace import HOUSES, MODELS, Workspace
from tests.conftest import run_f3d


class Imported:
    """A new workspace, driven through the command line."""

    def __init__(self, root):
        self.root = root

    def run(self, *arguments, status=0):
        preset = ("--preset", "demo") if arguments[0] in ("import", "generate") else ()
        return run_f3d(*arguments, *preset, "--workspace", self.root, "--workers", 1, status=status)

    def status(self):
        return json.loads(run_f3d("status", "--json", "-", "--workspace", self.root).stdout)

    def manifest(self):
        return (self.root / "manifest.json").read_text()

    def houses(self):
        return [house for path in Workspace(self.root).shards(*HOUSES) for house in read_houses(path)]

    def library(self):
        return open_library(tuple(Workspace(self.root).shards(*MODELS)))

    def placed(self, placement):
        """Its vertices in the world."""
        return self.library().mesh(placement.model_id).moved(placement.T_world_model()).vertices

    def dataset(self):
        self.run("preprocess", "voxelize")
        self.run("preprocess", "render")
        return Dataset(Workspace(self.root))

    def samples(self):
        dataset = self.dataset()
        return [sample for split in ("train", "val", "test") for sample in dataset.samples(split)]

    def findings(self, status):
        return json.loads(self.run("inspect", "--json", "-", "--views", 2, status=status).stdout)["findings"]


@pytest.fixture
def imported(tmp_path):
    return Imported(tmp_path / "workspace")
