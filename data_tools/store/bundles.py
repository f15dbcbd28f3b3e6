"""A file that needs others, as an OBJ needs its materials and textures."""

import hashlib
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

_MAX_PORTABLE = 100  # characters; with a digest and a suffix, that is well within any file system's limit


class Bundle(NamedTuple):
    data: bytes
    companions: Mapping[str, bytes]  # by their names, which are relative to its folder and have forward slashes


# A file that names its companions is finished only once its stem is settled, which may take several tries.
type Content = bytes | Callable[[str], Bundle]


def bundle_of(content: Content, stem: str) -> Bundle:
    return Bundle(content, {}) if isinstance(content, bytes) else content(stem)


def portable(name: str) -> str:
    """One word of ASCII, which any program can read out of a file. Different names stay different."""
    word = re.sub(r"^\.|[^A-Za-z0-9_.-]+", "_", name)[:_MAX_PORTABLE]
    return name if word == name else f"{word}-{hashlib.sha256(name.encode(errors='surrogatepass')).hexdigest()[:6]}"
