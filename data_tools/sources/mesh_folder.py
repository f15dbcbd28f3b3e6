"""A user's own catalogue: meshes in one folder per class, and Sweet Home 3D libraries."""

from functools import partial
from pathlib import Path

import numpy as np

from data_tools.errors import InputError, explain
from data_tools.houses import Model, ModelInfo, model_size
from data_tools.meshes import Mesh
from data_tools.seeding import digest
from data_tools.sources.catalog import Entry
from data_tools.sources.conventions import CONVENTIONS_FILE, CONVENTIONS_NAMES, Conventions, conventions_for
from data_tools.sources.mesh_files import (
    COMPANION_SUFFIXES,
    MESH_SUFFIXES,
    OTHER_MODEL_SUFFIXES,
    read_mesh_and_contents,
    unreadable_format,
)
from data_tools.sources.notes import Doubt, Harmless, Note, unnoted
from data_tools.sources.posture import wrong_posture
from data_tools.sources.sh3f import list_library
from data_tools.sources.sizes import is_life_sized
from data_tools.sources.trees import Disk, file_checksum, files_under
from data_tools.synth.roles import catalogue_role, is_held_out
from data_tools.taxonomy import PAPER_CLASSES, TAXONOMY, class_named, classify

_MAX_SIDE_M = 6.0  # of anything in the taxonomy
_FOLDER_NAMES = {"tv": "television", "couch": "sofa", "couche": "sofa", "armchair": "chair"}


def list_folder(
    root: Path, stated: dict[str, str], classes: tuple[str, ...] = PAPER_CLASSES, note: Note = unnoted
) -> list[Entry]:
    """`stated` gives units, up or front for the files that no catalog.toml covers.

    Every visible file is an entry, a model's companion or a conventions file, or else `note` is told of it.
    """
    files, libraries, meshes = sorted(files_under(root, note)), list[Entry](), list[Entry]()
    companions = digest([_checksum(path) for path in files if path.suffix.lower() in COMPANION_SUFFIXES])
    conventions_files = [path for path in files if CONVENTIONS_NAMES.fullmatch(path.name)]
    readable_stems = {path.with_suffix("") for path in files if path.suffix.lower() in MESH_SUFFIXES}
    clutter_folders = set()
    for path in files:
        suffix, parts = path.suffix.lower(), path.relative_to(root).parts
        if suffix == ".sh3f":
            try:
                libraries += list_library(path, note)
            except InputError as error:
                libraries.append(Entry.refused(str(path), str(error)))
        elif suffix in MESH_SUFFIXES and len(parts) == 1:
            advice = f"Move it into one of: {', '.join(classes)}, clutter."
            meshes.append(Entry.refused(str(path), f"{path} is in no class folder. {advice}"))
        elif suffix in MESH_SUFFIXES:
            conventions = conventions_for(path, conventions_files, stated)
            model_id, category = f"folder/{root.resolve().name}/{'/'.join(parts)}", _category(parts[0])
            if classify(category, "", classes) not in (*classes, "clutter"):
                clutter_folders.add(parts[0])
            checksum = digest(model_id, conventions.model_dump(exclude_unset=True), _checksum(path), companions)
            meshes.append(Entry(str(path), checksum, partial(_read_model, root, path, model_id, category, conventions)))
        elif suffix in OTHER_MODEL_SUFFIXES and path.with_suffix("") in readable_stems:
            note("file", path, Harmless("the model of that name is read from another format"))
        elif suffix in OTHER_MODEL_SUFFIXES:
            meshes.append(Entry.refused(str(path), f"{path} can't be read as a model: {unreadable_format(suffix)}"))
        elif suffix not in COMPANION_SUFFIXES and path not in conventions_files:
            note("file", path, Harmless(f"it is not one of {', '.join(MESH_SUFFIXES)} and .sh3f"))
    if clutter_folders:
        cause = f"used as clutter, not being one of the classes: {', '.join(sorted(clutter_folders))}"
        note("folders", f"in {root}", Doubt(cause))
    return libraries + meshes


def _checksum(path: Path) -> str:
    """Reading a file that can't be opened will say why."""
    try:
        return file_checksum(path) if path.is_file() else ""
    except OSError as error:
        return explain(error)


def _category(folder_name: str) -> str:
    name = folder_name.strip().lower()
    singular = _FOLDER_NAMES.get(name.removesuffix("s"), name.removesuffix("s"))
    return singular if singular in PAPER_CLASSES else name


def _read_model(root: Path, path: Path, model_id: str, category: str, conventions: Conventions, note: Note) -> Model:
    mesh, contents = read_mesh_and_contents(Disk(root), path.relative_to(root).as_posix(), note)
    unit_mesh, size_m = mesh.moved(conventions.T_object_mesh(contents)).in_unit_box()
    kind = class_named(category) or category
    _check_size(path, kind, size_m, None if contents.states_units else conventions.units, note)
    _check_posture(path, kind, unit_mesh, size_m, conventions, note)
    info = ModelInfo(
        id=model_id,
        category=category,
        role=catalogue_role(category, f"{category} {path.stem}", size_m, len(mesh.faces), known_indoor=True),
        family=model_id.split("/")[1],
        size_m=model_size(size_m),
        held_out=category in PAPER_CLASSES and is_held_out(unit_mesh),
    )
    return Model(info, unit_mesh)


def _check_size(path: Path, kind: str, size_m: np.ndarray, units: str | None, note: Note) -> None:
    """`units` is None if the file states its own."""
    if is_life_sized(kind, size_m) and not (kind in TAXONOMY and size_m.max() > _MAX_SIDE_M):
        return
    advice = f"read in {units}. State its units with --units or in {CONVENTIONS_FILE}."
    cause = f"{size_m.max():.4g} m long, {advice if units else 'in the units that the file states.'}"
    if kind == "clutter" and size_m.max() < 1:  # it may really be that small
        note("size", f"of {path}", Doubt(f"it is {cause}"))
    else:
        raise InputError(f"{path} would be a {kind} {cause}")


def _check_posture(
    path: Path, kind: str, unit_mesh: Mesh, size_m: np.ndarray, conventions: Conventions, note: Note
) -> None:
    """A model whose up axis the user has stated is never refused."""
    if (posture := wrong_posture(kind, unit_mesh, size_m)) is None:
        return
    advice = f"State its axes with --up and --front, or in {CONVENTIONS_FILE}"
    if posture.is_certain and "up" not in conventions.model_fields_set:
        raise InputError(f"{path}: {posture}. {advice}: its up may be {posture.up}, or +y to keep it as it is.")
    note("up axis", f"of {path}", Doubt(f"{posture}, read with {conventions.up} up. {advice}"))
