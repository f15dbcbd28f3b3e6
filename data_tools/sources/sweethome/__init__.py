"""Sweet Home 3D homes (.sh3d)."""

from functools import partial
from pathlib import Path

from data_tools.errors import InputError
from data_tools.houses import House, Model
from data_tools.seeding import digest
from data_tools.settings import Split
from data_tools.sources.assembly import HouseBuilder
from data_tools.sources.items import Item, Listing, Problems, Reading
from data_tools.sources.notes import Harmless
from data_tools.sources.splits import Splits
from data_tools.sources.sweethome.building import add_rooms, add_walls, stored_shots
from data_tools.sources.sweethome.document import Home
from data_tools.sources.sweethome.pieces import list_models, place_pieces
from data_tools.sources.trees import files_under


def list_sweethome(path: Path, splits: Splits) -> Listing:
    """`path` is a home, or a folder that is searched for homes."""
    problems = Problems()
    files = [path] if path.is_file() else sorted(files_under(path, problems.note))
    found = [file for file in files if file == path or file.suffix.lower() == ".sh3d"]
    if not found:
        raise InputError(f"{path} holds no .sh3d files.")
    for file in (file for file in files if file not in found):
        problems.note("file", file, Harmless("it is not a .sh3d file"))
    assigned, unlisted = splits.assign([file.stem for file in found])
    problems += unlisted
    models: list[Item[Model]] = []
    houses: dict[str, Item[House]] = {}
    for file in (file.absolute() for file in found if file.stem in assigned):
        try:
            home = Home(file)
            own_models = list_models(home)
        except Exception as error:  # zip and XML parsers fail on damaged files in every way imaginable
            problems.note("house", file, error)
            continue
        if home.checksum in houses:
            problems.note("house", file, Harmless(f"it is a copy of {houses[home.checksum].subject}"))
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
