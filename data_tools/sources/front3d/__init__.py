"""3D-FRONT's houses, furnished with 3D-FUTURE's models."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from data_tools.errors import InputError
from data_tools.seeding import digest
from data_tools.sources.front3d.houses import read_house
from data_tools.sources.front3d.models import INFO_FILE, MESH_FILE, category_of, list_models
from data_tools.sources.items import Item, Listing, Problems
from data_tools.sources.notes import Doubt, Harmless, Note
from data_tools.sources.splits import Splits
from data_tools.sources.trees import stamp, visible

__all__ = ["category_of", "list_3d_front"]


def list_3d_front(path: Path, splits: Splits, future: Sequence[Path] = (), textures: Path | None = None) -> Listing:
    """`path` is one house's file, the folder of houses, or the folder that holds all three downloads."""
    path = path.absolute()
    top = path.parent if path.is_file() else path
    nearby = [top, *visible(top.glob("*/")), *visible(top.glob("3D-*/3D-*/")), *visible(top.parent.glob("3D-*/"))]
    nearby = list(dict.fromkeys(nearby))
    model_folders = [folder.absolute() for folder in future] or [f for f in nearby if any(f.glob(f"*/{MESH_FILE}"))]
    if not model_folders:
        raise InputError(f"There are no 3D-FUTURE models in or beside {top}. Name their folder with --future DIR.")
    problems = Problems()
    models = list_models(model_folders, top, problems.note)
    textures = textures or next((folder for folder in nearby if "texture" in folder.name.lower()), None)
    if textures is None:
        cause = f"it is not in or beside {top}, so rooms have no textures. Name it with --textures DIR"
        problems.note("folder", "3D-FRONT-texture", Doubt(cause))

    house_folders = [top, *(f for f in nearby if f.is_relative_to(top) and "front" in f.name.lower())]
    files = {path.stem: path} if path.is_file() else _house_files(house_folders, problems.note)
    if not files:
        raise InputError(f"{path} holds no 3D-FRONT houses (.json files).")
    assigned, unlisted = splits.assign(list(files))
    shared = digest([model.checksum for model in models], textures and stamp(textures))
    houses = [
        Item(
            subject=str(files[name]),
            name=name,
            keys=(f"3d-front/{name}",),
            checksum=digest(split, stamp(files[name]), shared),
            read=partial(read_house, files[name], split, textures and textures.absolute()),
        )
        for name, split in assigned.items()
    ]
    return Listing(models, houses, problems=problems + unlisted)


def _house_files(folders: list[Path], note: Note) -> dict[str, Path]:
    """By id."""
    files: dict[str, Path] = {}
    for file in (file for folder in dict.fromkeys(folders) for file in visible(folder.iterdir())):
        if file.is_dir() or file.name == INFO_FILE:
            continue
        if file.suffix.lower() != ".json" or re.search("_info|categories|split", file.stem.lower()):
            note("file", file, Harmless("by its name, it is not a house"))
        elif (namesake := files.setdefault(file.stem, file)) != file:
            note("house", file, Harmless(f"{namesake} has the same id"))
    return files
