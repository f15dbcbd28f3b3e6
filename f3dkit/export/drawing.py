"""What the pictures are made of: shaded meshes, labels, and sheets of tiles."""

from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from data_tools.meshes import Mesh, join
from data_tools.raycast import RayCaster

_COLOURS = np.frombuffer(
    bytes.fromhex("2b7bba e8710a 2e9e44 d1342f 8c5fc4 0f9fb0 d4569f 94913a 8c5a46 5f6b7a"), np.uint8
).reshape(-1, 3)
_GAP, _LABEL_HEIGHT = 6, 24
_LIGHT = np.array([-0.35, -0.8, -0.48])


def colour_of(index: int) -> tuple[int, ...]:
    return tuple(_COLOURS[index % len(_COLOURS)].tolist())


@cache
def font(size: int) -> ImageFont.FreeTypeFont:
    """The DejaVu Sans that comes with matplotlib, which is slow to import."""
    package = find_spec("matplotlib")
    assert package and package.origin
    return ImageFont.truetype(Path(package.origin).parent / "mpl-data/fonts/ttf/DejaVuSans.ttf", size)


def shaded(meshes: Sequence[Mesh], origins: np.ndarray, directions: np.ndarray) -> Image.Image:
    """RGBA for (H, W, 3) rays, with each mesh in its own colour. Light comes from −y."""
    origins, directions = np.broadcast_arrays(origins, directions)
    rgba = np.zeros((*origins.shape[:2], 4), np.uint8)
    if meshes:
        whole = join(meshes)
        a, b, c = whole.vertices[whole.faces].transpose(1, 0, 2)
        normal = np.cross(b - a, c - a)
        light = 0.72 + 0.38 * normal @ _LIGHT / np.linalg.norm(normal, axis=1).clip(min=1e-12)
        colours = (_COLOURS[whole.face_material % len(_COLOURS)] * 0.75 + 64) * light[:, None]
        # A ray that hits nothing has face −1, and so takes the last row.
        palette = np.r_[np.c_[colours.clip(0, 255), np.full(len(light), 255)], np.zeros((1, 4))].astype(np.uint8)
        hits = RayCaster(whole).first_hits(origins.reshape(-1, 3), directions.reshape(-1, 3))
        rgba = palette[hits.face].reshape(rgba.shape)
    return Image.fromarray(rgba)


def sheet(
    rows: Sequence[Sequence[Image.Image]], labels: Sequence[str] = (), row_labels: Sequence[str] = ()
) -> Image.Image:
    """Tiles in a grid, with `labels` over its columns."""
    left = max((round(font(14).getlength(label)) + 2 * _GAP for label in row_labels), default=0)
    xs = np.cumsum([left, *(max(tile.width for tile in column) + _GAP for column in zip(*rows, strict=True))]).tolist()
    ys = np.cumsum([_LABEL_HEIGHT * bool(labels), *(max(tile.height for tile in row) + _GAP for row in rows)]).tolist()
    page = Image.new("RGB", (xs[-1] - _GAP, ys[-1] - _GAP), "white")
    for y, row in zip(ys, rows, strict=False):
        for x, tile in zip(xs, row, strict=False):
            page.paste(tile, (x, y), tile if tile.mode == "RGBA" else None)
    places = [*((x + 2, 3) for x in xs[: len(labels)]), *((_GAP, y + _GAP) for y in ys)]
    for place, label in zip(places, [*labels, *row_labels], strict=False):
        ImageDraw.Draw(page).text(place, label, "black", font(14))
    return page
