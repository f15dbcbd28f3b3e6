"""One of a user's own meshes, standing in for an object."""

from dataclasses import dataclass

from data_tools.meshes import Mesh


@dataclass(frozen=True, eq=False)
class LibraryModel:
    name: str
    runners_up: tuple[str, ...]
    mesh: Mesh  # fills [-0.5, 0.5]³
