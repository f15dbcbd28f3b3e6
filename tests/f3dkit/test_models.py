import math

import pytest
import timm
import torch
from torch import nn

from data_tools.errors import InputError
from f3dkit.methods.factored3d.losses import pose_losses
from f3dkit.methods.factored3d.networks.blocks import channels_last, conv3d
from f3dkit.methods.factored3d.networks.dispnet import DispNet
from f3dkit.methods.factored3d.networks.narrow_norm import NarrowBatchNorm3d
from f3dkit.methods.factored3d.networks.object_network import Factors, ObjectNetwork
from f3dkit.methods.factored3d.networks.resnet import ResNetTrunk, pretrained_resnet, shrink_kernels
from f3dkit.methods.factored3d.networks.voxel_autoencoder import VoxelAutoencoder
from f3dkit.recipes import builtin_recipe


def images(*shape):
    return torch.randint(256, (*shape, 3), dtype=torch.uint8, generator=torch.Generator().manual_seed(0))


def test_the_paper_preset_has_the_published_layers():
    network = ObjectNetwork(builtin_recipe("factored3d", "paper"), 24)
    widths = [(layer.in_features, layer.out_features) for layer in network.modules() if isinstance(layer, nn.Linear)]
    fine, coarse, box = [(4096, 300), (300, 300)], [(16384, 300), (300, 300)], [(4, 50), (50, 50), (50, 50)]
    heads = [(300, 20), (300, 24), (300, 3), (300, 3), (300, 1)]
    assert widths == [*fine, *coarse, *box, (650, 300), (300, 300), *heads, (20, 128)]
    assert all(parameter.requires_grad for parameter in network.parameters())
    with torch.no_grad():
        assert network.fine_trunk(images(1, 480, 640)).shape == (1, 256, 30, 40)
        assert network.coarse_trunk(images(1, 128, 256)).shape == (1, 512, 4, 8)
        assert DispNet().eval()(images(1, 128, 256)).shape == (1, 64, 128)
        assert VoxelAutoencoder()(torch.ones(2, 32, 32, 32, dtype=torch.bool)).shape == (2, 32, 32, 32)


def test_shrinking_kernels_keeps_the_function():
    torch.manual_seed(0)
    resnet = timm.create_model("resnet18", zero_init_last=False)
    inputs = torch.randn(4, 3, 64, 64)
    with torch.no_grad():
        resnet.conv1.weight *= 10
        for _ in range(10):
            resnet(inputs)  # gives batch norm some statistics
        before = resnet.eval()(inputs)
        shrink_kernels(resnet)
        torch.testing.assert_close(resnet(inputs), before, rtol=1e-3, atol=1e-3)
    assert resnet.conv1.weight.std().item() == pytest.approx(math.sqrt(2 / 147))


def test_frozen_blocks_keep_their_statistics():
    trunk = ResNetTrunk(3, frozen_blocks=1, pretrained=False).train()
    before = {name: tensor.clone() for name, tensor in trunk.stages.state_dict().items()}
    trunk(images(2, 64, 64)).sum().backward()
    changed = {name[0] for name, tensor in trunk.stages.state_dict().items() if not torch.equal(tensor, before[name])}
    assert changed == {name[0] for name, p in trunk.stages.named_parameters() if p.grad is not None} == {"2", "3"}


def test_the_backbone_can_come_from_a_file(tmp_path, monkeypatch):
    from safetensors.torch import save_file

    source = timm.create_model("resnet18")
    monkeypatch.setenv("F3D_RESNET18", str(tmp_path / "model.safetensors"))
    with pytest.raises(InputError, match=r"model\.safetensors"):
        pretrained_resnet()
    save_file(source.state_dict(), tmp_path / "model.safetensors")
    assert torch.equal(pretrained_resnet().fc.weight, source.fc.weight)


def test_pose_losses_on_paper():
    predicted = Factors(
        torch.zeros(1, 20), torch.zeros(1, 24), torch.tensor([[1.0, 2, 2]]), torch.tensor([[3.0, 0, 0]])
    )
    losses = pose_losses(predicted, torch.full((1, 4), 5), torch.zeros(1, 3), torch.ones(1, 4, 3))
    assert {name: loss.item() for name, loss in losses.items()} == pytest.approx(
        {"rotation": math.log(24), "translation": 3, "scale": 3}
    )


@pytest.mark.parametrize("side", [2, 4])
def test_a_3d_convolution_has_the_same_gradient_in_bfloat16(side):
    layer, gradients = conv3d(64, 64)[0], []
    channels_last(layer)
    grids, pull = torch.randn(2, 4, 64, side, side, side, generator=torch.Generator().manual_seed(0))
    for enabled in (False, True):
        with torch.autocast("cpu", torch.bfloat16, enabled=enabled):
            gradients += torch.autograd.grad((layer(grids) * pull).sum(), layer.weight)
    assert (gradients[0] - gradients[1]).norm() < 0.02 * gradients[0].norm()


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-5), (torch.bfloat16, 1e-2)])
@pytest.mark.parametrize("channels", [8, 16])
def test_narrow_batch_norm_is_batch_norm(channels, dtype, tolerance):
    torch.manual_seed(0)
    grids = (torch.randn(3, channels, 4, 6, 8) * 2 + torch.arange(8) + 3).to(dtype)  # neighbours differ in mean
    pull, results = (torch.randn(grids.shape) + grids / 4).to(dtype), []
    state = {"weight": torch.randn(channels), "bias": torch.randn(channels)}
    for norm, own in ((NarrowBatchNorm3d(channels), dtype), (torch.nn.BatchNorm3d(channels), torch.float32)):
        norm.load_state_dict(norm.state_dict() | state)
        given = grids.to(own).contiguous(memory_format=torch.channels_last_3d).requires_grad_()
        gradients = torch.autograd.grad(normed := norm(given), [given, norm.weight, norm.bias], pull.to(own))
        results.append([normed, *gradients, norm.running_mean, norm.running_var])
    assert "NativeBatchNorm" not in results[0][0].grad_fn.name()
    for ours, true in zip(*results, strict=True):
        assert (ours - true).norm() < tolerance * true.norm()
