"""Which class a model or a labelled object belongs to."""

import re
from collections.abc import Mapping
from functools import lru_cache

CLASSES = ("bed", "chair", "desk", "sofa", "table", "television")


def words(text: str) -> str:
    """ "Night_Stand" and "nightStand" both become "night stand"."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()))


def first_match(rules: Mapping[str, str], name: str, default: str) -> str:
    """The first category whose pattern occurs in the name."""
    return next((category for category, rule in rules.items() if re.search(rule, name.lower())), default)


@lru_cache(maxsize=2**16)
def classify(category: str, description: str, classes: tuple[str, ...]) -> str:
    """Readers settle the six default classes. An added class takes whatever its source calls by that name."""
    text = f"{words(category)}, {words(description)}"
    added = (name for name in classes if name not in CLASSES and re.search(rf"\b{words(name)}(e?s)?\b", text))
    return next(added, category)
