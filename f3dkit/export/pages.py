"""HTML pages that need no network and no other file. Every value is escaped as it is filled in."""

import base64
import io
from dataclasses import asdict
from functools import cache
from importlib.resources import files
from urllib.parse import quote

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from PIL import Image

from data_tools.photos import shrunk
from f3dkit.export.drawing import colour_of
from f3dkit.export.summary import class_counts, object_rows
from f3dkit.export.world import T_world_camera
from f3dkit.scene import Scene


def data_url(image: Image.Image, kind: str = "jpeg") -> str:
    image.convert("RGB").save(file := io.BytesIO(), kind, quality=85)
    return f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"


def html_bytes(template: str, **values: object) -> bytes:
    return _templates().get_template(template).render(values).encode(errors="replace")  # file names may not be text


def scene_page_bytes(
    scene: Scene, pixels: np.ndarray, glb: bytes, title: str, note: str, units: str = "metric"
) -> bytes:
    colours = ["#{:02x}{:02x}{:02x}".format(*colour_of(index)) for index in range(len(scene.objects))]
    data = {"camera": asdict(scene.camera), "T_world_camera": T_world_camera(scene).tolist(), "colours": colours}
    data["units"] = units
    return html_bytes(
        "scene.html",
        title=title,
        note=note,
        scene=scene,
        rows=list(zip(colours, object_rows(scene), strict=True)),
        photo=data_url(Image.fromarray(shrunk(pixels, 1280))),
        data=data | {"glb": base64.b64encode(glb).decode()},
        scripts=[
            (files("f3dkit.export") / "viewer" / name).read_text("utf-8") for name in ("three.min.js", "viewer.js")
        ],
    )


def index_card(title: str, page_name: str, scene: Scene, pixels: np.ndarray) -> dict[str, str]:
    return {
        "title": title,
        "link": "./" + quote(page_name, errors="surrogateescape"),
        "photo": data_url(Image.fromarray(shrunk(pixels, 240))),
        "objects": class_counts(scene),
        "warnings": " ".join(warning.message for warning in scene.warnings),
    }


@cache
def _templates() -> Environment:
    return Environment(
        loader=PackageLoader("f3dkit.export"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
