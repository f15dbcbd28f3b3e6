"""Reading one view's part of a shard.

Training does that across thousands of shards, and finding an array through HDF5 takes longer than decoding a JPEG. So
HDF5 is asked once where each array lies, and the bytes are read from there.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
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
    with _located(path, name) as places:
        starts, (first_byte, dtype, _) = _read(path, *places["starts"]), places["values"]
        return _read(path, first_byte + starts[row] * dtype.itemsize, dtype, (starts[row + 1] - starts[row],))


def read_group(path: Path, name: str) -> dict[str, np.ndarray]:
    """Of numeric arrays that are neither chunked nor compressed."""
    with _located(path, name) as places:
        return {key: _read(path, *place) for key, place in places.items()}


@contextmanager
def _located(path: Path, group: str) -> Iterator[dict[str, _Place]]:
    try:
        yield _places(path, group, path.stat().st_mtime_ns)
    except (FileNotFoundError, KeyError, ValueError, AttributeError) as error:
        raise damaged_shard(path) from error


@cache
def _places(path: Path, group: str, _modified_ns: int) -> dict[str, _Place]:
    return {key: (data.id.get_offset() or 0, data.dtype, data.shape) for key, data in open_shard(path)[group].items()}


def _read(path: Path, first_byte: int, dtype: np.dtype, shape: tuple[int, ...]) -> np.ndarray:
    return np.fromfile(path, dtype, math.prod(shape), offset=first_byte).reshape(shape)  # which a short read fails
