"""The point losses' gradient to a shape. Grids and clouds are small, with as many cells to a point as in training."""

import pytest
import torch

from f3dkit.losses import chamfer_distance, earth_movers_distance
from tests.f3dkit.test_training import DEVICES
from tests.shape_descent import armchair, descend, gradients, iou, points, thickened

TRUTH, COUNT = armchair(16, thickness=3), 256
each_distance = pytest.mark.parametrize("distance", [chamfer_distance, earth_movers_distance])


@each_distance
def test_at_the_true_shape_the_gradient_says_erode_as_often_as_grow(distance):
    says_erode = gradients(distance, TRUTH, TRUTH, 144, COUNT).sum((1, 2, 3)) > 0
    assert 0.35 < says_erode.float().mean() < 0.65


@each_distance
@pytest.mark.parametrize("cells", [-1, 1])
def test_most_of_the_gradient_thins_a_fat_shape_and_thickens_a_thin_one(distance, cells):
    gradient = gradients(distance, thickened(TRUTH, cells), TRUTH, 144, COUNT).mean(0)
    assert cells * gradient.sum() > 0.3 * gradient.abs().sum()


@each_distance
def test_descent_stays_at_the_true_shape_and_keeps_its_number_of_cells(distance):
    overlap, cells = descend(distance, TRUTH, TRUTH, COUNT, steps=100, draws=3, rate=0.2)
    assert overlap > 0.95 and cells == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize(("distance", "least_iou"), [(chamfer_distance, 0.95), (earth_movers_distance, 0.65)])
@pytest.mark.parametrize("cells", [-1, 1])
def test_descent_approaches_the_truth_from_a_thinner_or_a_fatter_shape(distance, least_iou, cells):
    start = thickened(TRUTH, cells)
    assert iou(start, TRUTH) < 0.55
    assert descend(distance, start, TRUTH, COUNT, steps=100, draws=3, rate=0.2)[0] > least_iou


@each_distance
@pytest.mark.parametrize("device", DEVICES)
def test_either_cloud_may_be_the_learned_one_and_its_gradient_changes_no_value(distance, device):
    generator, occupancy = torch.Generator().manual_seed(0), thickened(TRUTH, 1).float().to(device).requires_grad_()
    own, true = (points(grid, 4, COUNT, generator) for grid in (occupancy, TRUTH.to(device)))
    values = distance(own, true), distance(true, own)
    first, second = (torch.autograd.grad(value.sum(), occupancy, retain_graph=True)[0] for value in values)
    assert first.any() and torch.equal(values[0], distance(own.detach(), true))
    torch.testing.assert_close(first, second)
