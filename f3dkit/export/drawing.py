"""What the pictures are made of: shaded meshes, labels, and sheets of tiles."""

from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from data_tools.meshes import Mesh, join
from data_tools.raycast import RayCaster
from f3dkit.export.visibility import area_normals, unit

# Dark enough for white text, in an order that keeps neighbours apart.
_PALETTE = (
    "2b7bba c85a00 23863a d1342f 8c5fc4 0b8494 c2408c 7c7a1e 8c5a46 5f6b7a "
    "1f3a93 9a6b00 0d5c46 8b1a3a 55258c 4f7f00 a020b0 17556e 5c3d10 5555e0"
)
_COLOURS = np.frombuffer(bytes.fromhex(_PALETTE), np.uint8).reshape(-1, 3)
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


def draw_labels(image: Image.Image, labels: Sequence[str], centres: np.ndarray, face: ImageFont.FreeTypeFont) -> None:
    """Each in its own colour, at the free place nearest to its centre. Empty ones are skipped."""
    draw, taken = ImageDraw.Draw(image), np.zeros((0, 2, 2))
    steps = np.mgrid[-8:9, -8:9].reshape(2, -1).T * (face.size + 6) / 2
    for index, (label, centre) in enumerate(zip(labels, centres, strict=True)):
        if not label:
            continue
        size = np.array([face.getlength(label) + 6, face.size + 4])
        corners = (centre - size / 2 + steps).clip(0, np.maximum(image.size - size, 0))
        overlaps = ((corners[:, None] <= taken[:, 1]) & (taken[:, 0] <= corners[:, None] + size)).all(-1).sum(1)
        corner = corners[np.lexsort([np.linalg.norm(corners + size / 2 - centre, axis=1), overlaps])[0]]
        taken = np.r_[taken, [[corner, corner + size]]]
        draw.rectangle(taken[-1].ravel().tolist(), colour_of(index), "white")
        draw.text((corner + size / 2).tolist(), label, "white", face, "mm")


class Shader:
    """Draws each mesh in its own colour. Light comes from −y. `screens` hide what is behind them, and don't show."""

    def __init__(self, meshes: Sequence[Mesh], screens: Sequence[Mesh] = ()) -> None:
        # A ray that hits nothing has face −1, and so takes the last row of each table.
        self._caster, self._owners, self._palette = None, np.array([-1]), np.zeros((1, 4), np.uint8)
        if meshes:
            whole = join(meshes)
            owners = np.repeat(np.arange(len(meshes)), [len(mesh.faces) for mesh in meshes])
            light = 0.72 + 0.38 * unit(area_normals(whole.vertices, whole.faces)) @ _LIGHT
            colours = (_COLOURS[owners % len(_COLOURS)] * 0.75 + 64) * light[:, None]
            rgba = np.c_[colours.clip(0, 255), np.full(len(light), 255)].astype(np.uint8)
            unshown = (0, 1 + sum(len(screen.faces) for screen in screens))
            self._caster = RayCaster(join([whole, *screens]))
            self._owners, self._palette = np.pad(owners, unshown, constant_values=-1), np.pad(rgba, (unshown, (0, 0)))

    def render(self, origins: np.ndarray, directions: np.ndarray) -> tuple[Image.Image, np.ndarray]:
        """For (H, W, 3) rays: RGBA, and which mesh each pixel shows, or −1."""
        origins, directions = np.broadcast_arrays(origins, directions)
        faces = np.full(origins.shape[:2], -1)
        if self._caster:
            faces = self._caster.first_hits(origins.reshape(-1, 3), directions.reshape(-1, 3)).face.reshape(faces.shape)
        return Image.fromarray(self._palette[faces]), self._owners[faces]


def shaded(meshes: Sequence[Mesh], origins: np.ndarray, directions: np.ndarray) -> Image.Image:
    return Shader(meshes).render(origins, directions)[0]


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
