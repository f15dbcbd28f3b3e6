"""Reading one view's part of a shard.

Training does that across thousands of shards, and finding an array through HDF5 takes longer than decoding a JPEG. So
HDF5 is asked once where each array lies, and the bytes are read from there.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from io import FileIO
from pathlib import Path

import h5py
import numpy as np

from data_tools.store.files import damaged_shard, open_shard

_Place = tuple[int, np.dtype, tuple[int, ...]]  # an array's first byte, type and shape


def write_ragged(file: h5py.File, name: str, rows: Sequence[np.ndarray], dtype: type[np.generic]) -> None:
    """NAME/values holds the rows flattened and end to end, and NAME/starts says where each begins."""
    file[f"{name}/starts"] = np.cumsum([0] + [row.size for row in rows])
    file[f"{name}/values"] = np.concatenate([np.zeros(0, dtype), *(row.astype(dtype).ravel() for row in rows)])


def read_ragged(path: Path, name: str, row: int) -> np.ndarray:
    with _located(path, name) as (file, places):
        starts, (first_byte, dtype, _) = _read(file, *places["starts"]), places["values"]
        return _read(file, first_byte + starts[row] * dtype.itemsize, dtype, (starts[row + 1] - starts[row],))


def read_group(path: Path, name: str) -> dict[str, np.ndarray]:
    """Of numeric arrays that are neither chunked nor compressed."""
    with _located(path, name) as (file, places):
        return {key: _read(file, *place) for key, place in places.items()}


@contextmanager
def _located(path: Path, group: str) -> Iterator[tuple[FileIO, dict[str, _Place]]]:
    try:
        with FileIO(path) as file:
            yield file, _places(path, group, path.stat().st_mtime_ns)
    except (FileNotFoundError, KeyError, ValueError, AttributeError) as error:
        raise damaged_shard(path) from error


@cache
def _places(path: Path, group: str, _modified_ns: int) -> dict[str, _Place]:
    folder = h5py.h5g.open(open_shard(path).id, group.encode())  # h5py's own objects take far longer to make
    arrays = {key.decode(): h5py.h5d.open(folder, key) for key in folder}
    return {key: (array.get_offset() or 0, array.dtype, array.shape) for key, array in arrays.items()}


def _read(file: FileIO, first_byte: int, dtype: np.dtype, shape: tuple[int, ...]) -> np.ndarray:
    array = np.empty(shape, dtype)
    file.seek(first_byte)
    if file.readinto(array.data) != array.nbytes:
        raise ValueError("the file ends early")
    return array
