"""A folder's index page. Each scene's page leaves a card for it, so it lists the scenes of earlier commands too."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from data_tools.store.files import write_text
from data_tools.store.ledger import PRIVATE_FOLDER, ledger_of
from f3dkit.scene import Scene

_SOURCE = "index"


def save_card(page: Path, title: str, scene: Scene, pixels: np.ndarray) -> None:
    from f3dkit.export.pages import index_card  # late: most of the other formats need no templates

    write_text(_card_path(page), json.dumps(index_card(title, page.name, scene, pixels)))


def has_index(folder: Path) -> bool:
    return any((folder / name).exists() for name in ledger_of(folder).names(_SOURCE))


def write_index(folder: Path, failures: Sequence[str]) -> Path:
    from f3dkit.export.pages import html_bytes

    ledger = ledger_of(folder)
    pages = sorted(folder / name for name in {*ledger.names()} - {*ledger.names(_SOURCE)} if name.endswith(".html"))
    cards = [json.loads(_card_path(page).read_bytes()) for page in pages if page.exists() and _card_path(page).exists()]
    page = html_bytes("index.html", cards=cards, failures=failures)
    return ledger.write_set("index", {".html": page}, _SOURCE)[0]


def _card_path(page: Path) -> Path:
    return page.parent / PRIVATE_FOLDER / "cards" / f"{page.stem}.card"
