import re
from urllib.parse import unquote

from data_tools.store.ledger import ledger_of
from f3dkit.export.formats import export
from f3dkit.export.index import write_index
from tests.f3dkit.page.scenes import GREY, study


def links(page):
    nav = re.search(r"<nav.*?</nav>", page.read_text("utf-8"), re.DOTALL)[0]
    return {role or "index": unquote(name) for role, name in re.findall(r'<a (?:rel="(\w+)" )?href="\./([^"]+)"', nav)}


def test_links_follow_the_folder_as_scenes_come_and_go(tmp_path):
    scene, odd = study().with_objects([0]), "b #1 <nav> & \\1"
    (tmp_path / "index.html").write_text("mine")
    first, last = (export(scene, GREY, tmp_path, stem, ["html"])[0] for stem in "ac")
    assert links(first) == {}
    write_index(tmp_path, [])
    assert links(first) == {"index": "index-2.html", "next": "c.html"}

    [middle] = export(scene, GREY, tmp_path, odd, ["html"])
    write_index(tmp_path, [])
    assert links(first)["next"] == links(last)["prev"] == f"{odd}.html"
    assert links(middle) == {"index": "index-2.html", "prev": "a.html", "next": "c.html"}
    assert ledger_of(tmp_path).owns("a.html"), "so a later run still replaces it"

    middle.unlink()
    last.write_bytes(edited := last.read_bytes() + b"<p>My notes")
    write_index(tmp_path, [])
    assert links(first)["next"] == "c.html" and last.read_bytes() == edited
