import numpy as np
import pytest
import torch
from scipy.optimize import linear_sum_assignment
from scipy.spatial.transform import Rotation

from data_tools.frames import axis_rotation
from f3dkit.losses import chamfer_distance, earth_movers_distance, factors_to_points
from f3dkit.losses.points import search
from f3dkit.methods.factored3d.named_losses import LOSSES, Outputs
from f3dkit.methods.factored3d.networks.object_network import Factors
from f3dkit.methods.factored3d.recipe import POINT_LOSS_NAMES
from tests.f3dkit.test_training import DEVICES

DISTANCES = [chamfer_distance, earth_movers_distance]
BINS = torch.tensor(np.array([axis_rotation("y", turn * np.pi / 6) for turn in range(12)])).float()


def clouds(seed, *shapes, dtype=torch.float32):
    generator = torch.Generator().manual_seed(seed)
    return [torch.randn(*shape, 3, generator=generator, dtype=dtype) for shape in shapes]


def chair(seat=14):
    """With one arm, so that no turn leaves it the same."""
    grid = torch.zeros(1, 32, 32, 32)
    grid[:, :, seat : seat + 3] = grid[:, :, seat:, :3] = grid[:, :3, seat : seat + 8] = 1
    for x in (0, 29):
        grid[:, x : x + 3, :seat, :3] = grid[:, x : x + 3, :seat, 29:] = 1
    return grid


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(
    ("n", "m", "dtype"), [(200, 131, torch.float32), (1, 40, torch.float32), (64, 64, torch.double)]
)
def test_chamfer_matches_a_naive_reference_in_value_and_gradient(n, m, dtype, device):
    a, b = ((cloud + 50).to(device).requires_grad_() for cloud in clouds(0, (5, n), (5, m), dtype=dtype))
    pairs = (a[:, :, None] - b[:, None]).norm(dim=-1)
    naive, ours = torch.maximum(pairs.amin(2).mean(1), pairs.amin(1).mean(1)), chamfer_distance(a, b)
    torch.testing.assert_close(ours, naive)
    torch.testing.assert_close(*(torch.autograd.grad(value.square().sum(), (a, b)) for value in (ours, naive)))


@pytest.mark.parametrize("by_tensors", [False, True])
def test_searches_match_naive_references(by_tensors, monkeypatch):
    a, b = clouds(4, (3, 70), (3, 45))
    pairs, lengths = torch.cdist(a.double(), b.double()).float(), b[..., 0].clamp(min=0)
    monkeypatch.setattr(torch.Tensor, "is_cpu", not by_tensors, raising=False)  # the path that a GPU takes
    assert torch.equal(search.nearest(a, b), pairs.argmin(2))
    torch.testing.assert_close(search.cheapest(a, b, lengths), (pairs + lengths[:, None]).amin(2))
    shortened = pairs.minimum(lengths[:, None])
    torch.testing.assert_close(search.shortening(a, b, lengths), lengths.mean(1, keepdim=True) - shortened.mean(2))


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("case", ["random", "near", "far", "lattice", "repeats", "clusters", "tiny", "outlier", "few"])
def test_emd_is_one_to_one_and_within_a_percent_of_the_optimum(case, device):
    a, b = clouds(1, (3, 256), (3, 256))
    a, b = {
        "random": (a, b),
        "near": (a, a.flip(1) + 1e-3 * b),
        "far": (a, b + 30),
        "lattice": (a.round(), b.round()),
        "repeats": (a[:, :4].repeat(1, 64, 1), b[:, :8].repeat(1, 32, 1)),
        "clusters": (a * 0.01 + (a[..., :1] > 0), b * 0.01 + (b[..., :1] > 0.3)),
        "tiny": (a * 1e-6, b * 1e-6),
        "outlier": tuple(torch.cat([cloud, torch.full((3, 1, 3), 1e4)], dim=1) for cloud in (a, b)),
        "few": (a[:, :2], b[:, :2]),
    }[case]
    rows, distance = search.matching(a.to(device), b.to(device))[0], earth_movers_distance(a.to(device), b.to(device))
    assert (rows.cpu().sort().values == torch.arange(a.shape[1])).all()
    for pairs, ours in zip((a[:, :, None].double() - b[:, None]).norm(dim=-1).numpy(), distance.cpu(), strict=True):
        assert 1 - 1e-5 <= ours / pairs[linear_sum_assignment(pairs)].mean() <= 1.01


@pytest.mark.parametrize("distance", DISTANCES)
def test_coincident_points_and_empty_grids_give_finite_gradients(distance):
    (spread,) = clouds(2, (2, 50))
    for a, b in ((spread.clone(), spread.flip(1)), (torch.ones(2, 50, 3), torch.ones(2, 50, 3))):
        value = distance(a.requires_grad_(), b)
        assert (value == 0).all() and torch.autograd.grad(value.sum(), a)[0].isfinite().all()
    factors = [torch.zeros(2, 32, 32, 32), torch.eye(3).repeat(2, 1, 1), torch.ones(2, 3), torch.zeros(2, 3)]
    factors[0][1, 3, 4, 5] = 0.1
    value = distance(factors_to_points(*(factor.requires_grad_() for factor in factors), count=50), spread)
    assert all(gradient.isfinite().all() and gradient.any() for gradient in torch.autograd.grad(value.sum(), factors))


