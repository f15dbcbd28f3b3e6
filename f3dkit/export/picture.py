"""A scene as a picture: its shapes over the photo, with its floor plan."""

import io
import textwrap
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw, PngImagePlugin

from f3dkit.export.drawing import draw_labels, font, sheet
from f3dkit.export.overlays import MAX_NAMED, captions, numbers, over_photo, over_views
from f3dkit.export.plan_image import plan_image
from f3dkit.export.summary import printable
from f3dkit.plan.drawing.cameras import named_views, view_letter
from f3dkit.scene import Scene

_SIDE = 720  # pixels along the photo's longer side
_MIN_PLAN_HEIGHT = 540
_PANORAMA_WIDTH, _PANORAMA_PLAN_HEIGHT = 1152, 720
_SCAN_PLAN_SIZE = (1000, 900)
_VIEW_SIZE, _VIEW_ROWS = (296, 222), 4  # of a scan's photos: the pixels of each, and the most rows
_LEGEND_ROW_PX = 22


def picture_bytes(scene: Scene, pixels: np.ndarray, note: str = "", units: str = "metric") -> bytes:
    if scene.views:
        picture = _beside([plan_image(scene, _SCAN_PLAN_SIZE, units), _views(scene, pixels)])
    elif scene.projection == "equirectangular":
        plan = plan_image(scene, (_PANORAMA_WIDTH, _PANORAMA_PLAN_HEIGHT), units)
        picture = sheet([[over_photo(scene, pixels, _PANORAMA_WIDTH)], [_centred(plan, _PANORAMA_WIDTH, plan.height)]])
    else:
        left = over_photo(scene, pixels, _SIDE)
        picture = _beside([left, plan_image(scene, (_SIDE, max(left.height, _MIN_PLAN_HEIGHT)), units)])
    if len(scene.objects) > (0 if scene.views else MAX_NAMED):
        picture = sheet([[picture], [_legend(scene, picture.width)]])
    notes = [note, *(warning.message for warning in scene.warnings)]
    if lines := [line for text in notes for line in textwrap.wrap(printable(text), picture.width // 8)]:
        banner = Image.new("RGB", (picture.width, 19 * len(lines) + 4), "white")
        ImageDraw.Draw(banner).text((4, 3), "\n".join(lines), "firebrick", font(14))
        picture = sheet([[banner], [picture]])
    signature = PngImagePlugin.PngInfo()
    signature.add_text("Software", "f3dkit")
    picture.save(file := io.BytesIO(), "PNG", pnginfo=signature, compress_level=2)
    return file.getvalue()


def _centred(image: Image.Image, width: int, height: int) -> Image.Image:
    page = Image.new("RGB", (width, height), "white")
    page.paste(image, ((width - image.width) // 2, (height - image.height) // 2))
    return page


def _beside(images: Sequence[Image.Image]) -> Image.Image:
    height = max(image.height for image in images)
    return sheet([[_centred(image, image.width, height) for image in images]])


def _views(scene: Scene, first_pixels: np.ndarray) -> Image.Image:
    """Those that the plan names, each with the letter that its camera has there."""
    views, chosen = [replace(scene.views[0], pixels=first_pixels), *scene.views[1:]], named_views(len(scene.views))
    tiles = over_views(scene, [views[index] for index in chosen], _VIEW_SIZE)
    for index, tile in zip(chosen, tiles, strict=True):
        name = printable(f"{view_letter(index)}  {views[index].file}")
        ImageDraw.Draw(tile).text((4, 2), name, "white", font(13), stroke_width=2, stroke_fill="black")
    columns = -(-len(tiles) // _VIEW_ROWS)
    tiles += [Image.new("RGB", (1, 1), "white")] * (-len(tiles) % columns)
    return sheet([tiles[start : start + columns] for start in range(0, len(tiles), columns)])


def _legend(scene: Scene, width: int) -> Image.Image:
    """Each object's number and caption, down as many columns as fit."""
    words, face, indent = captions(scene), font(14), 32
    column_width = indent + max(map(face.getlength, words)) + 16
    rows = int(np.ceil(len(words) / max(1, width // column_width)))
    places = np.transpose(np.divmod(np.arange(len(words)), rows)) * (column_width, _LEGEND_ROW_PX)
    places += (indent / 2, _LEGEND_ROW_PX / 2)
    image = Image.new("RGB", (width, rows * _LEGEND_ROW_PX), "white")
    draw_labels(image, numbers(scene), places, face)
    for (x, y), caption in zip(places, words, strict=True):
        ImageDraw.Draw(image).text((x + indent / 2, y), caption, "black", face, "lm")
    return image
