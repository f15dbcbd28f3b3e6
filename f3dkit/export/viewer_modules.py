"""The viewer's ES modules as one import map, so that a page needs no other file, and they need no build."""

import json
import posixpath
import re
from functools import cache
from pathlib import Path

VIEWER_FOLDER = Path(__file__).with_name("viewer")

_RELATIVE_IMPORT = re.compile(r'(?<= from ")\.\.?/[^"]+')
# What would end or change a data URL, or end its <script>. Base64 would add a third to the page.
_URL_ESCAPES = {ord(character): f"%{ord(character):02X}" for character in "%#?<\t\r\n"}


@cache
def import_map() -> str:
    """JSON that is safe inside a <script>. Each module is named like "viewer/views/view.js"."""
    paths = [path for pattern in ("*.js", "*/*.js") for path in VIEWER_FOLDER.glob(pattern)]
    names = {path.relative_to(VIEWER_FOLDER.parent).as_posix(): path for path in paths if path.name != "three.entry.js"}
    return json.dumps({"imports": {name: _data_url(name, names[name].read_text("utf-8")) for name in sorted(names)}})


def _data_url(name: str, source: str) -> str:
    """A data URL has no folder, so relative imports are given their modules' names."""
    source = _RELATIVE_IMPORT.sub(lambda match: posixpath.normpath(f"{name}/../{match[0]}"), source)
    return "data:text/javascript;charset=utf-8," + f"{source}\n//# sourceURL={name}".translate(_URL_ESCAPES)
