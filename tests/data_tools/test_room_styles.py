"""Which style of room a workspace gets, and what keeps the styles apart."""

import re
from pathlib import Path

import pytest

import data_tools
from data_tools.seeding import digest
from data_tools.steps.generate import chosen_settings
from data_tools.store.workspace import Workspace
from data_tools.synth.furniture import FURNITURE, PROPS, build_model
from data_tools.synth.rooms import furnish_house
from data_tools.synth.stock import Stock
from data_tools.taxonomy import ALL_CLASSES, PAPER_CLASSES
from tests.fixtures import library_of


@pytest.mark.parametrize(
    ("changes", "style", "classes"),
    [
        ({}, "basic", PAPER_CLASSES),
        ({"preset": "paper", "classes": ("+", "wardrobe", "piano")}, "basic", (*PAPER_CLASSES, "wardrobe", "piano")),
        ({"preset": "demo", "classes": ("+", "toilet")}, "home", (*PAPER_CLASSES, "toilet")),
        ({"classes": ("all",)}, "home", ALL_CLASSES),
        ({"preset": "lift"}, "home", ALL_CLASSES),
        ({"preset": "lift", "classes": ("+", "piano")}, "home", (*ALL_CLASSES, "piano")),
        ({"preset": "lift", "classes": ("bed",)}, "home", ("bed",)),
    ],
)
def test_a_new_workspace_gets_the_rooms_that_its_classes_need(tmp_path, changes, style, classes):
    settings = chosen_settings(Workspace(tmp_path), changes)
    assert (settings.room_style, sorted(settings.classes)) == (style, sorted(classes))


def test_rooms_keep_their_style_until_a_class_that_they_lack_is_added(scratch):
    workspace = Workspace(scratch)
    workspace.remember(preset="lift", classes=("bed", "sink"))
    assert chosen_settings(workspace, {"preset": "lift", "classes": ("bed", "sink")}) == workspace.settings
    assert workspace.settings.room_style == "basic"
    assert chosen_settings(workspace, {"classes": ("bed", "stove")}).room_style == "home"


def test_basic_rooms_are_those_of_their_version():
    """Stored workspaces aren't rebuilt, so a change here must raise the rooms' or the furniture's VERSION."""
    stock = Stock(library_of([build_model(families, 0, i) for families in (FURNITURE, PROPS) for i in range(70)]))
    houses = [furnish_house(f"room-{index}", "train", stock).info for index in range(6)]
    placed = [(p.model_id, [round(1000 * x) for x in p.centre_m]) for house in houses for p in house.placements]
    assert digest(placed) == "e702a68c033d5538"


@pytest.mark.parametrize(("package", "other"), [("render", "synth"), ("synth", "render")])
def test_rendering_and_synthesis_do_not_import_each_other(package, other):
    files = list((Path(data_tools.__file__).parent / package).rglob("*.py"))
    imports = re.compile(rf"data_tools\.{other}\b|from data_tools import .*\b{other}\b")
    assert files and not [file.name for file in files if imports.search(file.read_text(encoding="utf-8"))]
