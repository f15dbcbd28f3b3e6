"""Drawing objects with a user's own meshes. See docs/library.md."""

from f3dkit.library.library import Library

__all__ = ["Library"]
