"""Reading a dataset's own names by a table of patterns."""

import re
from collections.abc import Mapping


def first_match(rules: Mapping[str, str], name: str, default: str) -> str:
    """The first category whose pattern occurs in the name."""
    return next((category for category, rule in rules.items() if re.search(rule, name.lower())), default)
