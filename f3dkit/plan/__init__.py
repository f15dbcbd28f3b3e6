"""A scene's floor plan, and the answers that it gives: gaps, free space, and where a piece fits. It needs no torch.

A plan point is metres (right, ahead) of the scene's camera, as in `export.shell`.
"""

from f3dkit.plan.fitting import Fit, Placement, fit
from f3dkit.plan.floor_plan import FloorPlan, floor_plan
from f3dkit.plan.free_space import FloorAreas, Stretch, floor_areas, wall_stretches
from f3dkit.plan.gaps import Gap, gap, gaps
from f3dkit.plan.trial import Trial, trial

__all__ = [
    "Fit",
    "FloorAreas",
    "FloorPlan",
    "Gap",
    "Placement",
    "Stretch",
    "Trial",
    "fit",
    "floor_areas",
    "floor_plan",
    "gap",
    "gaps",
    "trial",
    "wall_stretches",
]
