import json
import re
import shutil
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest

from data_tools.store import ledger as ledger_module
from data_tools.store.bundles import Bundle, portable
from data_tools.store.ledger import Ledger, ledger_of

LOG = ".f3dkit/written.jsonl"


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def write_room(folder, source):
    return ledger_of(folder).write_set("room", {".json": source.encode(), ".glb": source.encode()}, source)


def test_only_unedited_files_of_ours_are_replaced_or_removed(tmp_path):
    ledger = Ledger(tmp_path)
    (tmp_path / "theirs.txt").write_bytes(b"theirs")
    for data in (b"1", b"2"):
        for name in ("theirs.txt", "edited.txt", "ours.txt"):
            ledger.write(name, data)
    (tmp_path / "edited.txt").write_bytes(b"3")
    assert files(tmp_path) == {"theirs.txt": b"theirs", "theirs-2.txt": b"2", "edited.txt": b"3", "ours.txt": b"2"}
    assert ledger.write("edited.txt", b"4").name == "edited-2.txt"
    ledger.remove(files(tmp_path))
    ledger.clear()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["edited.txt", "theirs.txt"]


def test_a_link_is_not_ours_even_if_it_leads_to_the_same_bytes(tmp_path):
    path = Ledger(tmp_path).write("a.txt", b"1")
    path.symlink_to(path.rename(tmp_path / "b.txt"))
    assert Ledger(tmp_path).write("a.txt", b"2").name == "a-2.txt" and path.is_symlink()


def test_a_copied_or_remade_folder_has_its_own_record(tmp_path):
    write_room(tmp_path / "a", "first")
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    assert write_room(tmp_path / "b", "first")[0].name == "room.json"
    shutil.rmtree(tmp_path / "a")
    assert write_room(tmp_path / "a", "second")[0].name == "room.json"
    assert write_room(tmp_path / "b", "second")[0].name == "room-2.json"


@pytest.mark.parametrize("renames", [0, 1])
def test_a_write_that_stops_between_renames_can_be_repeated(tmp_path, monkeypatch, renames):
    def write(data):
        return Ledger(tmp_path).write_set("room", {".json": data, ".glb": data}, "photo")

    def rename_or_stop(path, target):
        if len(done) == renames:
            raise KeyboardInterrupt
        done.append(path.rename(target))

    write(b"old")
    done = []
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", rename_or_stop)
        write(b"stopped")
    with (tmp_path / LOG).open("ab") as log:
        log.write(b'{"name": "half a li')
    for data in (b"new", b"newer"):
        write(data)
    assert files(tmp_path) == {"room.json": b"newer", "room.glb": b"newer"}


def test_processes_that_write_one_stem_at_once_keep_each_others_files(tmp_path):
    sources = [f"photo {index}" for index in range(12)]
    with ProcessPoolExecutor(2) as pool:
        written = list(pool.map(write_room, [tmp_path] * len(sources), sources))
    assert [[path.read_text() for path in paths] for paths in written] == [[source] * 2 for source in sources]


def test_the_log_is_appended_to_and_does_not_grow_for_ever(tmp_path, monkeypatch):
    monkeypatch.setattr(ledger_module, "_SPARE_LINES", 4)
    writer, reader = Ledger(tmp_path), Ledger(tmp_path)
    for index in range(20):
        writer.write(f"{index}.txt", b"")
    assert (tmp_path / LOG).read_text().count("\n") == 20
    for index in range(60):
        assert writer.write("0.txt", str(index).encode()).name == "0.txt" and reader.owns("0.txt")
    assert (tmp_path / LOG).read_text().count("\n") <= 45 and len(reader.names()) == 20


def test_a_record_vouches_for_nothing_outside_its_folder(tmp_path):
    (outside := tmp_path / "notes.txt").write_text("mine")
    (log := tmp_path / "out" / LOG).parent.mkdir(parents=True)
    log.write_text(
        "".join(json.dumps({"name": name, "digests": ["*"]}) + "\n" for name in ("../notes.txt", str(outside)))
    )
    Ledger(tmp_path / "out").clear()
    assert outside.exists()


def model_with(*textures):
    def bundle(stem):
        names = [f"{portable(stem)}.textures/{name}" for name in textures]
        return Bundle("\n".join(names).encode(), dict.fromkeys(names, b"pixels"))

    return {".obj": bundle}


def tree(folder):
    return {path.relative_to(folder).as_posix() for path in folder.glob("[!.]*/*")} | {*files(folder)}


@pytest.mark.parametrize("obstacle", ["room.obj", "room.textures", "room.textures/a.png"])
def test_a_numbered_file_names_its_own_companions(tmp_path, obstacle):
    (tmp_path / obstacle).parent.mkdir(exist_ok=True)
    (tmp_path / obstacle).write_text("theirs")
    [path] = Ledger(tmp_path).write_set("room", model_with("a.png"))
    assert path.read_text() == "room-2.textures/a.png" and (tmp_path / obstacle).read_text() == "theirs"
    assert tree(tmp_path) == {obstacle, "room-2.obj", "room-2.textures/a.png"}


@pytest.mark.parametrize("is_edited", [False, True])
def test_companions_stay_as_long_as_the_file_that_needs_them(tmp_path, is_edited):
    ledger, stem = Ledger(tmp_path), 'my "room"\n'
    ledger.write_set(stem, model_with("a.png", "b.png"), "photo", edition="1")
    [path] = ledger.write_set(stem, model_with("a.png"), "photo", edition="1")
    assert tree(tmp_path) == (kept := {path.name, path.read_text()})
    if is_edited:
        path.write_text("with my own lamp")
    ledger.write_set(stem, {".glb": b""}, "photo", edition="2")
    assert tree(tmp_path) - {f"{stem}.glb"} == (kept if is_edited else set())
    assert any(tmp_path.glob("*.textures")) == is_edited


def test_portable_names_are_plain_and_distinct():
    names = ["a_b", "a b", "a\nb", "aéb", "a\udcffb", ".a_b", "a" * 200, "a" * 201]
    assert portable("IMG_01.v2-3") == "IMG_01.v2-3" and len({portable(name) for name in names}) == len(names)
    assert all(re.fullmatch(r"\w[\w.-]{,110}", portable(name), re.ASCII) for name in names)
