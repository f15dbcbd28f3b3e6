"""One tiny workspace and one run, built once through the command line."""

import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import f3dkit
from data_tools import settings
from data_tools.dataset import Dataset
from data_tools.errors import InputError
from data_tools.store.workspace import Workspace
from f3dkit import methods
from f3dkit.cli import f3d as command

QUICK = ("--set", "max_steps=2", "--set", "pretrained=false")
ROOMS = 16
TOY_METHODS = str(Path(__file__).with_name("toy_methods"))
TINY = settings.DataPreset(ROOMS, 72, 2, 120, 160, 200)


def run_f3d(*arguments, status=0):
    result = CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


@pytest.fixture(autouse=True, scope="session")
def _tiny_demo_preset(tmp_path_factory):
    """In this process only, so commands that render must be given --workers 1."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(settings.DATA_PRESETS, "demo", TINY)
        patch.setenv("F3D_WORKSPACE", str(tmp_path_factory.mktemp("unused") / "workspace"))
        yield


@pytest.fixture(scope="session")
def prepared(tmp_path_factory):
    """The root of a preprocessed workspace. Tests that change it take `scratch` instead."""
    root = tmp_path_factory.mktemp("prepared")
    for step in (("generate", "--preset", "demo", "--rooms", ROOMS), ("preprocess",), ("cluster-rotations",)):
        run_f3d(*step, "--workspace", root, "--workers", 1)
    return root


@pytest.fixture(scope="session")
def dataset(prepared):
    return Dataset(Workspace(prepared))


@pytest.fixture(scope="session")
def shipped():
    try:
        return f3dkit.load(device="cpu")
    except InputError as error:  # the backbone is a download
        pytest.skip(str(error))


@pytest.fixture
def scratch(prepared, tmp_path):
    return shutil.copytree(prepared, tmp_path / "workspace")


@pytest.fixture(scope="session")
def trained(prepared, tmp_path_factory):
    """The root of a workspace whose run "factored3d" took two steps of every stage."""
    root = shutil.copytree(prepared, tmp_path_factory.mktemp("trained") / "workspace")
    run_f3d("train", "--stage", "3", *QUICK, "--workspace", root)
    return root


@pytest.fixture
def toy_method(monkeypatch):
    """As if tests/toy_methods/toy lay in f3dkit/methods. It trains in a moment."""
    monkeypatch.setattr(methods, "__path__", [*methods.__path__, TOY_METHODS])
