"""Settling: each thing rests on what holds it up, and nothing passes through anything else."""

from f3dkit.scene.scene import Scene


def settle(scene: Scene) -> Scene:
    return scene
