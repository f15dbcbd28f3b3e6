"""Rows of unequal length in a shard: NAME/values holds them end to end, and NAME/starts says where each begins.

Training reads single rows from thousands of shards. Opening one through HDF5 takes longer than decoding its JPEG, so
each is opened once, to learn where its rows lie in the file.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import h5py
import numpy as np

from data_tools.store.files import damaged_shard, open_shard


def write_ragged(file: h5py.File, name: str, rows: Sequence[np.ndarray], dtype: type[np.generic]) -> None:
    """Rows are flattened."""
    file[f"{name}/starts"] = np.cumsum([0] + [row.size for row in rows])
    file[f"{name}/values"] = np.concatenate([np.zeros(0, dtype), *(row.astype(dtype).ravel() for row in rows)])


def read_ragged(path: Path, name: str, row: int) -> np.ndarray:
    try:
        first_byte, dtype, starts = _locate(path, name, path.stat().st_mtime_ns)
        count, offset = starts[row + 1] - starts[row], first_byte + starts[row] * dtype.itemsize
        return np.fromfile(path, dtype, count, offset=offset).reshape(count)  # which a short read fails
    except (FileNotFoundError, KeyError, ValueError) as error:
        raise damaged_shard(path) from error


@cache
def _locate(path: Path, name: str, _modified_ns: int) -> tuple[int, np.dtype, np.ndarray]:
    group = open_shard(path)[name]
    return group["values"].id.get_offset() or 0, group["values"].dtype, group["starts"][()]
