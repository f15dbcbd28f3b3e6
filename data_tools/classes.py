"""The papers' classes, until the last importers take them from the taxonomy."""

from data_tools.taxonomy import PAPER_CLASSES as CLASSES
from data_tools.taxonomy import classify, words

__all__ = ["CLASSES", "classify", "words"]
