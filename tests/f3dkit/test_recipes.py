import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from PIL import Image

from data_tools.errors import InputError
from f3dkit.methods.factored3d.builtin import RECIPES
from f3dkit.models.weights import load_tensors
from f3dkit.recipes import builtin_recipe, builtin_recipes, find_recipe, with_overrides
from f3dkit.runs import find_run
from tests.conftest import QUICK, run_f3d

TUTORIAL = (Path(__file__).parents[2] / "docs/extending.md").read_text("utf-8")


@pytest.mark.parametrize("name", builtin_recipes())
def test_every_listed_setting_can_be_set(name):
    settings = run_f3d("recipes", name, "--preset", "paper").stdout.splitlines()[1:]
    assert with_overrides(builtin_recipe(name, "demo"), settings) == builtin_recipe(name, "paper")


@pytest.mark.parametrize("preset", ["demo", "small", "paper"])
def test_each_variant_has_a_control_with_as_many_joint_steps(preset):
    def steps(name):
        stages = builtin_recipe(name, preset).object_stages.values()
        return [(s.epochs, s.batch_size, s.learning_rate, s.boxes) for s in stages if s.trains == "all"]

    for name in RECIPES:
        assert steps(name) == steps("cue-control" if name.startswith(("cue", "oracle")) else "factored3d")
        assert builtin_recipe(name, preset).stage4.epochs >= 1


def test_the_tutorial_as_written(trained, tmp_path, monkeypatch):
    shutil.copytree(trained, tmp_path / "workspace")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("F3D_WORKSPACE")
    monkeypatch.setattr(sys, "path", list(sys.path))
    for name, text in re.findall(r"```(?:python|toml)\n# (\S+)\n(.*?)```", TUTORIAL, re.DOTALL):
        Path(name).write_text(text)
    for line in re.findall(r"^f3d (.*)", TUTORIAL, re.MULTILINE):
        run_f3d(*shlex.split(line), *(QUICK if line.startswith("train") else ()))

    control, idea = (find_run(name) for name in ("factored3d", "distance"))
    assert idea.record.stages["3"] == control.record.stages["3"]
    assert idea.record.stages["4"].validation["my_idea:distance_loss_loss"] > 0
    assert load_tensors(idea.weights_path("4"))["branch_columns.0"].any()
    assert {"emd_loss", "chamfer_loss"} & set(find_run("longer").record.stages["4"].validation) == {"emd_loss"}
    report = json.loads(Path("workspace/results/test/tables.json").read_text())
    assert report["differences"]["objects"]["distance"]["translation_median_m"][0] != 0
    assert [Image.open(path).width for path in Path("workspace/results/compare").glob("*.png")] == [4 * 326 - 6] * 2

    Path("my_idea.py").write_text(Path("my_idea.py").read_text().replace(".abs()", ".square()"))
    del sys.modules["my_idea"]
    assert "other code" in run_f3d("train", "--recipe", "my_idea:recipe", *QUICK, status=1).stderr
    del sys.modules["my_idea"]
    sys.path.remove(str(tmp_path))
    sys.path[:] = [folder for folder in sys.path if folder not in ("", str(tmp_path))]
    assert "PYTHONPATH" in run_f3d("compare", "distance", status=1).stderr


def test_a_recipe_file_as_windows_saves_it(tmp_path):
    (tmp_path / "My idea.TOML").write_bytes(b'\xef\xbb\xbfbase = "chamfer"\r\nstage4.epochs = 3\r\n')
    recipe = find_recipe(str(tmp_path / "My idea.TOML"), "small")
    assert (recipe.name, recipe.stage4.epochs, recipe.stage4.losses) == ("My-idea", 3, {"chamfer": 4})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("stage4.epoch = 2", "stage4.epoch: `f3d recipes`"),
        ('base = "x"', "no recipe"),
        ("[a", "line 1|end of"),
        ("é", "UTF-8"),
        ("", "no settings"),
    ],
)
def test_a_bad_recipe_file_is_explained(tmp_path, text, cause):
    (tmp_path / "bad.toml").write_text(text, "latin-1")
    with pytest.raises(InputError, match=f"bad.toml.*({cause})"):
        find_recipe(str(tmp_path / "bad.toml"), "small")


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("stage4.losses.typo=1", "no loss called"),
        ("stage4.losses.normal=1", "among the branches"),
        ("stage1.losses.emd=1", "shape_target"),
        ("branches=['os:getcwd']", "not a subclass"),
        ("stage4.trains=estimators", "needs branches"),
    ],
)
def test_a_part_that_cannot_work_is_refused_before_training(prepared, setting, cause):
    assert cause in run_f3d("train", "--set", setting, "--workspace", prepared, status=1).stderr
    assert not (prepared / "runs").exists()
