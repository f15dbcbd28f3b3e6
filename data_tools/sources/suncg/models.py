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
from data_tools.sources.assembly import imported_model
from data_tools.sources.items import Item, Problem, Reading
from data_tools.sources.mesh_files import read_mesh
from data_tools.sources.trees import Disk, read_file, stamp, visible

BOX_ID = "suncg/Box"
_CATEGORY_FILES = ("modelcategorymappingedited.csv", "modelcategorymapping.csv")  # Factored3D's edition first
_METADATA_FOLDERS = ("", "metadata", "*/metadata", "*", "../metadata", "../SUNCGtoolbox*/metadata", "..")

Row = dict[str, str]


def model_id(name: str, state: int = 0) -> str:
    return f"suncg/{name}_{state - 1}" if state else f"suncg/{name}"


def list_models(root: Path, category_file: Path | None) -> list[Item[Model]]:
    category_file = category_file or _find(root, *_CATEGORY_FILES)
    if category_file is None:
        raise InputError(
            f"There is no ModelCategoryMapping.csv in {root}, or in a metadata folder in or beside it. "
            "It comes with the SUNCG toolbox. Name it with --categories FILE."
        )
    categories = _read_table(category_file, "model_id", "nyuv2_40class")
    details = _read_table(path, "id", "front") if (path := _find(root, "models.csv")) else {}
    textures, items = stamp(root / "texture"), []
    voxel_folder = "object_vox/object_vox_data"
    for name in sorted(
        {folder.name for part in ("object", voxel_folder) for folder in visible(root.glob(f"{part}/*/"))}
    ):
        row, folder = categories.get(name, {}), root / "object" / name
        front = details.get(name, {}).get("front", "")
        files = {0: f"object/{name}/{name}.obj"}
        if not (root / files[0]).exists() and (root / (voxels := f"{voxel_folder}/{name}/{name}.binvox")).exists():
            files[0] = voxels
        for file in folder.glob("*.obj"):
            if state := re.fullmatch(rf"{re.escape(name)}_(\d+)", file.stem):
                files[int(state[1]) + 1] = f"object/{name}/{file.name}"
        inputs = digest(stamp(folder, root / files[0]), textures, row, front)
        for number, file_name in sorted(files.items()):
            key, read = model_id(name, number), partial(_read_model, root, file_name, name, number, row, front)
            items.append(Item(key, key, (key,), digest(key, inputs), read))
    return [*items, Item(BOX_ID, BOX_ID, (BOX_ID,), BOX_ID, _box)] if items else []


def read_in_material_order(disk: Disk, name: str, reading: Reading) -> Mesh:
    """Houses override materials by their position in the MTL file, used or not."""
    mesh = read_mesh(disk, name, reading.note)
    library = re.search(rb"^mtllib\s+(.+?)\s*$", disk.read(name), re.MULTILINE)
    try:
        text = disk.read(posixpath.join(posixpath.dirname(name), library[1].decode())) if library else b""
    except OSError, ValueError:  # reading the mesh has noted it
        return mesh
    listed = re.findall(r"^\s*newmtl\s+(.+?)\s*$", text.decode("utf-8-sig", errors="replace"), re.MULTILINE)
    names = list(dict.fromkeys(listed + [material.name for material in mesh.materials]))
    own = {material.name: material for material in mesh.materials}
    position = np.array([names.index(material.name) for material in mesh.materials], np.int32)
    materials = tuple(own.get(name, Material()) for name in names)
    return replace(mesh, face_material=position[mesh.face_material], materials=materials)


def _read_model(
    root: Path, file_name: str, name: str, state: int, row: Row, front: str, reading: Reading
) -> list[Model]:
    mesh = read_in_material_order(Disk(root), file_name, reading)
    if not row:
        cause = "the category file doesn't list it, so it is clutter"
        reading.problems.append(Problem(kind="label", subject=model_id(name), cause=cause, failed=False))
    category = row.get("nyuv2_40class", "").lower() or "other"
    description = f"{row.get('fine_grained_class', '')} / {row.get('coarse_grained_class', '')}".strip(" /")
    x, _, z = map(float, front.split(",")) if front.count(",") == 2 else (0, 0, 1)
    R_file_object = np.array([[z, 0, x], [0, 1, 0], [-x, 0, z]]) if abs(x) + abs(z) == 1 and not x * z else None
    return [imported_model(model_id(name, state), mesh, category, description, state > 0, R_file_object)]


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


def _read_table(path: Path, key: str, needed: str) -> dict[str, Row]:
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
    table = [dict(zip(headings, map(str.strip, row), strict=True)) for row in rows]
    return {row[key]: row for row in table if row.get(key)}
