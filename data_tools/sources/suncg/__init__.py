"""SUNCG, with the cameras and images of PBRS."""

from functools import partial
from pathlib import Path

from data_tools.errors import InputError
from data_tools.seeding import digest
from data_tools.sources.items import Item, Listing, Problems
from data_tools.sources.notes import Doubt, Harmless, Note
from data_tools.sources.splits import Splits
from data_tools.sources.suncg.houses import read_house
from data_tools.sources.suncg.models import MODEL_FOLDERS, list_models
from data_tools.sources.suncg.pbrs import Pbrs
from data_tools.sources.trees import stamp, visible


def list_suncg(root: Path, splits: Splits, categories: Path | None = None, pbrs_root: Path | None = None) -> Listing:
    root = root.absolute()
    if not any((root / folder).is_dir() for folder in MODEL_FOLDERS):
        raise InputError(
            f"{root} is not a SUNCG folder: it has no object folder. It should hold house, room and object."
        )
    problems = Problems()
    models, pbrs = list_models(root, categories, problems.note), Pbrs(pbrs_root.absolute() if pbrs_root else root)
    if pbrs_root and not pbrs.camera_folders:
        raise InputError(f"{pbrs_root} holds no PBRS cameras: no camera/HOUSE_ID/room_camera.txt.")
    all_models = digest([model.checksum for model in models])
    names = [folder.name for folder in visible(root.glob("house/*/"))]
    _note_strays(root, set(names), problems.note)
    assigned, unlisted = splits.assign(names)
    houses = []
    for name, split in assigned.items():
        renders = pbrs.of_house(name, problems.note)
        files = stamp(root / "house" / name, root / "room" / name)
        checksum = digest(name, split, files, all_models, renders and renders.checksum())
        read = partial(read_house, root, name, split, renders)
        houses.append(Item(str(root / "house" / name / "house.json"), name, (f"suncg/{name}",), checksum, read))
    return Listing(models, houses, problems=problems + unlisted)


def _note_strays(root: Path, houses: set[str], note: Note) -> None:
    """What lies where no house or model is looked for."""
    if not houses:
        note("folder", root / "house", Harmless("it is missing or holds no house folders, so only models are imported"))
    elif not (root / "room").is_dir():
        note("folder", f"{root / 'room'}/", Doubt("it is missing, so each room's layout is only the box around it"))
    for folder in ("house", "room", *MODEL_FOLDERS):
        for path in visible(root.glob(f"{folder}/*")):
            if not path.is_dir():
                note("file", path, Harmless("it is not in a folder that is named by its id"))
            elif folder == "room" and houses and path.name not in houses:
                note("folder", path, Harmless(f"there is no house/{path.name}"))
