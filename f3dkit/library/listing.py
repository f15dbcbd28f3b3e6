"""What a library holds, found without reading any mesh."""

from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from data_tools.errors import InputError, explain
from data_tools.houses import Model, ModelInfo, model_size
from data_tools.seeding import digest
from data_tools.sources.catalog import Entry
from data_tools.sources.conventions import CONVENTIONS_NAMES, Conventions, conventions_for
from data_tools.sources.mesh_files import MESH_SUFFIXES, OTHER_MODEL_SUFFIXES, read_mesh_and_contents
from data_tools.sources.notes import Doubt, Note
from data_tools.sources.posture import wrong_posture
from data_tools.sources.sh3f import list_pieces
from data_tools.sources.sizes import is_life_sized
from data_tools.sources.trees import Disk, files_under, stamp
from data_tools.taxonomy import classify
from f3dkit.library.naming import class_of_file

_SWEET_HOME = ".sh3f"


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

    def note(self, kind: str, subject: object, error: Exception) -> None:
        self.problems.append(f"{kind} {subject}: {explain(error)}")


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
    files, library_name = sorted(files_under(root, listing.note)), root.resolve().name
    conventions_files = [path for path in files if CONVENTIONS_NAMES.fullmatch(path.name) and path.is_file()]
    conventions_in = cache(lambda folder: conventions_for(folder / "mesh", conventions_files, {}))
    for path in files:
        inner, suffix = path.relative_to(root), path.suffix.lower()
        name = _as_text(inner.as_posix())
        if suffix == _SWEET_HOME:
            _list_archive(path, name, classes, listing)
        elif suffix in OTHER_MODEL_SUFFIXES:
            listing.problems.append(f"{path} is not one of {', '.join(MESH_SUFFIXES)} and {_SWEET_HOME}")
        elif suffix in MESH_SUFFIXES and (category := class_of_file(inner, library_name, classes)):
            conventions, disk = conventions_in(path.parent), _StampingDisk(root)
            checksum = digest(conventions.model_dump(), conventions.credit, stamp(path))
            entry = Entry(str(path), checksum, partial(_read_file, disk, inner.as_posix(), category, conventions))
            listing.models.append(Listed(name, category, entry, disk.stamps))
        elif suffix in MESH_SUFFIXES:
            listing.unclassed.append(name)


def _list_archive(path: Path, archive_name: str, classes: tuple[str, ...], listing: Listing) -> None:
    try:
        pieces = list_pieces(path, listing.note)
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


def _read_file(disk: Disk, name: str, category: str, conventions: Conventions, note: Note) -> Model:
    mesh, contents = read_mesh_and_contents(disk, name, note)
    unit_mesh, size_m = mesh.moved(conventions.T_object_mesh(contents)).in_unit_box()
    if is_life_sized(category, size_m) and (posture := wrong_posture(category, unit_mesh, size_m)):
        note("up axis", f"of {disk.label(name)}", Doubt(f"{posture}; state up and front in catalog.toml"))
    credit = _as_text(contents.credit) or conventions.credit
    info = ModelInfo(id="", category=category, role=None, family="", size_m=model_size(size_m), credit=credit)
    return Model(info, unit_mesh)


def _as_text(name: str) -> str:
    """A file's name need not be valid Unicode."""
    return name.encode(errors="backslashreplace").decode()
