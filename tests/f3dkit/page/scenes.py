from dataclasses import replace

import numpy as np

from f3dkit.scene.support import Support
from tests.f3dkit.plan_scenes import room, thing

L_SHAPE = [(-2, -1), (-2, 5), (2, 5), (2, 1.5), (4, 1.5), (4, -1)]
GREY = np.full((240, 320, 3), 170, np.uint8)


def study(closed=True):
    """An L-shaped room, with a lamp on its desk."""
    things = [
        thing("chair", -0.9, 3.3, (0.5, 0.9, 0.5), 20),
        thing("desk", 1.0, 4.65, (1.6, 0.75, 0.7)),
        thing("lamp", 1.5, 4.7, (0.25, 0.4, 0.25), 0, 0.75),
        thing("door", -2, 4.2, (0.9, 2.05, 0.1), 90),
        thing("cabinet", -0.6, 4.83, (0.6, 0.7, 0.33), 0, 1.45, "wall"),
        thing("stool", 3.4, 0.8, (0.35, 0.65, 0.35)),
    ]
    scene = room(L_SHAPE if closed else [(-2, 1), (-2, 5), (2, 5), (2, 2)], things[: 6 if closed else 5], closed)
    supports = [Support("floor"), Support("floor"), Support("object", 1), None, Support("wall", 1), Support("floor")]
    return replace(scene, objects=replace(scene.objects, support=supports[: len(scene.objects)]))
