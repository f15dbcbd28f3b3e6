"""What `f3d generate` carries over from the last time: the seed, the rooms, the catalogues and their conventions.

Catalogues are remembered as their stored models, not by path, so the workspace can be moved and the originals deleted.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from data_tools.errors import InputError
from data_tools.houses import Model
from data_tools.settings import Settings
from data_tools.sources.catalog import Entry
from data_tools.sources.notes import Note
from data_tools.store.files import damaged_shard
from data_tools.store.houses import read_house_infos, read_model_infos
from data_tools.store.workspace import Generation, Job, Workspace


def recall(
    workspace: Workspace, seed: int | None, catalogs: Sequence[Path] | None, stated: dict[str, str] | None
) -> Generation:
    """The workspace's choices, changed by those that aren't None. `stated` conventions go with these `catalogs`."""
    earlier = workspace.manifest.generation or Generation(seed=_seed_in_ids(workspace) if seed is None else seed)
    conventions = earlier.conventions
    if catalogs is not None:
        names = [path.resolve().name for path in catalogs]
        conventions = {name: conventions.get(name, {}) | (stated or {}) for name in names}
    elif stated and _catalogue_model_count(workspace):
        raise InputError(f"--{min(stated)} says how a catalogue is read. Name the catalogue again with --catalog.")
    return Generation(seed=earlier.seed if seed is None else seed, conventions=conventions)


def usual_room_count(workspace: Workspace, settings: Settings) -> int:
    """As many as the workspace holds, unless it is changing its preset."""
    is_same_preset = "houses" in workspace.manifest.products and settings.preset == workspace.settings.preset
    return int(workspace.summary("houses")["count"]) if is_same_preset else settings.data.rooms


def _catalogue_model_count(workspace: Workspace) -> int:
    return workspace.summary("models")["from_catalogues"] if "models" in workspace.manifest.products else 0


def stored_catalogue_jobs(workspace: Workspace) -> list[Job]:
    """Jobs that are already done, one for each shard of catalogue models that the workspace holds."""
    if not (expected := _catalogue_model_count(workspace)):
        return []
    infos = {path: read_model_infos(path) for path in workspace.shards("models") if path.exists()}
    counts = {path: len(own) for path, own in infos.items() if not any(info.id.startswith("builtin/") for info in own)}
    if sum(counts.values()) < expected:
        raise InputError(
            f"Some of the catalogue models in {workspace.root / 'data' / 'models'} are missing. "
            "Name the catalogues again with --catalog, or do without them with --no-catalogs."
        )
    return [Job(None, _refuse_to_rebuild, count, shard_name=path.name) for path, count in counts.items()]


def without_user_folders(entry: Entry, catalog: Path) -> Entry:
    """Its errors are stored in the workspace, so they name files from the catalogue's own name on."""
    parent = str(catalog).removesuffix(catalog.name) if catalog.name else ""
    return replace(entry, read=partial(_load_or_explain, entry.load, parent))


def _load_or_explain(load: Callable[[Note], Model], parent: str, note: Note) -> Model:
    try:
        return load(lambda kind, subject, error: note(kind, str(subject).replace(parent, "", 1), error))
    except InputError as error:
        raise InputError(str(error).removeprefix(parent)) from error


def _refuse_to_rebuild(path: Path) -> None:
    raise damaged_shard(path)


def _seed_in_ids(workspace: Workspace) -> int:
    """For a manifest that doesn't state it. Generated houses are named room-SEED-NUMBER."""
    houses = (info for path in workspace.shards("houses") if path.exists() for info in read_house_infos(path))
    return next((int(info.id.split("-")[1]) for info in houses), 0)
