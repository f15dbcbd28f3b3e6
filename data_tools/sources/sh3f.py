"""Sweet Home 3D furniture libraries (.sh3f)."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import count, takewhile
from pathlib import Path
from zipfile import BadZipFile

import javaproperties
import numpy as np

from data_tools.errors import InputError, explain
from data_tools.frames import transform
from data_tools.houses import Model, ModelInfo, model_size
from data_tools.meshes import Mesh
from data_tools.seeding import digest
from data_tools.sources.catalog import Entry
from data_tools.sources.mesh_files import read_mesh
from data_tools.sources.names import first_match
from data_tools.sources.notes import Doubt, Harmless, Note, unnoted
from data_tools.sources.sh3f_colours import with_default_colours
from data_tools.sources.sizes import contradicts, sides_text
from data_tools.sources.trees import Archive
from data_tools.synth.roles import catalogue_role, is_held_out
from data_tools.taxonomy import PAPER_CLASSES, category_by_size

_CATALOGUE = "PluginFurnitureCatalog.properties"
_SAME_PROPORTIONS = 0.03  # the relative difference between sides

# A library's own categories are room types, so pieces are classified by name. The first match wins.
_CATEGORIES = {
    "other": r"table (tennis|fan|lamp)|(football|pool|changing) table|(desk|bedside) lamp|ottoman"
    r"|(tv|television) (?!set|lcd|led|flat|screen)\w+|air mattress|baby|wheelchair|opened",
    "nightstand": r"bedside table|night ?stand",
    "bed": r"\bbed\b",
    "sofa": r"\b(sofa|couch|loveseat|settee)\b",
    "chair": r"\b(arm)?chair\b|class seat",
    "desk": r"\bdesk\b|dressing table",
    "table": r"\btable\b",
    "television": r"\b(tv|television)\b",
}
# Pieces of the published libraries whose names don't say what they are.
_PLAIN_NAMES = {"Contemporary living room": "cabinet", "Furnace": "oven", "Small oven": "microwave"}


@dataclass(frozen=True, eq=False)
class Piece:
    """As its library's catalogue lists it. Only `entry` reads its mesh."""

    path: Path
    contents: str  # the archive's checksum
    library: dict[str, str]
    number: str
    properties: dict[str, str]

    @property
    def entry(self) -> Entry:
        label = f"{self.path}: {self.properties.get('model', f'piece {self.number}')}"
        return Entry(label, digest(self.contents, self.library["id"], self.number), self._read)

    def size_m(self) -> np.ndarray:
        """Raises ValueError if the catalogue leaves out anything that a piece needs."""
        if missing := {"name", "model", "width", "height", "depth"} - self.properties.keys():
            raise ValueError(f"the catalogue gives no {', '.join(sorted(missing))}")
        size_m = np.array([float(self.properties[side]) for side in ("width", "height", "depth")]) / 100
        if not (np.isfinite(size_m) & (size_m >= 0)).all():
            raise ValueError("its size is negative or not a number")
        return size_m

    def category(self) -> str:
        size_m, name = self.size_m(), self.properties["name"]
        category = category_of(name)
        return category_by_size(_PLAIN_NAMES.get(name, name), size_m.tolist()) if category == "other" else category

    def _read(self, note: Note) -> Model:
        size_m, piece, library = self.size_m(), self.properties, self.library
        archive = open_archive(self.path, self.contents)
        unit_mesh = read_piece_mesh(archive, piece["model"], piece.get("modelRotation"), size_m, note)
        category = category_of(piece["name"])
        description = f"{piece['name']} {piece.get('tags', '')} {piece.get('category', '')}"
        info = ModelInfo(
            id=f"sh3f/{library['id']}/{self.number}",
            category=self.category(),
            role=catalogue_role(
                category, description, size_m, len(unit_mesh.faces), float(piece.get("elevation") or 0) / 100
            ),
            family=library["id"],
            size_m=model_size(size_m),
            held_out=category in PAPER_CLASSES and is_held_out(unit_mesh),
            credit=f"{piece['name']}, by {piece.get('creator', 'an unnamed creator')}. {library.get('license', '')}",
            description=piece["name"],
        )
        return Model(info, unit_mesh)


def list_library(path: Path, note: Note = unnoted) -> list[Entry]:
    return [piece.entry for piece in list_pieces(path, note)]


def list_pieces(path: Path, note: Note = unnoted) -> list[Piece]:
    try:
        archive = Archive(path)
        if not archive.has(_CATALOGUE):
            raise InputError(f"{path} is not a furniture library: it has no {_CATALOGUE}")
        text, contents = archive.read(_CATALOGUE).decode("latin-1"), archive.checksum()
        properties = {key: value.strip() for key, value in javaproperties.loads(text).items()}
    except (BadZipFile, OSError, ValueError) as error:
        raise InputError(f"{path} can't be read as a furniture library: {explain(error)}") from error

    pieces: dict[str, dict[str, str]] = {}
    for key, value in properties.items():
        name, _, number = key.partition("#")
        pieces.setdefault(number, {})[name] = value
    library = pieces.pop("", {})
    library.setdefault("id", path.stem)
    numbers = list(takewhile(pieces.__contains__, map(str, count(1))))
    for number in (number for number in pieces if number.isdecimal() and number not in numbers):
        cause = f"the catalogue has no piece {len(numbers) + 1}, and Sweet Home 3D too stops there"
        title = " ".join(filter(None, (pieces[number].get("name"), pieces[number].get("model"))))
        note("piece", f"{number} ({title}) in {path}", Harmless(cause))
    return [Piece(path, contents, library, number, pieces[number]) for number in numbers]


def category_of(name: str, default: str = "other") -> str:
    return first_match(_CATEGORIES, name, default)


@lru_cache(maxsize=2)
def open_archive(path: Path, _checksum: str) -> Archive:
    return Archive(path)


def read_piece_mesh(archive: Archive, name: str, model_rotation: str | None, size_m: np.ndarray, note: Note) -> Mesh:
    """In the unit box: the file's own units mean nothing, and it is stretched to `size_m`."""
    name = name.lstrip("/")
    mesh = with_default_colours(read_mesh(archive, name, note))
    if model_rotation:
        mesh = mesh.moved(transform(np.array(model_rotation.split(), float).reshape(3, 3), np.zeros(3)))
    unit_mesh, extent = mesh.in_unit_box()
    drawn_m = extent * np.linalg.norm(size_m) / np.linalg.norm(extent)
    if contradicts(drawn_m, size_m) and np.allclose(drawn_m[[0, 2, 1]], size_m, _SAME_PROPORTIONS):
        cause = f"it seems to be lying on its back: it is drawn as {sides_text(drawn_m)}, for {sides_text(size_m)}"
        note("up axis", f"of {archive.label(name)}", Doubt(f"{cause}. It may need a modelRotation"))
    return unit_mesh
