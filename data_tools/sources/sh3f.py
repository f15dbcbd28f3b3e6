"""Sweet Home 3D furniture libraries (.sh3f)."""

import posixpath
import re
import zlib
from functools import lru_cache, partial
from itertools import count, takewhile
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import javaproperties
import numpy as np
from trimesh.resolvers import Resolver

from data_tools.errors import InputError, explain
from data_tools.frames import transform
from data_tools.houses import Model, ModelInfo, model_size
from data_tools.seeding import digest
from data_tools.settings import CLASSES
from data_tools.sources.catalog import Entry
from data_tools.sources.mesh_files import check_file_size, read_mesh
from data_tools.synth.roles import catalogue_role, is_held_out

_CATALOGUE = "PluginFurnitureCatalog.properties"

# A library's own categories are room types, so pieces are classified by name. The first match wins.
_CATEGORIES = {
    "other": r"table (tennis|fan|lamp)|(football|pool|changing) table|(desk|bedside) lamp|ottoman|(tv|television) \w+"
    r"|air mattress|baby|wheelchair|opened",
    "nightstand": r"bedside table|night ?stand",
    "bed": r"\bbed\b",
    "sofa": r"\b(sofa|couch|loveseat|settee)\b",
    "chair": r"\b(arm)?chair\b|class seat",
    "desk": r"\bdesk\b|dressing table",
    "table": r"\btable\b",
    "television": r"\b(tv|television)\b",
}


def list_library(path: Path) -> list[Entry]:
    try:
        with ZipFile(path) as archive:
            check_file_size(archive.getinfo(_CATALOGUE).file_size)
            text = archive.read(_CATALOGUE).decode("latin-1")
            contents = digest([(item.filename, item.CRC) for item in archive.infolist()])
        properties = {key: value.strip() for key, value in javaproperties.loads(text).items()}
    except KeyError:
        raise InputError(f"{path} is not a furniture library: it has no {_CATALOGUE}") from None
    except (BadZipFile, zlib.error, OSError, ValueError) as error:
        raise InputError(f"{path} can't be read as a furniture library: {explain(error)}") from error

    pieces: dict[str, dict[str, str]] = {}
    for key, value in properties.items():
        name, _, number = key.partition("#")
        pieces.setdefault(number, {})[name] = value
    library = pieces.pop("", {})
    library.setdefault("id", path.stem)
    return [
        Entry(
            label=f"{path}: {pieces[number].get('model', f'piece {number}')}",
            checksum=digest(contents, library["id"], number),
            read=partial(_read_piece, path, contents, library, number, pieces[number]),
        )
        for number in takewhile(pieces.__contains__, map(str, count(1)))
    ]


def category_of(name: str) -> str:
    return next((category for category, rule in _CATEGORIES.items() if re.search(rule, name.lower())), "other")


def _read_piece(path: Path, contents: str, library: dict[str, str], number: str, piece: dict[str, str]) -> Model:
    if missing := {"name", "model", "width", "height", "depth"} - piece.keys():
        raise ValueError(f"the catalogue gives no {', '.join(sorted(missing))}")
    size_m = np.array([float(piece[side]) for side in ("width", "height", "depth")]) / 100
    if not (np.isfinite(size_m) & (size_m >= 0)).all():
        raise ValueError("its size is negative or not a number")
    folder, file_name = posixpath.split(piece["model"].lstrip("/"))
    files = _ArchiveFolder(_open_archive(path, contents), folder)
    mesh = read_mesh(files.get(file_name), posixpath.splitext(file_name)[1], files)
    if "modelRotation" in piece:
        mesh = mesh.moved(transform(np.array(piece["modelRotation"].split(), float).reshape(3, 3), np.zeros(3)))
    unit_mesh, _ = mesh.in_unit_box()  # the file's own units mean nothing

    category = category_of(piece["name"])
    description = f"{piece['name']} {piece.get('tags', '')} {piece.get('category', '')}"
    info = ModelInfo(
        id=f"sh3f/{library['id']}/{number}",
        category=category,
        role=catalogue_role(category, description, size_m, len(mesh.faces), float(piece.get("elevation") or 0) / 100),
        family=library["id"],
        size_m=model_size(size_m),
        held_out=category in CLASSES and is_held_out(unit_mesh),
        credit=f"{piece['name']}, by {piece.get('creator', 'an unnamed creator')}. {library.get('license', '')}",
    )
    return Model(info, unit_mesh)


@lru_cache(maxsize=2)
def _open_archive(path: Path, _contents: str) -> ZipFile:
    return ZipFile(path)


class _ArchiveFolder(Resolver):
    """Lets trimesh read the files beside a model."""

    def __init__(self, archive: ZipFile, folder: str) -> None:
        self.archive, self.folder = archive, folder

    def get(self, key: str) -> bytes:
        name = posixpath.normpath(posixpath.join(self.folder, key.strip().replace("\\", "/")))
        check_file_size(self.archive.getinfo(name).file_size)
        return self.archive.read(name)

    def keys(self) -> list[str]:
        return [posixpath.relpath(name, self.folder or ".") for name in self.archive.namelist()]

    def namespaced(self, namespace: str) -> "_ArchiveFolder":
        return _ArchiveFolder(self.archive, posixpath.join(self.folder, namespace))

    def write(self, name: str, data: object) -> None:
        raise PermissionError("libraries are read-only")
