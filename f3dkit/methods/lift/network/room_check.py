"""Whether a photo shows a room, by how like it is to the nearest training views."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

EXEMPLARS = 1536
_NEIGHBOURS = 5


class RoomCheck(nn.Module):
    exemplars: Tensor  # the last block's class token of each of some training views, of unit length
    least_likeness: Tensor  # until real photos have set it, every image passes

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("exemplars", torch.zeros(EXEMPLARS, width, dtype=torch.float16))
        self.register_buffer("least_likeness", torch.tensor(-1.0))

    def remember(self, summaries: Tensor) -> None:
        """Up to EXEMPLARS of the backbone's class tokens."""
        self.exemplars.zero_()[: len(summaries)] = self._directions(summaries)

    def likeness(self, summaries: Tensor) -> Tensor:
        """(N,) mean cosines to the nearest exemplars."""
        with torch.autocast(summaries.device.type, enabled=False):
            return (self._directions(summaries) @ self.exemplars.float().T).topk(_NEIGHBOURS).values.mean(1)

    def _directions(self, summaries: Tensor) -> Tensor:
        return F.normalize(summaries[:, -self.exemplars.shape[1] :].float())
