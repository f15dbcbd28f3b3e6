import numpy as np
import pytest

from data_tools.houses import House, HouseInfo
from data_tools.render.reflections import Sight, after_one_bounce
from data_tools.render.stage import Stage
from data_tools.render.surfaces import Surfaces
from data_tools.synth.parts import Parts


def test_a_ray_leaves_a_mirror_at_the_angle_that_it_came():
    shell = Parts()
    shell.box("mirror", (0, 3), 2, (2, 2.1))
    shell.box("wall", (-3, 0), 2, (2, 2.1))
    shell.box("wall", 6, 2, (-1.1, -1))
    stage = Stage(House(HouseInfo(id="a", split="train", rooms=(), placements=()), shell.mesh()), {}.__getitem__)
    # At the mirror; at the plain wall beside it; and at the mirror so obliquely that the reflection meets nothing.
    directions = np.array([(0.25, 0.01, 1), (-0.25, 0.01, 1), (1, 0.01, 1)], np.float32)
    hits = stage.caster.first_hits(np.zeros(3), directions)
    direct = Sight(hits, directions * hits.distance[:, None], np.tile(np.float32((0, 0, -1)), (3, 1)), directions)

    sight = after_one_bounce(stage, direct, Surfaces(stage).reflects(hits))

    assert sight.points == pytest.approx(np.array([(1.25, 0.05, -1), (-0.5, 0.02, 2), (2, 0.02, 2)]), abs=1e-3)
    assert sight.normal[:, 2] == pytest.approx([1, -1, -1])
    assert sight.hits.distance == pytest.approx([5, 2, 2], abs=2e-3)
    assert hits.distance == pytest.approx([2, 2, 2]), "the maps are made from these, and show the glass"
