"""format-1.zip is a workspace of format 1, with its weights set to zero. It must always open, so never remake it."""

from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
import torch

import f3dkit
from data_tools.dataset import Dataset
from data_tools.settings import SPLITS
from data_tools.store.houses import read_houses, read_models
from data_tools.store.rows import read_group
from data_tools.store.workspace import Workspace
from f3dkit.methods.factored3d.networks.voxel_autoencoder import VoxelAutoencoder
from f3dkit.models.weights import load_weights
from f3dkit.runs import find_run
from f3dkit.training.checkpoints import restore_checkpoint
from tests.conftest import run_f3d


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    with ZipFile(Path(__file__).with_name("format-1.zip")) as archive:
        archive.extractall(root := tmp_path_factory.mktemp("format-1"))
    return root


def test_every_product_opens(root):
    workspace = Workspace(root)
    dataset = Dataset(workspace)
    assert "2 train, 1 val, 4 test" in run_f3d("status", "--workspace", root).output
    models = [model for path in workspace.shards("models") for model in read_models(path)]
    assert len(models) == 96 and all(dataset.shapes.grid(model.info.id).any() for model in models)
    assert len([house for path in workspace.shards("houses") for house in read_houses(path)]) == 3
    assert dataset.rotation_bins_wxyz.shape == (2, 4) and dataset.baselines
    for split in SPLITS:
        for sample in dataset.samples(split):
            camera = sample.view.camera
            assert sample.pictures.image().shape == (camera.height, camera.width, 3)
            assert sample.view.photographed or 0.5 < np.median(sample.pictures.maps().depth_m) < 10
            assert 0 < dataset.proposals(sample).max() <= camera.width
    sample = dataset.samples("train")[0]
    assert read_group(workspace.shards("features")[sample.shard_index], str(sample.pictures.row))["codes"].any()


def test_a_run_and_a_checkpoint_open(root):
    predictor = f3dkit.load("factored3d", workspace=root)
    assert len(predictor(np.zeros((48, 64, 3), np.uint8), boxes=[{"box_2d": (5, 5, 40, 40)}]).objects) == 1
    load_weights(network := VoxelAutoencoder(), predictor.run.weights_path("autoencoder"))

    (checkpoint,) = find_run("stopped", root).folder.glob("checkpoint-*")
    optimizer = torch.optim.AdamW(network.parameters())
    assert restore_checkpoint(checkpoint, network, optimizer)[0] == 1
    assert len(optimizer.state) == len(list(network.parameters()))


def test_stage_keys_are_as_they_were_stored(root):
    """Else resuming would call these runs stale."""
    record = find_run("factored3d", root).record
    assert {stage: own.key for stage, own in record.stages.items()}.items() <= record.stage_keys().items()
