"""The voxel autoencoder, whose 20-number code the object network learns to predict."""

from itertools import pairwise

from torch import Tensor, nn

from f3dkit.methods.factored3d.networks.blocks import channels_last, conv3d, fully_connected, upconv3d

CODE_SIZE = 20


class VoxelEncoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        blocks = ((conv3d(i, o), conv3d(o, o), nn.MaxPool3d(2)) for i, o in pairwise((1, 8, 16, 32, 64, 128)))
        self.blocks = nn.Sequential(*(nn.Sequential(*block) for block in blocks))
        self.head = fully_connected(128, CODE_SIZE, CODE_SIZE)
        channels_last(self)

    def forward(self, grids: Tensor) -> Tensor:
        """(N, 32, 32, 32) -> (N, 20)."""
        return self.head(self.blocks(grids[:, None].float()).flatten(1))


class VoxelDecoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = fully_connected(CODE_SIZE, 128)
        blocks = ((upconv3d(i, o), conv3d(o, o)) for i, o in pairwise((128, 64, 32, 16, 8, 8)))
        self.blocks = nn.Sequential(*(nn.Sequential(*block) for block in blocks))
        self.logit = nn.Conv3d(8, 1, 3, padding=1)
        channels_last(self)

    def forward(self, codes: Tensor) -> Tensor:
        """(N, 20) -> (N, 32, 32, 32) occupancy logits."""
        return self.logit(self.blocks(self.stem(codes)[..., None, None, None]))[:, 0].float()


class VoxelAutoencoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder, self.decoder = VoxelEncoder(), VoxelDecoder()
        # With equal deviations, one learning rate suits every layer: they have from 27 to 8,192 inputs.
        for layer in self.modules():
            if isinstance(layer, nn.Conv3d | nn.ConvTranspose3d):
                nn.init.normal_(layer.weight, std=0.04)
        assert self.decoder.logit.bias is not None
        nn.init.constant_(self.decoder.logit.bias, -1)  # most cells are empty

    def forward(self, grids: Tensor) -> Tensor:
        return self.decoder(self.encoder(grids))
