"""Each model of a library, read and described once and then recalled from the cache."""

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
from tqdm import tqdm

from data_tools.errors import InputError
from data_tools.houses import Model
from data_tools.meshes import Mesh
from data_tools.seeding import digest
from data_tools.sources.items import Problems
from data_tools.sources.notes import Note, unnoted
from data_tools.sources.trees import stamp
from f3dkit.library.cache import Arrays, IndexCache
from f3dkit.library.descriptors import ModelDescriptors, describe_model
from f3dkit.library.encoder import RELEASE, Encoder
from f3dkit.library.listing import Listed
from f3dkit.scene.mesh_arrays import mesh_arrays, read_unit_mesh

MAX_TRIANGLES = 500_000  # a scene holds its models whole, and voxelizes each
_MESH = "mesh_"  # starts the names of its arrays
_VERSION = 2  # raise it with any change to how models are read or described


@dataclass(frozen=True, eq=False)
class Record:
    """Either a model's descriptors and credit, or why it can't be used."""

    descriptors: ModelDescriptors | None = None
    credit: str = ""
    problem: str = ""
    warnings: tuple[str, ...] = ()  # what a model that can be used lacks


class Index:
    def __init__(self, library: Path, encoder: Encoder) -> None:
        self._cache, self._encoder = IndexCache(library), encoder

    def records(self, models: list[Listed]) -> list[Record]:
        """Makes those that the cache lacks, and drops from it those of any other models."""
        records = {listed: self._cache.read(_key(listed), _current_record) for listed in models}
        if missing := [listed for listed, record in records.items() if record is None]:
            for listed in tqdm(missing, "Indexing the library", unit=" models", smoothing=0.05, mininterval=1):
                records[listed] = self._new_record(listed)
        self._cache.keep_only(set(map(_key, models)))
        return list(filter(None, records.values()))

    def mesh(self, listed: Listed) -> Mesh:
        if mesh := self._cache.read(_key(listed), lambda file: read_unit_mesh(file, _MESH)):
            return mesh
        self._cache.discard(_key(listed))  # its mesh may be all that is damaged
        return _read_model(listed).mesh

    def _new_record(self, listed: Listed) -> Record:
        problems = Problems()
        try:
            model = _read_model(listed, problems.note)
        except InputError as error:
            if not isinstance(error.__cause__, OSError | MemoryError):  # those may pass with no change to the file
                self._store(listed, {"problem": np.array(str(error))})
            return Record(problem=str(error))
        descriptors, credit = describe_model(model, self._encoder), model.info.credit.strip()
        warnings = tuple(map(str, dict.fromkeys(problems)))
        texts = {"credit": np.array(credit), "warnings": np.array(warnings, str)}
        self._store(listed, {**texts, **vars(descriptors), **mesh_arrays(model.mesh, _MESH)})
        return Record(descriptors, credit, warnings=warnings)

    def _store(self, listed: Listed, arrays: Arrays) -> None:
        file_stamps = np.array(list(listed.file_stamps.items()), str)
        self._cache.write(_key(listed), {"file_stamps": file_stamps, **arrays})


def _key(listed: Listed) -> str:
    return digest(_VERSION, RELEASE.checksum, listed.name, listed.entry.checksum)


def _current_record(file: Arrays) -> Record | None:
    """None if a file beside the model, such as a texture, has changed."""
    if any(stamp(Path(name)) != known for name, known in file["file_stamps"].tolist()):
        return None
    if "problem" in file:
        return Record(problem=file["problem"].item())
    descriptors = ModelDescriptors(**{column.name: file[column.name] for column in fields(ModelDescriptors)})
    return Record(descriptors, file["credit"].item(), warnings=tuple(file["warnings"].tolist()))


def _read_model(listed: Listed, note: Note = unnoted) -> Model:
    model = listed.entry.load(note)
    if (count := len(model.mesh.faces)) > MAX_TRIANGLES:
        raise InputError(f"{listed.entry.label} has {count:,} triangles, and the limit is {MAX_TRIANGLES:,}")
    return model
