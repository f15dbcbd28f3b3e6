"""A glTF 2.0 file's JSON, and the arrays that it points to."""

import json
import struct
from functools import cache
from typing import Any

import DracoPy
import numpy as np

from data_tools.errors import explain
from data_tools.sources.mesh_files.contents import MAX_TRIANGLES
from data_tools.sources.mesh_files.neighbours import Neighbours

type Json = dict[str, Any]

DRACO = "KHR_draco_mesh_compression"
# Those that are read, and the families that change only how a model looks or moves.
_ACCEPTED_EXTENSIONS = (
    *(DRACO, "KHR_mesh_quantization", "EXT_mesh_gpu_instancing", "KHR_node_visibility", "KHR_animation_pointer"),
    *("KHR_materials_", "KHR_texture_", "EXT_texture_", "MSFT_texture_", "KHR_lights_", "EXT_lights_", "KHR_xmp"),
)
_DTYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_GLB_HEADER_BYTES, _CHUNK_HEADER_BYTES = 12, 8


def extension(holder: Json, name: str) -> Json:
    return holder.get("extensions", {}).get(name, {})


class Document:
    def __init__(self, data: bytes, neighbours: Neighbours) -> None:
        self.neighbours, self._buffer = neighbours, cache(self._read_buffer)
        self._chunks = _glb_chunks(data) if data.startswith(b"glTF") else {b"JSON": data}
        try:
            self.root: Json = json.loads(self._chunks[b"JSON"].rstrip(b"\0"))
            version = str(self.root["asset"].get("version", "2.0"))
        except (ValueError, KeyError, TypeError) as error:
            raise ValueError(f"it is not glTF: {explain(error)}") from error
        if not version.startswith("2"):
            raise ValueError(f"it is glTF {version}, and only 2.0 is read")
        for name in self.root.get("extensionsRequired", ()):
            if not name.startswith(_ACCEPTED_EXTENSIONS):
                raise ValueError(f"it needs the extension {name}, which is not read. Export it without that")

    def item(self, kind: str, index: int) -> Json:
        if not 0 <= index < len(self.root.get(kind, ())):
            raise ValueError(f"it refers to {kind}[{index}], which it lacks")
        return self.root[kind][index]

    def view(self, index: int) -> memoryview:
        view = self.item("bufferViews", index)
        data = memoryview(self._buffer(view["buffer"]))[view.get("byteOffset", 0) :][: view["byteLength"]]
        if len(data) < view["byteLength"]:
            raise ValueError(f"its buffer {view['buffer']} is cut short")
        return data

    def accessor(self, index: int, decoded: np.ndarray | None = None) -> np.ndarray:
        """(count, width) floats. `decoded` are its raw values, if they were compressed."""
        accessor = self.item("accessors", index)
        dtype, shape = np.dtype(_DTYPES[accessor["componentType"]]), (accessor["count"], _WIDTHS[accessor["type"]])
        if shape[0] > 3 * MAX_TRIANGLES:
            raise ValueError(f"it has more than the limit of {MAX_TRIANGLES:,} triangles")
        if decoded is not None:
            values, dtype = decoded.astype(float), decoded.dtype
        else:
            values = self._array(accessor, dtype, shape).astype(float) if "bufferView" in accessor else np.zeros(shape)
        if sparse := accessor.get("sparse"):
            rows = self._array(sparse["indices"], _DTYPES[sparse["indices"]["componentType"]], (sparse["count"], 1))
            values[rows[:, 0]] = self._array(sparse["values"], dtype, (sparse["count"], shape[1]))
        is_normalised = accessor.get("normalized") and dtype.kind in "iu"
        return np.maximum(values / np.iinfo(dtype).max, -1) if is_normalised else values

    def arrays(self, primitive: Json) -> tuple[dict[str, np.ndarray], np.ndarray | None]:
        """A primitive's attributes by name, and its indices. Draco's indices are always a list of triangles."""
        decoded, indices = dict[str, np.ndarray](), None
        if draco := extension(primitive, DRACO):
            decoded, indices = _decompress(bytes(self.view(draco["bufferView"])), draco["attributes"])
        elif "indices" in primitive:
            indices = self.accessor(primitive["indices"]).ravel().astype(int)
        wanted = ("POSITION", "TEXCOORD_", "COLOR_0", "JOINTS_", "WEIGHTS_")
        listed = {name: index for name, index in primitive["attributes"].items() if name.startswith(wanted)}
        return {name: self.accessor(index, decoded.get(name)) for name, index in listed.items()}, indices

    def _array(self, source: Json, dtype: Any, shape: tuple[int, int]) -> np.ndarray:
        data, item_bytes = self.view(source["bufferView"]), np.dtype(dtype).itemsize
        stride = self.item("bufferViews", source["bufferView"]).get("byteStride") or item_bytes * shape[1]
        start = source.get("byteOffset", 0)
        if min(start, stride) < 0 or start + stride * (shape[0] - 1) + item_bytes * shape[1] > len(data):
            raise ValueError(f"an accessor runs past the end of buffer view {source['bufferView']}")
        return np.ndarray(shape, dtype, data, start, (stride, item_bytes))

    def _read_buffer(self, index: int) -> bytes:
        uri = self.item("buffers", index).get("uri")
        try:
            return self._chunks.get(b"BIN\0", b"") if uri is None else self.neighbours.read_uri(uri)
        except (OSError, ValueError) as error:
            raise ValueError(f"its buffer {str(uri)[:80]} can't be read: {explain(error)}") from error


def _glb_chunks(data: bytes) -> dict[bytes, bytes]:
    """By type."""
    if len(data) < _GLB_HEADER_BYTES or len(data) < struct.unpack_from("<I", data, 8)[0]:
        raise ValueError("it is cut short")
    version, length = struct.unpack_from("<II", data, 4)
    if version != 2:
        raise ValueError(f"it is glTF {version}, and only 2.0 is read")
    chunks, at = dict[bytes, bytes](), _GLB_HEADER_BYTES
    while at + _CHUNK_HEADER_BYTES <= length:
        size, kind = struct.unpack_from("<I4s", data, at)
        chunks.setdefault(kind, data[at + _CHUNK_HEADER_BYTES : at + _CHUNK_HEADER_BYTES + size])
        at += _CHUNK_HEADER_BYTES + size
    return chunks


def _decompress(data: bytes, ids: dict[str, int]) -> tuple[dict[str, np.ndarray], np.ndarray]:
    try:
        mesh = DracoPy.decode(data)
        by_id = {attribute["unique_id"]: np.asarray(attribute["data"]) for attribute in mesh.attributes}
        return {name: by_id[number] for name, number in ids.items()}, np.ravel(mesh.faces).astype(int)
    except Exception as error:  # DracoPy has errors of its own
        raise ValueError(f"its Draco data can't be decoded: {explain(error)}") from error
