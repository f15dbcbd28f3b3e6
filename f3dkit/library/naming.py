"""Which class a mesh file belongs to, by its path."""

import re
from pathlib import PurePath

from data_tools.taxonomy import class_described, class_named, classify, words

_UNUSED_FOLDER = "clutter"
# In shops' names these follow the class, and would be taken for a chair and for a lamp.
_TRAILERS = re.compile(
    r"\b(\d+|two|three|four) ?seats?\b"
    r"|\blight (beige|blue|brown|gr[ae]y|green|pink|yellow|ash|birch|oak|pine|walnut|wood)\b"
)


def class_of_file(path: PurePath, library_name: str, classes: tuple[str, ...]) -> str | None:
    """`path` is within the library. A folder that is called just by a class decides, the innermost first.

    Failing that, the file's name may end with a class, as "Oak dining chair.glb" does, or else a folder's.
    """
    folders = path.parent.parts[::-1]
    if stated := next(filter(None, (class_named(folder, classes) for folder in folders)), None):
        return stated
    if _UNUSED_FOLDER in map(words, folders):
        return None
    return next(filter(None, (_class_in(name, classes) for name in (path.stem, *folders, library_name))), None)


def _class_in(name: str, classes: tuple[str, ...]) -> str | None:
    plain = _TRAILERS.sub("", words(name))
    category = classify(class_described(plain) or "other", plain, classes)  # which knows a run's own classes too
    return category if category in classes else None
