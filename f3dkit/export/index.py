"""A folder's index page. Each scene's page leaves a card for it, so it lists the scenes of earlier commands too."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from data_tools.store.files import write_text
from data_tools.store.ledger import PRIVATE_FOLDER, ledger_of
from f3dkit.scene import Scene

_SOURCE = "index"
_LINKS = re.compile(rb'<nav id="pages".*?</nav>', re.DOTALL)
_HEAD_BYTES = 32_000  # of a page, within which its links end


def save_card(page: Path, title: str, scene: Scene, pixels: np.ndarray) -> None:
    from f3dkit.export.pages import index_card  # late: most of the other formats need no templates

    write_text(_card_path(page), json.dumps(index_card(title, page.name, scene, pixels)))


def has_index(folder: Path) -> bool:
    return any((folder / name).exists() for name in ledger_of(folder).names(_SOURCE))


def write_index(folder: Path, failures: Sequence[str]) -> Path:
    """It also renews each page's links, to the index and to the pages before and after it."""
    from f3dkit.export.pages import html_bytes, link_to

    ledger = ledger_of(folder)
    pages = sorted(folder / name for name in {*ledger.names()} - {*ledger.names(_SOURCE)} if name.endswith(".html"))
    pages = [page for page in pages if page.exists() and _card_path(page).exists()]
    cards = [json.loads(_card_path(page).read_bytes()) for page in pages]
    index = ledger.write_set("index", {".html": html_bytes("index.html", cards=cards, failures=failures)}, _SOURCE)[0]
    for page, previous, following in zip(pages, [None, *cards], [*cards[1:], None], strict=False):
        _set_links(page, html_bytes("links.html", index=link_to(index.name), previous=previous, following=following))
    return index


def _set_links(page: Path, links: bytes) -> None:
    """Pages are large, so one is read whole only if its links have changed. One that was edited is left alone."""
    with page.open("rb") as file:
        old = _LINKS.search(file.read(_HEAD_BYTES))
    if old and old[0] != links:
        ledger_of(page.parent).amend(page.name, lambda content: _LINKS.sub(lambda _: links, content, count=1))


def _card_path(page: Path) -> Path:
    return page.parent / PRIVATE_FOLDER / "cards" / f"{page.stem}.card"
