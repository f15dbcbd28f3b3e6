"""The text that OBJ and MTL files share: a statement a line. It is kept as bytes, which split and parse faster."""

import codecs
import re

import numpy as np

_CONTINUES = re.compile(rb"\\[ \t]*[\r\n]")
_CONTINUED_LINE = re.compile(rb"^([^#\n]*)\\[ \t]*\n", re.MULTILINE)  # a comment may end with a Windows folder


def statements(data: bytes) -> list[bytes]:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = data.decode("utf-16", errors="replace").encode()
    data = data.removeprefix(codecs.BOM_UTF8)
    if b"\\" in data and _CONTINUES.search(data):
        data = _CONTINUED_LINE.sub(rb"\1 ", b"\n".join(data.splitlines()))
    return data.splitlines()


def argument(statement: bytes) -> str:
    """All that follows the keyword. A # is part of a name such as "Material #25", unless a space follows it."""
    try:
        text = statement.decode()
    except UnicodeDecodeError:
        text = statement.decode("cp1252", errors="replace")
    return "".join(re.sub(r"\s#(\s.*)?$", "", text).split(maxsplit=1)[1:]).strip()


def numbers(words: list[bytes]) -> np.ndarray:
    """NaN for a word that isn't one, such as 1.#QNAN."""
    try:
        return np.fromiter(map(float, words), float, len(words))
    except ValueError:
        return np.fromiter(map(_number, words), float, len(words))


def _number(word: bytes) -> float:
    try:
        return float(word)
    except ValueError:
        return np.nan
