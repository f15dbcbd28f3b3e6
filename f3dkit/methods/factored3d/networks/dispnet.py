"""The layout network: a DispNet from a coarse image to the inverse depth of the empty room."""

import torch
from torch import Tensor, nn

from f3dkit.methods.factored3d.networks.blocks import channels_last, conv2d, full_precision, leaky


class DispNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            [
                conv2d(3, 64, 7, 2),
                conv2d(64, 128, 5, 2),
                nn.Sequential(conv2d(128, 256, 5, 2), conv2d(256, 256)),
                nn.Sequential(conv2d(256, 512, 3, 2), conv2d(512, 512)),
                nn.Sequential(conv2d(512, 512, 3, 2), conv2d(512, 512)),
                nn.Sequential(conv2d(512, 1024, 3, 2), conv2d(1024, 1024)),
            ]
        )
        joined = (1024, 1025, 769, 385, 193, 129)  # upsampled features + skip + the coarser prediction
        self.up = nn.ModuleList(
            nn.Sequential(nn.ConvTranspose2d(inputs, outputs, 4, 2, 1), leaky())
            for inputs, outputs in zip(joined, (512, 256, 128, 64, 64), strict=False)
        )
        self.predict = nn.ModuleList(nn.Conv2d(inputs, 1, 3, padding=1, bias=False) for inputs in joined)
        self.enlarge = nn.ModuleList(nn.ConvTranspose2d(1, 1, 4, 2, 1, bias=False) for _ in self.up)
        # A random last layer would copy the image's texture into the depth, which takes many steps to unlearn.
        nn.init.zeros_(self.predict.get_parameter(f"{len(self.up)}.weight"))
        channels_last(self)

    def forward(self, images: Tensor) -> Tensor:
        """(B, H, W, 3) uint8 -> (B, H/2, W/2) in 1/m."""
        features, skips = images.permute(0, 3, 1, 2) / 255, []
        for block in self.down:
            skips.append(features := block(features))
        skips.pop()
        for up, predict, enlarge in zip(self.up, self.predict, self.enlarge, strict=False):
            features = torch.cat([skips.pop(), up(features), enlarge(predict(features))], dim=1)
        with full_precision(features):
            return self.predict[-1](features.float())[:, 0]
