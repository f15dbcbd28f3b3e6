"""A reconstructed scene: its types, its files, and its geometry that needs no network."""

from f3dkit.scene.files import FORMAT_VERSION
from f3dkit.scene.objects import OCCUPIED, SURE, Intervals, SceneObjects
from f3dkit.scene.overlap import shares_inside_others
from f3dkit.scene.room import Plane, Room
from f3dkit.scene.scene import MAX_LAYOUT_DEPTH_M, IntrinsicsSource, Scene, SceneWarning
from f3dkit.scene.support import Support
from f3dkit.scene.views import View

__all__ = [
    "FORMAT_VERSION",
    "MAX_LAYOUT_DEPTH_M",
    "OCCUPIED",
    "SURE",
    "Intervals",
    "IntrinsicsSource",
    "Plane",
    "Room",
    "Scene",
    "SceneObjects",
    "SceneWarning",
    "Support",
    "View",
    "shares_inside_others",
]
