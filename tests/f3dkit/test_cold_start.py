import subprocess
import sys

import pytest
import timm
import torch
from safetensors.torch import save_file

from data_tools.errors import InputError
from f3dkit.models.pretrained import load_frozen, load_pretrained, weights_checksum

PROGRAM = """
import atexit, sys
from f3dkit.cli.cold_start import run_briskly
atexit.register(print, "slowly")

def command():
    atexit.register(print, "tidied")
    print("result")
    {ending}

run_briskly(command)
"""


@pytest.mark.parametrize(
    ("ending", "status", "output"),
    [("sys.exit(0)", 0, "result tidied"), ("sys.exit(2)", 2, "result tidied"), ("1 / 0", 1, "result tidied slowly")],
)
def test_a_brisk_exit_keeps_the_status_and_the_output(ending, status, output):
    done = subprocess.run([sys.executable, "-c", PROGRAM.format(ending=ending)], capture_output=True, text=True)
    assert (done.returncode, done.stdout.split()) == (status, output.split())


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16])
def test_frozen_weights_are_those_that_timm_loads_and_a_wrong_file_is_explained(tmp_path, monkeypatch, dtype):
    source = "Test ViT", "test_vit.r160_in1k", "F3D_TEST_VIT"
    monkeypatch.setenv(source[2], str(path := tmp_path / "model.safetensors"))
    save_file(timm.create_model(source[1]).to(dtype).state_dict(), path)
    assert weights_checksum(load_frozen(*source)) == weights_checksum(load_pretrained(*source))
    for damage in (
        lambda: save_file({"other": torch.ones(1)}, tmp_path / "other"),
        lambda: (tmp_path / "other").touch(),
    ):
        damage()
        (tmp_path / "other").replace(path)
        with pytest.raises(InputError, match=source[2]):
            load_frozen(*source)
