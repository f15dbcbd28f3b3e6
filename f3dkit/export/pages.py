"""HTML pages that need no network and no other file. Every value is escaped as it is filled in."""

import base64
import io
from functools import cache
from urllib.parse import quote

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from PIL import Image

from data_tools.photos import shrunk
from f3dkit.export.summary import class_counts
from f3dkit.scene import Scene


def data_url(image: Image.Image, kind: str = "jpeg") -> str:
    image.convert("RGB").save(file := io.BytesIO(), kind, quality=85)
    return f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"


def html_bytes(template: str, **values: object) -> bytes:
    return _templates().get_template(template).render(values).encode(errors="replace")  # file names may not be text


def thumbnail_url(pixels: np.ndarray) -> str:
    return data_url(Image.fromarray(shrunk(pixels, 240)))


def link_to(file_name: str) -> str:
    return "./" + quote(file_name, errors="surrogateescape")


def index_card(title: str, page_name: str, scene: Scene, pixels: np.ndarray) -> dict[str, str]:
    return {
        "title": title,
        "link": link_to(page_name),
        "photo": thumbnail_url(pixels),
        "objects": class_counts(scene),
        "warnings": " ".join(warning.message for warning in scene.warnings),
    }


@cache
def _templates() -> Environment:
    return Environment(
        loader=PackageLoader("f3dkit.export"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
