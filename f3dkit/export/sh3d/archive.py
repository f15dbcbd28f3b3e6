"""The zip that holds a home. As in Sweet Home 3D's own, each model or picture is known by a number."""

import io
import zipfile
from itertools import count
from xml.etree.ElementTree import Element

import numpy as np

from data_tools.store.bundles import Content, bundle_of
from f3dkit.export.text import xml_bytes
from f3dkit.export.texturing import image_file

CM_PER_M = 100


class Archive:
    """Each method that adds something returns the name by which Home.xml refers to it."""

    def __init__(self) -> None:
        self._files: dict[str, bytes] = {}
        self._numbers = count()

    def add_image(self, pixels: np.ndarray) -> str:
        self._files[name := str(next(self._numbers))] = image_file(pixels)[1]
        return name

    def add_model(self, obj: Content) -> str:
        folder, (data, companions) = next(self._numbers), bundle_of(obj, "model")
        self._files |= {f"{folder}/{name}": own for name, own in {"model.obj": data, **companions}.items()}
        return f"{folder}/model.obj"

    def to_bytes(self, home: Element) -> bytes:
        with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
            for name, data in {"Home.xml": xml_bytes(home), **self._files}.items():
                archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, compresslevel=1)  # with no date
        return file.getvalue()
