"""What every method logs of its voxel grids."""

from torch import Tensor

from f3dkit.scene import OCCUPIED


def mean_iou(logits: Tensor, grids: Tensor) -> Tensor:
    """For the curves: it has no gradient."""
    filled = logits.detach().sigmoid() > OCCUPIED
    return ((filled & grids).sum((1, 2, 3)) / (filled | grids).sum((1, 2, 3)).clamp(min=1)).mean()
