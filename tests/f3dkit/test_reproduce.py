import json
import re
import shutil

import numpy as np
import pytest

from f3dkit.evaluation.columns import LAYOUTS
from f3dkit.recipes import builtin_recipes
from f3dkit.reproduction.published import published
from f3dkit.runs import list_runs
from tests.conftest import QUICK, run_f3d
from tests.f3dkit.test_photos import photos  # noqa: F401 - a fixture


def test_every_recipe_is_trained_from_shared_stages_and_reported(trained, tmp_path):
    root = shutil.copytree(trained, tmp_path / "workspace")
    command = ("reproduce", *QUICK, "--workspace", root, "--workers", 1)
    output, runs = run_f3d(*command).stdout, {run.name: run.record for run in list_runs(root)}
    assert set(runs) == set(builtin_recipes())
    factored = [record.stages for name, record in runs.items() if name != "lift"]
    assert len({stages["3"].key for stages in factored}) == 1
    assert len({stages["4"].validation["loss"] for stages in factored}) == 13

    report = json.loads((root / "results/reproduce/tables.json").read_text())
    assert set(report["objects"]) == {*runs, "baseline"} and len(report["cues"]) == 5
    page = (root / "results/reproduce/report.html").read_text("utf-8")
    assert page.count("<img") == 9 and not re.search(r'(src|href)="(?!data:)', page)
    assert page.count("other data, so not comparable") == 6 and "toy run" in page
    assert len(re.findall("held|failed|within noise|not tested", output)) == 35

    weights = {path: path.stat().st_mtime_ns for path in root.glob("runs/*/*.safetensors")}
    assert run_f3d(*command).stdout == output and all(p.stat().st_mtime_ns == time for p, time in weights.items())


def test_seeds_are_pooled_and_runs_fine_tuned_on_data_without_maps(trained, photos, tmp_path):  # noqa: F811
    root = shutil.copytree(trained, tmp_path / "workspace")
    options = ("--recipe", "cue-depth", "--seeds", 2, "--finetune-workspace", photos)
    run_f3d("reproduce", *options, *QUICK, "--workspace", root, "--workers", 1)
    pooled = json.loads((root / "results/reproduce/tables.json").read_text())["objects"]
    runs = ("--run", "cue-depth", "--run", "cue-depth-seed1")
    apart = json.loads(run_f3d("evaluate", *runs, "--json", "-", "--workspace", root).stdout)["objects"]
    errors = [apart[name]["translation_median_m"] for name in runs[1::2]]
    assert list(pooled) == ["cue-depth", "baseline"] and errors[0] != errors[1]
    assert pooled["cue-depth"]["translation_median_m"] == pytest.approx(np.mean(errors))

    tuned = json.loads((root / "results/reproduce/fine-tuned/tables.json").read_text())
    assert tuned["objects"]["cue-depth-tuned"]["translation_median_m"] > 0 and tuned["cues"] == {}
    assert all(run.record.stages["1"].validation.get("depth_loss", 0) == 0 for run in list_runs(photos))
    assert "NYU Depth V2" in (root / "results/reproduce/report.html").read_text("utf-8")


def test_published_rows_fit_their_headings():
    tables = [table for name in LAYOUTS for tuned in (False, True) if (table := published(name, tuned))]
    assert len(tables) == 10 and all(len(row) == len(table.headings) for table in tables for row in table.rows)
