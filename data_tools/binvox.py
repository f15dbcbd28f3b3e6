"""The binvox voxel format."""

from dataclasses import dataclass

import numpy as np

from data_tools.meshes import Material, Mesh

MAX_SIDE = 512
_MAX_RUN = 255


@dataclass(frozen=True, eq=False)
class Binvox:
    """The centre of cell (i, j, k) is at corner + scale * ((i, j, k) + 0.5) / side."""

    grid: np.ndarray  # (side, side, side) bool, indexed [x, y, z]
    corner: tuple[float, ...] = (0.0, 0.0, 0.0)
    scale: float = 1.0

    @classmethod
    def from_bytes(cls, data: bytes) -> Binvox:
        """Raises ValueError for anything but a whole binvox file."""
        header, found, body = data.partition(b"\ndata\n")
        if not data.startswith(b"#binvox") or not found:
            raise ValueError("it is not a binvox file")
        fields = {name: values for name, *values in map(str.split, filter(None, header.decode().splitlines()))}
        sides = [int(side) for side in fields.get("dim", ())]
        if len(sides) != 3 or len(set(sides)) != 1 or not 0 < sides[0] <= MAX_SIDE:
            raise ValueError(f"its dim must be three equal numbers up to {MAX_SIDE}")
        pairs = np.frombuffer(body, np.uint8, len(body) // 2 * 2).reshape(-1, 2)
        if pairs[:, 1].sum() != sides[0] ** 3:
            raise ValueError(f"it holds {pairs[:, 1].sum()} cells, not {sides[0]}³")
        grid = np.repeat(pairs[:, 0] > 0, pairs[:, 1]).reshape(sides).swapaxes(1, 2)  # y varies fastest, then z
        x, y, z = map(float, fields.get("translate", (0, 0, 0)))
        (scale,) = map(float, fields.get("scale", (1,)))
        return cls(grid, (x, y, z), scale)

    def to_bytes(self) -> bytes:
        cells, side = self.grid.astype(bool).swapaxes(1, 2).ravel(), len(self.grid)
        changes = np.flatnonzero(cells[1:] != cells[:-1]) + 1
        starts = np.union1d(changes, np.arange(0, cells.size, _MAX_RUN))
        pairs = np.stack([cells[starts], np.diff(starts, append=cells.size)], axis=1).astype(np.uint8)
        corner = " ".join(str(float(value)) for value in self.corner)
        header = f"#binvox 1\ndim {side} {side} {side}\ntranslate {corner}\nscale {float(self.scale)}\ndata\n"
        return header.encode() + pairs.tobytes()

    def surface(self) -> Mesh:
        """The exposed faces of the filled cells."""
        quads = []
        for axis in range(3):
            u, v = np.eye(3)[(axis + 1) % 3], np.eye(3)[(axis + 2) % 3]
            steps = np.diff(self.grid.astype(np.int8), axis=axis, prepend=np.int8(0), append=np.int8(0))
            for step, ring in ((-1, [0 * u, u, u + v, v]), (1, [0 * u, v, u + v, u])):
                quads.append(np.argwhere(steps == step)[:, None] + ring)
        vertices = np.concatenate(quads).reshape(-1, 3) * self.scale / len(self.grid) + self.corner
        faces = np.arange(0, len(vertices), 4)[:, None, None] + [(0, 1, 2), (0, 2, 3)]
        return Mesh.of(vertices, faces.reshape(-1, 3), Material("hard"))
