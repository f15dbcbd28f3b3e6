"""The files that a model refers to. They are looked for in its own tree only, and nothing is fetched."""

import base64
import posixpath
import re
from dataclasses import dataclass
from urllib.parse import unquote, unquote_to_bytes

import numpy as np

from data_tools.sources.mesh_files.textures import read_texture, texture_from
from data_tools.sources.notes import Note
from data_tools.sources.trees import Tree


@dataclass(frozen=True)
class Neighbours:
    tree: Tree
    name: str  # of the file that refers to them
    note: Note

    @property
    def label(self) -> str:
        return self.tree.label(self.name)

    def find(self, *spellings: str) -> str:
        """A name in the tree. Exporters leave their own machine's paths, so the bare file name is tried too."""
        paths = [spelling.strip().replace("\\", "/") for spelling in spellings]
        tails = ["/".join(path.split("/")[-depth:]) for depth in (2, 1) for path in paths]
        names = [posixpath.join(posixpath.dirname(self.name), path) for path in paths + tails]
        is_foreign = re.match(r"/|\w+:", paths[0])  # if it isn't here, it is simply missing
        return self.tree.first(*(names[::-1] if is_foreign else names))

    def read_uri(self, uri: str) -> bytes:
        if not uri.startswith("data:"):
            return self.tree.read(self.find(unquote(uri), uri))
        heading, _, body = uri.partition(",")
        return base64.b64decode(unquote(body)) if heading.endswith(";base64") else unquote_to_bytes(body)

    def texture_at(self, uri: str) -> np.ndarray | None:
        if uri.startswith("data:"):
            return texture_from(lambda: self.read_uri(uri), f"in {self.label}", self.note)
        return read_texture(self.tree, self.find(unquote(uri), uri), self.note)
