"""A COLLADA file's elements, by id, with the units and up axis that hold for each."""

from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError

import numpy as np
from defusedxml import DefusedXmlException, ElementTree

from data_tools.frames import transform

R_UPRIGHT_FILE = {
    "+x": np.array([[0, -1, 0], [1, 0, 0], [0, 0, 1]]),
    "+y": np.eye(3),
    "+z": np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]]),
}


def numbers(element: Element | None) -> np.ndarray:
    words = ("" if element is None else element.text or "").split()
    return np.fromiter(map(_number, words), float, len(words))


class Document:
    def __init__(self, data: bytes) -> None:
        try:
            self.root: Element = ElementTree.fromstring(data.lstrip())
        except DefusedXmlException as error:
            raise ValueError("it declares XML entities, which are not read") from error
        except ParseError as error:
            raise ValueError(f"it is not well-formed XML: {error}") from error
        self._parents = {child: parent for parent in self.root.iter() for child in parent}
        self._by_id: dict[tuple[str, str], Element] = {}  # exporters give one id to elements of several tags
        for element in self.root.iter():
            element.tag = element.tag.rpartition("}")[2]  # versions 1.4 and 1.5 differ in their namespace
            self._by_id.setdefault((element.tag, element.get("id", "")), element)
        if self.root.tag != "COLLADA":
            raise ValueError("it is not COLLADA")

    def find(self, tag: str, url: str | None) -> Element | None:
        name = (url or "").strip().removeprefix("#")
        return self._by_id.get((tag, name), self._by_id.get((tag, unquote(name)))) if name else None

    def get(self, tag: str, url: str | None) -> Element:
        if (element := self.find(tag, url)) is None:
            place = "is in another file" if "#" in (url or "")[1:] else "it lacks"
            raise ValueError(f"it refers to the {tag} {url}, which {place}")
        return element

    def metres_per_unit(self, element: Element) -> float:
        unit = self._stated(element, "unit")
        text = "1" if unit is None else unit.get("meter", "1")
        if not 0 < (metres := _number(text.replace(",", "."))) < np.inf:
            raise ValueError(f"its unit is {text!r} metres")
        return metres

    def up(self, element: Element) -> str:
        axis = self._stated(element, "up_axis")
        text = "" if axis is None else (axis.text or "").strip()
        if (up := f"+{text[:1].lower() or 'y'}") not in R_UPRIGHT_FILE:
            raise ValueError(f"its up axis is {text!r}")
        return up

    def T_upright_element(self, element: Element) -> np.ndarray:
        """To metres, with +y up."""
        return transform(R_UPRIGHT_FILE[self.up(element)] * self.metres_per_unit(element), np.zeros(3))

    def _stated(self, element: Element | None, tag: str) -> Element | None:
        """In the nearest asset that states it: a geometry, a node or a library may have its own."""
        while element is not None and (found := element.find(f"asset/{tag}")) is None:
            element = self._parents.get(element)
        return None if element is None else found


def _number(word: str) -> float:
    try:
        return float(word)
    except ValueError:
        return np.nan
