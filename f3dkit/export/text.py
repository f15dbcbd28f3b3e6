"""Names and numbers as text that a format's readers can take."""

import re
import unicodedata
from collections.abc import Iterable
from xml.etree import ElementTree

import numpy as np
from numpy.typing import ArrayLike

_NOT_IN_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def one_word(name: str) -> str:
    """Letters of any script, digits, hyphens and underscores, for a format that can't quote."""
    return re.sub(r"[^\w-]", "_", unicodedata.normalize("NFC", name))


def ascii_word(name: str) -> str:
    """An identifier, or part of a file's name. Letters lose their accents."""
    letters = "".join(own for own in unicodedata.normalize("NFKD", name) if not unicodedata.combining(own))
    return re.sub(r"^(?=\d)|\W", "_", letters[-64:], flags=re.ASCII)  # the end has the object's number


def legal_text(text: str) -> str:
    """With U+FFFD for what XML can't hold even escaped: control characters, and a file name's undecodable bytes."""
    return _NOT_IN_XML.sub("\ufffd", text)


def distinct(names: Iterable[str]) -> list[str]:
    """A name that is taken gets underscores."""
    taken: dict[str, None] = {}
    for name in names:
        while name in taken:
            name += "_"
        taken[name] = None
    return list(taken)


def element(parent: ElementTree.Element | None, tag: str, **values: str | ArrayLike | None) -> ElementTree.Element:
    """A new XML element. An array's numbers are joined by spaces, and a value of None is left out."""
    attributes = {name.rstrip("_"): _attribute(value) for name, value in values.items() if value is not None}
    return ElementTree.Element(tag, attributes) if parent is None else ElementTree.SubElement(parent, tag, attributes)


def xml_bytes(root: ElementTree.Element) -> bytes:
    ElementTree.indent(root)
    return ElementTree.tostring(root, "utf-8", xml_declaration=True) + b"\n"


def _attribute(value: str | ArrayLike) -> str:
    if isinstance(value, str):
        return legal_text(value)
    if isinstance(value, bool):
        return str(value).lower()
    numbers = (np.asarray(value, float).ravel().round(7) + 0.0).tolist()  # adding zero turns −0 into 0
    return " ".join(["%.7g"] * len(numbers)) % tuple(numbers)
