"""Further features for each box, beside Factored3D's fine, coarse and box features."""

from functools import partial

from torch import Tensor, nn

from data_tools.cues import CUE_CHANNELS, CUE_SIDE
from data_tools.errors import InputError
from f3dkit.methods.factored3d.networks.blocks import conv2d, fully_connected, leaky
from f3dkit.methods.factored3d.recipe import ORACLE_BRANCHES
from f3dkit.plugins import builtin_or_plugin


class Branch(nn.Module):
    """`estimator` takes each box's (N, 256, 4, 4) pooled features, and losses see what it gives.

    `forward` takes that estimate and the (N, 4) corners of the boxes, and gives (N, width) features.
    """

    width: int

    def __init__(self) -> None:
        super().__init__()
        self.estimator: nn.Module = nn.Identity()


class CueBranch(Branch):
    """Li et al.'s estimator of a geometric cue's map, and their encoder of that map."""

    width = 300

    def __init__(self, channels: int) -> None:
        super().__init__()
        enlarge = nn.ConvTranspose2d(256, 32, 4, 4, bias=False)
        layers = (enlarge, nn.BatchNorm2d(32), leaky(), nn.Conv2d(32, channels, 5, padding=2), nn.Sigmoid())
        self.estimator = nn.Sequential(*layers)
        head = fully_connected(32 * (CUE_SIDE // 4) ** 2, self.width, self.width)
        self.encoder = nn.Sequential(conv2d(channels, 16, stride=2), conv2d(16, 32, stride=2), nn.Flatten(), head)

    def forward(self, estimate: Tensor, corners: Tensor) -> Tensor:
        return self.encoder(estimate)


def cue_map(name: str, estimate: Tensor) -> Tensor:
    """An estimator's output in its cue's own range."""
    return nn.functional.normalize(2 * estimate - 1, dim=1) if name == "normal" else estimate


def build_branch(name: str) -> Branch:
    builtin = {cue: partial(CueBranch, channels) for cue, channels in CUE_CHANNELS.items()}
    builtin |= {oracle: builtin[cue] for oracle, cue in ORACLE_BRANCHES.items()}  # whose estimators stay unused
    kind = builtin_or_plugin(name, builtin, "branch")
    if name not in builtin and not (isinstance(kind, type) and issubclass(kind, Branch)):
        raise InputError(f"{name} is not a subclass of f3dkit.models.branches.Branch.")
    return kind()
