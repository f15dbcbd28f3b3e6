"""Shards of models and of houses. Both hold one JSON description and one mesh per item."""

import json
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import cv2
import h5py
from pydantic import BaseModel

from data_tools.houses import House, HouseInfo, Model, ModelInfo
from data_tools.meshes import Material, Mesh
from data_tools.store.files import new_shard, open_shard

_ARRAYS = ("vertices", "faces", "uv", "face_material")


def write_models(path: Path, models: Sequence[Model], notes: object = ()) -> None:
    with new_shard(path, notes) as file:
        _write_items(file, [(model.info, model.mesh) for model in models], compress_textures=False)


def write_houses(path: Path, houses: Sequence[House], notes: object = ()) -> None:
    with new_shard(path, notes) as file:  # every house repeats the textures that it uses, so they must be small
        _write_items(file, [(house.info, house.shell) for house in houses], compress_textures=True)


def item_count(path: Path) -> int:
    return len(open_shard(path)["info"])


def read_model_infos(path: Path) -> list[ModelInfo]:
    return [ModelInfo.model_validate_json(text) for text in open_shard(path)["info"][()]]


def read_house_infos(path: Path) -> list[HouseInfo]:
    return [HouseInfo.model_validate_json(text) for text in open_shard(path)["info"][()]]


def read_models(path: Path) -> Iterator[Model]:
    return (Model(info, _read_mesh(path, row)) for row, info in enumerate(read_model_infos(path)))


def read_houses(path: Path) -> Iterator[House]:
    return (House(info, _read_mesh(path, row)) for row, info in enumerate(read_house_infos(path)))


class ModelLibrary:
    """Every model of a workspace by id, with meshes read on demand."""

    def __init__(self, shards: Sequence[Path]) -> None:
        rows = [(info, path, row) for path in shards for row, info in enumerate(read_model_infos(path))]
        self.infos = {info.id: info for info, _, _ in rows}
        self._places = {info.id: (path, row) for info, path, row in rows}

    def mesh(self, model_id: str) -> Mesh:
        return _cached_mesh(*self._places[model_id])


@lru_cache(maxsize=2)
def open_library(shards: tuple[Path, ...]) -> ModelLibrary:
    return ModelLibrary(shards)


def _write_items(file: h5py.File, items: Sequence[tuple[BaseModel, Mesh]], compress_textures: bool) -> None:
    descriptions = [info.model_dump_json(exclude_defaults=True) for info, _ in items]
    file.create_dataset("info", data=descriptions, dtype=h5py.string_dtype())
    for row, (_, mesh) in enumerate(items):
        group = file.create_group(f"meshes/{row}")
        for name in _ARRAYS:
            group[name] = getattr(mesh, name)
        group["materials"] = json.dumps([(m.finish, m.colour, m.name) for m in mesh.materials])
        for index, material in enumerate(mesh.materials):
            if (texture := material.texture) is not None:
                group[f"texture-{index}"] = cv2.imencode(".jpg", texture)[1].ravel() if compress_textures else texture


def _read_mesh(path: Path, row: int) -> Mesh:
    data = {name: dataset[()] for name, dataset in open_shard(path)[f"meshes/{row}"].items()}
    materials = []
    for index, (finish, colour, name) in enumerate(json.loads(data["materials"])):
        texture = data.get(f"texture-{index}")
        if texture is not None and texture.ndim == 1:
            texture = cv2.imdecode(texture, cv2.IMREAD_COLOR)
        materials.append(Material(finish, tuple(colour), texture, name))
    return Mesh(**{name: data[name] for name in _ARRAYS}, materials=tuple(materials))


_cached_mesh = lru_cache(maxsize=1024)(_read_mesh)
