"""A home's furniture, doors and windows."""

import posixpath
import re
from contextlib import suppress
from functools import partial
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from data_tools.frames import axis_rotation, transform
from data_tools.houses import Model, model_size
from data_tools.meshes import Material, Mesh
from data_tools.seeding import digest
from data_tools.sources.assembly import HouseBuilder, imported_model
from data_tools.sources.items import Item, Reading
from data_tools.sources.names import first_match
from data_tools.sources.sh3f import category_of, open_archive, read_piece_mesh
from data_tools.sources.sweethome.document import Home, metres, number
from data_tools.sources.triangles import NoTriangles
from data_tools.taxonomy import PAPER_CLASSES, class_described, words

_TRANSLATIONS = {  # French, German, Spanish and Italian; the first match wins
    "nightstand": r"\b(chevet|de nuit|nachttisch|de noche|mesilla|comodino)\b",
    "other": r"\b(lampe|lámpara|lampada|meuble|mueble|mobile)\b|lampe\b",
    "bed": r"\b(lit|\w*bett|cama|letto)\b",
    "sofa": r"\b(canapé|sofá|divano)\b",
    "chair": r"\b(chaise|fauteuil|\w*stuhl|\w*sessel|silla|sillón|sedia|poltrona)\b",
    "desk": r"\b(bureau|schreibtisch|escritorio|scrivania)\b",
    "table": r"\b(\w*tisch|mesa|tavolo|tavolino)\b",
    "television": r"\b(télévision|téléviseur|fernseher|televisor|televisore)\b",
}


def list_models(home: Home) -> list[Item[Model]]:
    """One for each distinct model, shared between the homes that use it."""
    items: dict[str, Item[Model]] = {}
    for piece in home.pieces():
        with suppress(KeyError, ValueError):  # placing the piece reports it
            key, file_name = _model_id(home, piece), piece.attrib["model"]
            details = (_description(piece), _category(piece), _size_m(piece), piece.get("modelRotation"))
            read = partial(_read_model, home.path, home.checksum, file_name, key, *details)
            items.setdefault(key, Item(_label(home, piece), key, (key,), key, read))
    return list(items.values())


def place_pieces(home: Home, builder: HouseBuilder, reading: Reading) -> None:
    for piece in home.pieces():
        with reading.skipping("object", _label(home, piece)):
            model_id, T_world_level = _model_id(home, piece), T_world_piece(home, piece)
            if model_id not in reading.library.infos:  # reading it has said why
                continue
            mesh, size_m = reading.library.mesh(model_id), _size_m(piece)
            tilt = axis_rotation("z", -number(piece, "roll", 0)) @ axis_rotation("x", -number(piece, "pitch", 0))
            linear = tilt * size_m * (-1 if piece.get("modelMirrored") == "true" else 1, 1, 1)
            tilted = mesh.vertices @ linear.T  # the box of the tilted model is what stands at x, y and the elevation
            low, high = tilted.min(0), tilted.max(0)
            offset = np.array([-(low[0] + high[0]) / 2, -low[1], -(low[2] + high[2]) / 2])
            builder.place(model_id, T_world_level @ transform(linear, offset), _paints(home, piece, mesh, reading))


def T_world_piece(home: Home, piece: Element) -> np.ndarray:
    """From a level frame at the middle of the piece's base, with +z its front."""
    base = np.array([metres(piece, "x"), home.elevation_m(piece) + metres(piece, "elevation", 0), metres(piece, "y")])
    return transform(axis_rotation("y", -number(piece, "angle", 0)), base)


def _size_m(piece: Element) -> np.ndarray:
    return np.array(model_size(np.array([metres(piece, side) for side in ("width", "height", "depth")])))


def _label(home: Home, piece: Element) -> str:
    return f"{piece.get('name', piece.tag)!r} in {home.path}"


def _model_id(home: Home, piece: Element) -> str:
    """Entries are numbered anew in each home, so only their contents count."""
    name = piece.attrib["model"]
    folder, entries = name.partition("/")[0], home.archive.entries
    files = [(n.partition("/")[2], entries[n].CRC) for n in sorted(entries) if n.partition("/")[0] == folder]
    identity = (files or name, posixpath.basename(name) if "/" in name else "", piece.get("modelRotation"))
    return f"sweethome/{digest(identity, _description(piece) or None, _category(piece))}"


def _catalogue_name(piece: Element) -> str:
    """English words, which stay when a piece is renamed or translated."""
    return words(re.sub(r"\d+", " ", piece.get("catalogId", "").rpartition("#")[2]))


def _description(piece: Element) -> str:
    """What classes beyond the papers' are recognised by: its name, and its catalogue's where that tells no class."""
    name, catalogue_name = piece.get("name", ""), _catalogue_name(piece)
    adds_nothing = class_described(name) or catalogue_name in words(name) or _category(piece) in PAPER_CLASSES
    return name if adds_nothing else f"{name} / {catalogue_name}"


def _category(piece: Element) -> str:
    """By its English name; else its id in a catalogue; else a translated name."""
    if piece.tag != "pieceOfFurniture":
        return "light" if piece.tag == "light" else "other"
    name = words(re.sub(r"\d+", " ", piece.get("name", "")))
    translated = first_match(_TRANSLATIONS, name, "")
    if translated in ("nightstand", "other"):  # "table de nuit" is no table
        return translated
    return category_of(name, "") or category_of(_catalogue_name(piece), "") or translated or "other"


def _read_model(
    path: Path,
    checksum: str,
    file_name: str,
    model_id: str,
    description: str,
    category: str,
    size_m: np.ndarray,
    model_rotation: str | None,
    reading: Reading,
) -> list[Model]:
    try:
        unit_mesh = read_piece_mesh(open_archive(path, checksum), file_name, model_rotation, size_m, reading.note)
    except NoTriangles:
        if category == "light":  # a bare light source is drawn in lines
            return []
        raise
    return [imported_model(model_id, unit_mesh.moved(np.diag([*size_m, 1])), category, description)]


def _paints(home: Home, piece: Element, mesh: Mesh, reading: Reading) -> dict[int, Material]:
    whole, _ = home.paint(piece, "", reading)
    by_name = {element.get("name"): home.paint(element, "", reading)[0] for element in piece.findall("material")}
    return {i: paint for i, own in enumerate(mesh.materials) if (paint := whole or by_name.get(own.name))}
