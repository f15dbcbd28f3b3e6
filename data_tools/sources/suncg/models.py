"""SUNCG's models and their categories."""

import csv
import io
import posixpath
import re
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import trimesh

from data_tools.errors import InputError, explain
from data_tools.houses import Model
from data_tools.meshes import Material, Mesh
from data_tools.seeding import digest
from data_tools.sources.assembly import imported_model, note_posture
from data_tools.sources.items import Item, Reading
from data_tools.sources.mesh_files import read_mesh_and_contents
from data_tools.sources.notes import Doubt, Harmless, Note
from data_tools.sources.sizes import contradicts, sides_text
from data_tools.sources.trees import Disk, read_file, stamp, visible

BOX_ID = "suncg/Box"
_VOXEL_FOLDER = "object_vox/object_vox_data"
MODEL_FOLDERS = ("object", _VOXEL_FOLDER)
_T_MESH_VOXELS = np.eye(4)[[0, 2, 1, 3]]  # the shipped grids have y and z swapped, with no flip
_CATEGORY_FILES = ("modelcategorymappingedited.csv", "modelcategorymapping.csv")  # Factored3D's edition first
_METADATA_FOLDERS = ("", "metadata", "*/metadata", "*", "../metadata", "../SUNCGtoolbox*/metadata", "..")

Row = dict[str, str]


def model_id(name: str, state: int = 0) -> str:
    name = name.replace("/", "__")
    return f"suncg/{name}_{state - 1}" if state else f"suncg/{name}"


def list_models(root: Path, category_file: Path | None, note: Note) -> list[Item[Model]]:
    category_file = category_file or _find(root, *_CATEGORY_FILES)
    if category_file is None:
        raise InputError(
            f"There is no ModelCategoryMapping.csv in {root}, or in a metadata folder in or beside it. "
            "It comes with the SUNCG toolbox. Name it with --categories FILE."
        )
    categories = _read_table(category_file, "model_id", "nyuv2_40class", note)
    details = _read_table(path, "id", "front", note) if (path := _find(root, "models.csv")) else {}
    textures, items = stamp(root / "texture"), []
    for name in sorted({folder.name for part in MODEL_FOLDERS for folder in visible(root.glob(f"{part}/*/"))}):
        row, folder = categories.get(name, {}), root / "object" / name
        record = details.get(name, {})
        files = {0: f"object/{name}/{name}.obj"}
        if not (root / files[0]).exists() and (root / (voxels := f"{_VOXEL_FOLDER}/{name}/{name}.binvox")).exists():
            files[0] = voxels
        for file in visible(folder.glob("*.[oO][bB][jJ]")):
            if state := re.fullmatch(rf"{re.escape(name)}_(\d+)", file.stem):
                files[int(state[1]) + 1] = f"object/{name}/{file.name}"
            elif file.name != f"{name}.obj":
                note("file", file, Harmless(f"it is neither {name}.obj nor one of its states"))
        inputs = digest(stamp(folder, root / files[0]), textures, row, record)
        for number, file_name in sorted(files.items()):
            key, read = model_id(name, number), partial(_read_model, root, file_name, name, number, row, record)
            items.append(Item(key, key, (key,), digest(key, inputs), read))
    return [*items, Item(BOX_ID, BOX_ID, (BOX_ID,), BOX_ID, _box)] if items else []


def read_in_material_order(disk: Disk, name: str, reading: Reading) -> Mesh:
    """Houses override materials by their position in the MTL file, used or not."""
    mesh, contents = read_mesh_and_contents(disk, name, reading.note)
    names = list(dict.fromkeys([*contents.material_names, *(material.name for material in mesh.materials)]))
    own = {material.name: material for material in mesh.materials}
    position = np.array([names.index(material.name) for material in mesh.materials], np.int32)
    materials = tuple(own.get(name, Material()) for name in names)
    return replace(mesh, face_material=position[mesh.face_material], materials=materials)


def _read_model(
    root: Path, file_name: str, name: str, state: int, row: Row, record: Row, reading: Reading
) -> list[Model]:
    mesh = read_in_material_order(Disk(root), file_name, reading)
    if file_name.endswith(".binvox"):
        mesh = mesh.moved(_T_MESH_VOXELS)
    if not row:
        reading.note("label", model_id(name), Harmless("the category file doesn't list it, so it is clutter"))
    size_m, recorded_m = np.ptp(mesh.vertices, axis=0), _point(record, "maxPoint") - _point(record, "minPoint")
    if not state and contradicts(size_m, recorded_m):
        cause = f"its mesh is {sides_text(size_m)}, where models.csv says {sides_text(recorded_m)}"
        reading.note("size", f"of {model_id(name)}", Doubt(cause))
    category = row.get("nyuv2_40class", "").lower() or "other"
    description = f"{row.get('fine_grained_class', '')} / {row.get('coarse_grained_class', '')}".strip(" /")
    x, _, z = _point(record, "front")
    R_file_object = np.array([[z, 0, x], [0, 1, 0], [-x, 0, z]]) if abs(x) + abs(z) == 1 and not x * z else None
    model = imported_model(model_id(name, state), mesh, category, description, state > 0, R_file_object)
    return [note_posture(model, model.info.id, reading)]


def _point(record: Row, column: str) -> np.ndarray:
    """NaN where the table gives none."""
    try:
        return np.array(record.get(column.lower(), "").split(","), float).reshape(3)
    except ValueError:
        return np.full(3, np.nan)


def _box(_reading: Reading) -> list[Model]:
    """The cuboid that a Box node stretches."""
    box = trimesh.creation.box()
    uv = box.vertices[:, :2] + box.vertices[:, 2:] / 2
    return [imported_model(BOX_ID, Mesh.of(box.vertices, box.faces, Material(), uv), "other", auxiliary=True)]


def _find(root: Path, *names: str) -> Path | None:
    found = [
        path for folder in _METADATA_FOLDERS for path in sorted(root.glob(posixpath.join(folder, "*.[cC][sS][vV]")))
    ]
    return next((path for name in names for path in found if path.name.lower() == name), None)


def _read_table(path: Path, key: str, needed: str, note: Note) -> dict[str, Row]:
    """Rows by their `key` column. Spreadsheets change the separator with the locale."""
    try:
        text = read_file(path).decode("utf-8-sig", errors="replace")
        lines = [line for line in io.StringIO(text, None) if line.strip() and not line.startswith("sep=")] or [""]
        headings, *rows = csv.reader(lines, delimiter=max(",;\t", key=lines[0].count), skipinitialspace=True)
    except (OSError, ValueError, csv.Error) as error:
        raise InputError(f"{path} can't be read as a table: {explain(error)}") from error
    headings = [heading.strip().lower() for heading in headings]
    if not {key, needed} <= set(headings):
        raise InputError(f"{path} needs the columns {key} and {needed}, as CSV in UTF-8.")
    if not rows:
        raise InputError(f"{path} has headings and no rows.")
    table = {}
    for cells in rows:
        row = dict(zip(headings, map(str.strip, cells), strict=False))
        if not {key, needed} <= row.keys() or any(cells[len(headings) :]):
            cause = f"it has {len(cells)} cells, for {len(headings)} headings"
            note("row", f"{','.join(cells)[:80]!r} of {path}", ValueError(cause))
        elif row[key]:
            table[row[key]] = row
    return table
