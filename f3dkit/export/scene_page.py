"""A scene's page. Its scripts are in viewer/, and docs/page.md says how they fit together."""

import base64
import math
from typing import Any

import numpy as np
from PIL import Image

from data_tools.photos import shrunk
from f3dkit.export.page_data import page_data
from f3dkit.export.pages import data_url, html_bytes, thumbnail_url
from f3dkit.export.summary import as_text
from f3dkit.export.svg import inline_svg
from f3dkit.export.viewer_modules import import_map
from f3dkit.scene import Scene
from f3dkit.scene.views import View

_PHOTO_SIDE = 1280
_WHOLE_PHOTOS = 8  # more than this many share the pixels that these would have
_PANORAMA_VIEWS = ("Ahead", "Right", "Behind", "Left", "Down", "Up")


def scene_page_bytes(
    scene: Scene, pixels: np.ndarray, glb: bytes, title: str, note: str, units: str = "metric"
) -> bytes:
    viewpoints, drawing = scene.viewpoints(pixels), inline_svg(scene, units)
    data: dict[str, Any] = page_data(scene, viewpoints) | {
        "units": units,
        "drawing": {"view_box": list(drawing.view_box), "T_svg_world": np.asarray(drawing.T_svg_world).tolist()},
        "glb": base64.b64encode(glb).decode(),
    }
    return html_bytes(
        "scene.html",
        title=title,
        note=note,
        warnings=scene.warnings,
        has_intervals=scene.intervals is not None,
        objects=data["objects"],
        walls=data["plan"]["walls"],
        photos=_photos(scene, viewpoints),
        drawing=drawing.markup,
        thumbnail=thumbnail_url(pixels),
        summary=as_text(scene),
        data=data,
        import_map=import_map(),
    )


def _photos(scene: Scene, viewpoints: tuple[View, ...]) -> list[dict[str, str]]:
    is_panorama = scene.projection == "equirectangular"
    names = _PANORAMA_VIEWS if is_panorama else [view.file or "The photo" for view in viewpoints]
    side = round(_PHOTO_SIDE * min(1, math.sqrt(_WHOLE_PHOTOS / len(viewpoints))))
    blank = np.full((1, 1, 3), 200, np.uint8)  # for a scan whose NPZ is lost
    return [
        {"name": name, "url": data_url(Image.fromarray(blank if view.pixels is None else shrunk(view.pixels, side)))}
        for name, view in zip(
            _PANORAMA_VIEWS if scene.projection == "equirectangular" else names, viewpoints, strict=True
        )
    ]
