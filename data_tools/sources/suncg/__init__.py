"""SUNCG, with the cameras and images of PBRS."""

from functools import partial
from pathlib import Path

from data_tools.errors import InputError
from data_tools.seeding import digest
from data_tools.sources.items import Item, Listing
from data_tools.sources.splits import Splits
from data_tools.sources.suncg.houses import read_house
from data_tools.sources.suncg.models import list_models
from data_tools.sources.suncg.pbrs import Pbrs
from data_tools.sources.trees import stamp, visible


def list_suncg(root: Path, splits: Splits, categories: Path | None = None, pbrs_root: Path | None = None) -> Listing:
    root = root.absolute()
    if not (root / "object").is_dir():
        raise InputError(
            f"{root} is not a SUNCG folder: it has no object folder. It should hold house, room and object."
        )
    models, pbrs = list_models(root, categories), Pbrs(pbrs_root.absolute() if pbrs_root else root)
    if pbrs_root and not pbrs.camera_folders:
        raise InputError(f"{pbrs_root} holds no PBRS cameras: no camera/HOUSE_ID/room_camera.txt.")
    all_models = digest([model.checksum for model in models])
    assigned, problems = splits.assign([folder.name for folder in visible(root.glob("house/*/"))])
    houses = []
    for name, split in assigned.items():
        renders = pbrs.of_house(name)
        files = stamp(root / "house" / name, root / "room" / name)
        checksum = digest(name, split, files, all_models, renders and renders.checksum())
        read = partial(read_house, root, name, split, renders)
        houses.append(Item(str(root / "house" / name / "house.json"), name, (f"suncg/{name}",), checksum, read))
    return Listing(models, houses, problems=problems)
