import json
import subprocess
import sys

import h5py
import numpy as np
import pytest

from data_tools.errors import InputError
from data_tools.settings import Settings
from data_tools.steps.generate import generate
from data_tools.steps.proposals import ensure_proposals
from data_tools.steps.voxelize import ensure_voxels
from data_tools.store.files import atomic, new_shard
from data_tools.store.houses import read_house_infos
from data_tools.store.rows import read_ragged, write_ragged
from data_tools.store.workspace import Workspace
from tests.conftest import ROOMS, run_f3d


def contents(path):
    found = {}
    with h5py.File(path, locking=False) as file:
        file.visititems(lambda name, item: found.update({name: item[()]}) if isinstance(item, h5py.Dataset) else None)
    return {name: [np.asarray(row).tobytes() for row in np.atleast_1d(data)] for name, data in found.items()}


def stamps(root):
    return {path: path.stat().st_mtime_ns for path in root.glob("data/*/*.h5")}


def houses(root):
    return [house for path in Workspace(root).shards("houses") for house in read_house_infos(path)]


def test_the_worker_count_changes_nothing(tmp_path):
    """Uses the real `demo` preset, which is all that worker processes know."""
    script = (
        "import sys; from data_tools.store.workspace import Workspace; from data_tools.settings import Settings;"
        "from data_tools.steps import generate, proposals, voxelize; generate.HOUSES_PER_SHARD = 2;"
        "w = Workspace(sys.argv[1], int(sys.argv[2])); generate.generate(w, Settings(preset='demo'), 6);"
        "voxelize.ensure_voxels(w); proposals.ensure_proposals(w)"
    )
    for workers in "12":
        subprocess.run([sys.executable, "-c", script, tmp_path / workers, workers], check=True)
    one, two = Workspace(tmp_path / "1"), Workspace(tmp_path / "2")
    assert one.manifest == two.manifest and len(one.shards("views")) == 3
    for product in one.manifest.products:
        assert list(map(contents, one.shards(product))) == list(map(contents, two.shards(product)))


def test_a_step_resumes_and_gives_the_same_shard(scratch):
    lost = Workspace(scratch).shards("views")[0]
    expected = contents(lost)
    lost.unlink()
    kept = stamps(scratch)
    assert not Workspace(scratch).is_current("proposals")
    ensure_proposals(Workspace(scratch, 1))
    assert contents(lost) == expected and stamps(scratch).items() > kept.items()


def test_a_changed_setting_rebuilds_only_what_depends_on_it(scratch):
    before = stamps(scratch)
    workspace = Workspace(scratch, 1)
    workspace.remember(voxel_fit="cube")
    assert {name for name in workspace.manifest.products if not workspace.is_current(name)} == {"voxels", "baselines"}
    ensure_voxels(workspace)
    assert {path.parent.name for path, _ in stamps(scratch).items() ^ before.items()} == {"voxels"}
    assert set((scratch / "data" / "voxels").iterdir()) == set(workspace.shards("voxels"))


def test_adding_rooms_keeps_the_earlier_ones_and_their_split(scratch):
    before = houses(scratch)
    generate(Workspace(scratch, 1), Settings(preset="demo"), ROOMS + 9)
    assert houses(scratch)[:ROOMS] == before and len(houses(scratch)) == ROOMS + 9
    assert not Workspace(scratch).is_current("views")


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "a.txt").write_text("old")
    with pytest.raises(OSError, match="full"), atomic(tmp_path / "a.txt") as partial:
        partial.write_text("ne")
        raise OSError("disk full")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_second_command_is_turned_away(scratch):
    with Workspace(scratch).locked():
        assert "Another f3d command" in run_f3d("preprocess", "--workspace", scratch, status=1).stderr


def test_a_newer_or_damaged_manifest_is_refused(scratch):
    for text, message in ((json.dumps({"format_version": 99}), "newer f3dkit"), ("{", "manifest.json is damaged")):
        (scratch / "manifest.json").write_text(text)
        with pytest.raises(InputError, match=message):
            Workspace(scratch)


def test_a_damaged_shard_is_named(scratch):
    shard = Workspace(scratch).shards("views")[0]
    shard.write_bytes(shard.read_bytes()[:1000])
    assert shard.name in run_f3d("preprocess", "proposals", "--workspace", scratch, status=1).stderr


def test_a_stopped_commands_shards_outlast_a_repeat_of_the_one_before(scratch, monkeypatch):
    def generate_with(seed):
        run_f3d("generate", "--rooms", ROOMS, "--seed", seed, "--workspace", scratch, "--workers", 1)

    before = stamps(scratch)
    with monkeypatch.context() as patch:
        patch.setattr(Workspace, "record", lambda *_, **__: sys.exit(0))
        generate_with(1)
    stopped = stamps(scratch)
    assert stopped.keys() > before.keys()
    generate_with(0)
    assert stamps(scratch) == stopped


def test_rows_of_any_length_come_back_as_written(tmp_path):
    rows = [np.arange(6).reshape(3, 2), np.zeros(0), np.array([65535])]
    with new_shard(path := tmp_path / "shard.h5") as file:
        write_ragged(file, "some", rows, np.uint16)
        write_ragged(file, "none", [np.zeros(0)], np.uint8)
    assert [read_ragged(path, "some", row).tolist() for row in range(3)] == [row.ravel().tolist() for row in rows]
    assert read_ragged(path, "none", 0).size == 0
    (cut := tmp_path / "cut.h5").write_bytes(path.read_bytes()[:-2])
    with pytest.raises(InputError, match="is missing or damaged"):
        read_ragged(cut, "some", 2)