@pytest.mark.parametrize("distance", DISTANCES)
def test_bad_clouds_are_refused_and_nan_spreads(distance):
    a, b = clouds(3, (2, 20), (2, 20))
    for bad in (a[0], a[:1], a[..., :2], a[:, :0]):
        with pytest.raises(ValueError, match="Expected"):
            distance(bad, b)
    a[0, 7, 1] = torch.nan
    assert distance(a, b).isnan().tolist() == distance(b, a).isnan().tolist() == [True, False]
    assert distance(a[:0], b[:0]).shape == (0,) and distance(a.bfloat16(), b).dtype == torch.float32


def test_points_are_the_placed_centres_of_the_cells_above_a_quarter():
    occupancy = torch.rand(1, 8, 8, 8, generator=torch.Generator().manual_seed(0)) * 0.3
    rotation, scale, shift = Rotation.random(random_state=0).as_matrix(), np.array([1, 2, 3]), np.array([4, 5, 6])
    expected = ((np.argwhere(occupancy[0].numpy() > 0.25) + 0.5) / 8 - 0.5) * scale @ rotation.T + shift
    pose = (torch.tensor(part[None], dtype=torch.float32) for part in (rotation, scale, shift))
    points = factors_to_points(occupancy.requires_grad_(), *pose, count=3 * len(expected))
    np.testing.assert_allclose(points[0].detach(), expected.repeat(3, 0), atol=1e-5)


def fit(name, free, steps, rate, **start):
    """Minimise one named loss over the `free` factors; the others stay at the truth, or at `start`."""
    truth = {
        "logits": (chair() * 2 - 1) * 4,
        "rotation_logits": torch.eye(12)[None, 7] * 4,
        "translation_m": torch.tensor([[0.5, 0.8, 3]]),
        "log_scale": torch.tensor([[0.6, 1.0, 0.5]]).log(),
    }
    own = {key: value.clone().requires_grad_(key in free) for key, value in (truth | start).items()}
    batch = {"shaped": torch.tensor([0]), "grids": chair().bool(), "rotation": BINS[None, 7]}
    batch |= {"scales_m": truth["log_scale"].exp()[:, None], "translation_m": truth["translation_m"]}
    optimizer = torch.optim.Adam([own[key] for key in free], rate)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, steps)
    for step in range(steps):
        factors = Factors(None, own["rotation_logits"], own["translation_m"], own["log_scale"])
        optimizer.zero_grad()
        LOSSES[name](Outputs(factors, {}, own["logits"], BINS), batch | {"seed": torch.tensor(step)}).backward()
        optimizer.step()
        schedule.step()
    return {key: value.detach() for key, value in own.items()}, truth


@pytest.mark.parametrize("name", ["chamfer", "emd"])
def test_a_point_loss_alone_recovers_translation_and_scale(name):
    start = {"translation_m": torch.tensor([[0.0, 0.5, 2.2]]), "log_scale": torch.full((1, 3), -0.2)}
    found, truth = fit(name, start, 100, 0.06, **start)
    for key in start:
        torch.testing.assert_close(found[key], truth[key], atol=0.03, rtol=0)


@pytest.mark.parametrize("name", POINT_LOSS_NAMES)
def test_a_point_loss_alone_finds_the_bin_from_half_a_turn_away_and_improves_a_shape(name):
    found, _ = fit(name, ["rotation_logits"], 120, 0.3, rotation_logits=torch.eye(12)[None, 1] * 2)
    assert found["rotation_logits"].argmax() == 7

    def iou(logits):
        filled, truth = logits.sigmoid() > 0.25, chair().bool()
        return (filled & truth).sum() / (filled | truth).sum()

    start = (chair(seat=9) * 2 - 1) * 3
    assert iou(fit(name, ["logits"], 80, 0.5, logits=start)[0]["logits"]) > iou(start) + 0.15


@pytest.mark.parametrize("distance", DISTANCES)
def test_a_point_loss_alone_recovers_a_continuous_rotation(distance):
    generator, angles = torch.Generator().manual_seed(0), torch.zeros(3, requires_grad=True)
    true = torch.tensor(Rotation.from_rotvec([0.15, 0.45, -0.1]).as_matrix()).float()
    optimizer = torch.optim.Adam([angles], 0.02)
    for _ in range(70):
        rotation = torch.linalg.matrix_exp(torch.linalg.cross(torch.eye(3), angles.expand(3, 3)))
        a, b = (
            factors_to_points(chair(), R[None], torch.ones(1, 3), torch.zeros(1, 3), 512, generator)
            for R in (rotation, true)
        )
        optimizer.zero_grad()
        distance(a, b).backward()
        optimizer.step()
    assert np.degrees(Rotation.from_matrix((rotation.detach().T @ true).numpy()).magnitude()) < 3
