"""Models and furnished houses."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from data_tools.errors import InputError
from data_tools.settings import RoomStyle, Settings
from data_tools.sources.catalog import Entry
from data_tools.sources.items import Problems
from data_tools.sources.mesh_folder import list_folder
from data_tools.sources.notes import Note, unnoted
from data_tools.sources.sh3f import list_library
from data_tools.steps.counts import count_houses
from data_tools.steps.remembered import recall, stored_catalogue_jobs, without_user_folders
from data_tools.store.files import read_notes
from data_tools.store.houses import open_library, read_model_infos, write_houses, write_models
from data_tools.store.workspace import Job, Plan, Workspace, batches
from data_tools.synth import furniture
from data_tools.synth import rooms as room_builder
from data_tools.synth.homes import rooms as homes
from data_tools.synth.homes.families import model_groups
from data_tools.synth.stock import Stock
from data_tools.taxonomy import ALL_CLASSES, MISFIT, PAPER_CLASSES

MODELS_PER_SHARD = 60
HOUSES_PER_SHARD = 10
_READER_VERSION = 3  # raise it with any change to how catalogues are read
# Basic rooms hold these too, as clutter.
_BASIC_PROPS = ("door", "lamp", "nightstand", "picture", "plant", "rug", "stool", "wardrobe", "window")


def chosen_settings(workspace: Workspace, changes: Mapping[str, object]) -> Settings:
    """The workspace's settings after `changes`, with whole homes if they are called for.

    A new workspace of the lift preset gets them, with every class. So does any that is asked for a class that basic
    rooms lack. Rooms that exist keep their style until such a class is added.
    """
    before = workspace.settings
    if not workspace.has_data and before.changed(**changes).preset == "lift":
        return before.changed(room_style="home", classes=ALL_CLASSES).changed(**changes)
    after = before.changed(**changes)
    added = set(after.classes) - set(before.classes if workspace.shards("houses") else ())
    return after.changed(room_style="home") if added & (set(ALL_CLASSES) - {*PAPER_CLASSES, *_BASIC_PROPS}) else after


def generate(
    workspace: Workspace,
    settings: Settings,
    rooms: int,
    seed: int | None = None,
    catalogs: Sequence[Path] | None = None,
    conventions: dict[str, str] | None = None,
    note: Note = unnoted,
) -> None:
    """Make the workspace hold exactly these generated houses. It is unchanged if this raises.

    Unreadable catalogue models are listed under "skipped" in the models' summary, unless none can be read, and what
    the others lack under "warnings". `note` is told of the files that are no models.
    `conventions` may state "units", "up" and "front" for folders of meshes.
    A `seed` or `catalogs` of None keeps the workspace's; no catalogs, (), drops its catalogue models.
    """
    with workspace.locked():
        chosen = recall(workspace, seed, catalogs, conventions)
        listed = (
            without_user_folders(entry, path)
            for path in catalogs or ()
            for entry in _list(path, chosen.conventions_of(path), settings.classes, note)
        )
        entries = list({entry.checksum: entry for entry in listed}.values())
        jobs = _builtin_jobs(chosen.seed, settings)
        jobs += stored_catalogue_jobs(workspace) if catalogs is None else _catalogue_jobs(entries)
        style = {"homes": homes.VERSION} if settings.room_style == "home" else {}
        versions = {"furniture": furniture.VERSION, "readers": _READER_VERSION} | style
        models = Plan(
            "models", versions, (), jobs, "models", lambda _: summary, unit_bytes=100e3, size_is_guess=bool(entries)
        )
        shards = tuple(workspace.build(models))
        summary = _count_models(list(shards))  # refuses a useless catalogue before any room is furnished

        ids = [f"room-{chosen.seed}-{index:06d}" for index in range(rooms)]
        jobs = [
            Job([batch, [path.name for path in shards]], partial(_write_houses, batch, settings, shards), len(batch))
            for batch in batches(ids, HOUSES_PER_SHARD)
        ]
        recipe = {"version": room_builder.VERSION, "val": settings.val_share, "test": settings.test_share}
        houses = Plan(
            "houses", recipe | style, ("models",), jobs, "rooms", partial(count_houses, shards), unit_bytes=14e3
        )
        workspace.build(houses)
        workspace.record(models, houses, settings=settings, generation=chosen)


def _list(path: Path, conventions: dict[str, str], classes: tuple[str, ...], note: Note) -> list[Entry]:
    entries = list_folder(path, conventions, classes, note) if path.is_dir() else list_library(path, note)
    if not entries:
        raise InputError(f"{path} holds no models: no .sh3f pieces, and no mesh files in class folders.")
    return entries


def _builtin_jobs(seed: int, settings: Settings) -> list[Job]:
    wanted = settings.data.furniture_models
    groups = {"furniture": (furniture.FURNITURE, wanted), "props": (furniture.PROPS, wanted // 3)}
    if settings.room_style == "home":
        groups = model_groups(wanted)
    return [
        Job([name, seed, batch], partial(_write_builtin, families, seed, batch), len(batch))
        for name, (families, count) in groups.items()
        for batch in batches(range(count), MODELS_PER_SHARD)
    ]


def _catalogue_jobs(entries: list[Entry]) -> list[Job]:
    return [
        Job([entry.checksum for entry in batch], partial(_write_catalogue, batch), len(batch))
        for batch in batches(entries, MODELS_PER_SHARD)
    ]


def _write_builtin(families: tuple[furniture.Family, ...], seed: int, indices: list[int], path: Path) -> None:
    write_models(path, [furniture.build_model(families, seed, index) for index in indices])


def _write_catalogue(entries: list[Entry], path: Path) -> None:
    """The shard's notes are a string for each model that is skipped, and a record for each problem of the rest."""
    models, notes = [], list[object]()
    for entry in entries:
        problems = Problems()
        try:
            models.append(entry.load(problems.note))
            notes += [{"warning": str(problem)} for problem in dict.fromkeys(problems)]
        except InputError as error:
            notes.append(str(error))
    write_models(path, models, notes)


def _write_houses(ids: list[str], settings: Settings, model_shards: tuple[Path, ...], path: Path) -> None:
    stock = _stock(model_shards, settings.room_style)
    furnish = homes.furnish_home if settings.room_style == "home" else room_builder.furnish_house
    write_houses(path, [furnish(name, settings.split_of(name), stock) for name in ids])


@lru_cache(maxsize=1)
def _stock(model_shards: tuple[Path, ...], style: RoomStyle) -> Stock:
    """In whole homes, nothing unlabelled may look like one of the classes."""
    return Stock(open_library(model_shards), left_out=(MISFIT,) if style == "home" else ())


def _count_models(shards: list[Path]) -> dict[str, Any]:
    infos = [info for path in shards for info in read_model_infos(path)]
    if repeated := [name for name, count in Counter(info.id for info in infos).items() if count > 1]:
        raise InputError(f"Two catalogues hold different models named {repeated[0]}. Rename or leave out one of them.")
    from_catalogues = sum(not info.id.startswith("builtin/") for info in infos)
    notes = [note for path in shards for note in read_notes(path)]
    skipped = [note for note in notes if isinstance(note, str)]
    if skipped and not from_catalogues:
        raise InputError("\n".join([f"No catalogue model could be used ({len(skipped)} tried).", *skipped]))
    return {
        "count": len(infos),
        "from_catalogues": from_catalogues,
        "skipped": skipped,
        "warnings": [note["warning"] for note in notes if not isinstance(note, str)],
        "held_out": sum(info.held_out for info in infos),
    }
