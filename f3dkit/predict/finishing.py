"""From what a model estimates to the scene that a user gets."""

from dataclasses import replace

import numpy as np

from f3dkit.scene import Scene
from f3dkit.scene.settling import settle

SHAPES = ("fitted", "free")


def finished(scene: Scene, shapes: str = "fitted", settles: bool = True, min_score: float = 1) -> Scene:
    if shapes == "free":
        scene = replace(scene, objects=replace(scene.objects, design=np.full(len(scene.objects), None)))
    scene = replace(scene, objects=scene.objects.with_voxels_of_meshes())
    if not settles or scene.room is None:
        return scene
    settled = settle(scene, min_score)
    return settled.with_objects(np.argsort(-settled.objects.score, kind="stable"))  # given boxes all score 1
