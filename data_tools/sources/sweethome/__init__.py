"""Sweet Home 3D homes (.sh3d)."""

from functools import partial
from pathlib import Path

from data_tools.errors import InputError
from data_tools.houses import House, Model
from data_tools.seeding import digest
from data_tools.settings import Split
from data_tools.sources.assembly import HouseBuilder
from data_tools.sources.items import Item, Listing, Problem, Reading
from data_tools.sources.splits import Splits
from data_tools.sources.sweethome.building import add_rooms, add_walls, stored_shots
from data_tools.sources.sweethome.document import Home
from data_tools.sources.sweethome.pieces import list_models, place_pieces
from data_tools.sources.trees import visible


def list_sweethome(path: Path, splits: Splits) -> Listing:
    """`path` is a home, or a folder that is searched for homes."""
    found = [path] if path.is_file() else [file for file in visible(path.rglob("*")) if file.suffix.lower() == ".sh3d"]
    if not found:
        raise InputError(f"{path} holds no .sh3d files.")
    assigned, problems = splits.assign([file.stem for file in found])
    models: list[Item[Model]] = []
    houses: dict[str, Item[House]] = {}
    for file in (file.absolute() for file in found if file.stem in assigned):
        try:
            home = Home(file)
            own_models = list_models(home)
        except Exception as error:  # zip and XML parsers fail on damaged files in every way imaginable
            problems.append(Problem.of("house", file, error))
            continue
        if home.checksum in houses:
            cause = f"it is a copy of {houses[home.checksum].subject}"
            problems.append(Problem(kind="house", subject=str(file), cause=cause, failed=False))
            continue
        split, keys = assigned[file.stem], (home.checksum, str(file.resolve()))
        models += own_models
        houses[home.checksum] = Item(
            str(file), file.stem, keys, digest(home.checksum, split), partial(_read, file, split)
        )
    return Listing(models, list(houses.values()), problems=problems)


def _read(path: Path, split: Split, reading: Reading) -> list[House]:
    home, builder = Home(path), HouseBuilder(reading)
    place_pieces(home, builder, reading)
    walls = add_walls(home, builder, reading)
    add_rooms(home, walls, builder, reading)
    return [builder.house(split, stored_shots(home, builder.rooms, reading))]
