"""What a library holds, found without reading any mesh."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from data_tools.errors import InputError, explain
from data_tools.houses import Model, ModelInfo, model_size
from data_tools.seeding import digest
from data_tools.sources.catalog import Entry
from data_tools.sources.mesh_files import MESH_SUFFIXES, read_mesh
from data_tools.sources.mesh_folder import CONVENTIONS_NAMES, Conventions, conventions_for
from data_tools.sources.sh3f import list_pieces
from data_tools.sources.trees import Disk, stamp, visible
from data_tools.taxonomy import classify
from f3dkit.library.naming import class_of_file

_SWEET_HOME = ".sh3f"
_OTHER_MODEL_SUFFIXES = (".3dm", ".3ds", ".blend", ".fbx", ".gltf", ".max", ".skp", ".step", ".stp", ".usdz", ".zip")
_GLB_HEADER_BYTES = 20  # ending with the length and the type of the JSON that follows


@dataclass(frozen=True, eq=False)
class Listed:
    name: str  # unique in its library
    category: str
    entry: Entry
    # Reading the entry fills this with the stamp of each file that it looks for, such as its textures.
    file_stamps: dict[str, str] = field(default_factory=dict)


@dataclass(eq=False)
class Listing:
    models: list[Listed] = field(default_factory=list)
    unclassed: list[str] = field(default_factory=list)  # names
    problems: list[str] = field(default_factory=list)  # sentences, each about one file


def list_models(library: Path, classes: tuple[str, ...]) -> Listing:
    listing = Listing()
    if library.is_dir():
        _list_folder(library, classes, listing)
    elif not library.exists():
        raise InputError(f"The library {library} doesn't exist.")
    elif library.is_file() and library.suffix.lower() == _SWEET_HOME:
        _list_archive(library, _as_text(library.name), classes, listing)
    else:
        raise InputError(f"The library {library} is neither a folder nor a {_SWEET_HOME} file.")
    return listing


def _list_folder(root: Path, classes: tuple[str, ...], listing: Listing) -> None:
    files, library_name = sorted(_files_under(root, listing)), root.resolve().name
    conventions_files = [path for path in files if CONVENTIONS_NAMES.fullmatch(path.name) and path.is_file()]
    conventions_in = cache(lambda folder: conventions_for(folder / "mesh", conventions_files, {}))
    for path in files:
        inner, suffix = path.relative_to(root), path.suffix.lower()
        name = _as_text(inner.as_posix())
        if suffix == _SWEET_HOME:
            _list_archive(path, name, classes, listing)
        elif suffix in _OTHER_MODEL_SUFFIXES:
            listing.problems.append(f"{path} is not one of {', '.join(MESH_SUFFIXES)} and {_SWEET_HOME}")
        elif suffix in MESH_SUFFIXES and (category := class_of_file(inner, library_name, classes)):
            conventions, disk = conventions_in(path.parent), _StampingDisk(root)
            checksum = digest(conventions.model_dump(), conventions.credit, stamp(path))
            entry = Entry(str(path), checksum, partial(_read_file, disk, inner.as_posix(), category, conventions))
            listing.models.append(Listed(name, category, entry, disk.stamps))
        elif suffix in MESH_SUFFIXES:
            listing.unclassed.append(name)


def _files_under(root: Path, listing: Listing, follows_links: bool = True) -> Iterator[Path]:
    """Links to folders are followed at the top level only, as in any dataset."""

    def note(error: OSError) -> None:
        listing.problems.append(f"{error.filename} can't be opened: {explain(error)}")

    for folder, subfolders, names in root.walk(on_error=note):
        subfolders[:] = [path.name for path in visible(map(Path, subfolders))]
        for path in visible(folder / name for name in names):
            if not path.is_dir():
                yield path
            elif follows_links and folder == root:
                yield from _files_under(path, listing, follows_links=False)


def _list_archive(path: Path, archive_name: str, classes: tuple[str, ...], listing: Listing) -> None:
    try:
        pieces = list_pieces(path)
    except InputError as error:
        listing.problems.append(str(error))
        return
    for piece in pieces:
        title = piece.properties.get("name", "")
        name = _as_text(f"{archive_name}/{title} #{piece.number}")
        try:
            category = classify(piece.category(), title, classes)
        except ValueError as error:
            listing.problems.append(f"{piece.entry.label} can't be read as a model: {explain(error)}")
            continue
        if category in classes:
            listing.models.append(Listed(name, category, piece.entry))
        else:
            listing.unclassed.append(name)


class _StampingDisk(Disk):
    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self.stamps: dict[str, str] = {}

    def has(self, name: str) -> bool:
        is_there, path = super().has(name), self.root.resolve() / name
        self.stamps[str(path)] = stamp(path)
        return is_there


def _read_file(disk: Disk, name: str, category: str, conventions: Conventions) -> Model:
    unit_mesh, size_m = read_mesh(disk, name).moved(conventions.T_object_file()).in_unit_box()
    credit = _glb_credit(disk.path(name)) or conventions.credit
    info = ModelInfo(id="", category=category, role=None, family="", size_m=model_size(size_m), credit=credit)
    return Model(info, unit_mesh)


def _glb_credit(path: Path) -> str:
    """glTF's own field, and those that Sketchfab adds."""
    if path.suffix.lower() == ".glb":
        with suppress(ValueError, KeyError, TypeError, AttributeError), path.open("rb") as file:
            length = int.from_bytes(file.read(_GLB_HEADER_BYTES)[-8:-4], "little")
            asset = json.loads(file.read(length))["asset"]
            extras = asset.get("extras") or {}
            parts = [asset.get("copyright"), *(extras.get(key) for key in ("title", "author", "license", "source"))]
            return _as_text(". ".join(part for part in parts if part and isinstance(part, str)))
    return ""


def _as_text(name: str) -> str:
    """A file's name need not be valid Unicode."""
    return name.encode(errors="backslashreplace").decode()
