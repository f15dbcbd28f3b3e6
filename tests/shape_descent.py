"""Small experiments on the point losses' gradient to a shape, with no network."""

import torch
from scipy import ndimage

from f3dkit.losses import factors_to_points
from f3dkit.scene import OCCUPIED


def armchair(side, thickness):
    """Its seat, back and one arm, a cell clear of the grid's faces."""
    grid, seat, end = torch.zeros(side, side, side, dtype=torch.bool), side // 4, side - 1
    grid[1:end, seat : seat + thickness, 1:end] = grid[1:end, seat:end, 1 : 1 + thickness] = True
    grid[1 : 1 + thickness, seat : end - seat, 1:end] = True
    return grid


def thickened(grid, cells):
    """Thinned, for a negative number."""
    change = ndimage.binary_dilation if cells > 0 else ndimage.binary_erosion
    return torch.from_numpy(change(grid.numpy(), iterations=abs(cells))) if cells else grid


def points(occupancy, draws, count, generator):
    pose = torch.eye(3).expand(draws, 3, 3), torch.ones(draws, 3), torch.zeros(draws, 3)
    grids = occupancy.float().expand(draws, -1, -1, -1)
    return factors_to_points(grids, *(own.to(grids.device) for own in pose), count, generator)


def gradients(distance, shape, truth, draws, count):
    """(draws, S, S, S) to the shape's occupancy."""
    generator = torch.Generator().manual_seed(0)
    occupancy = (0.1 + 0.6 * shape).repeat(draws, 1, 1, 1).requires_grad_()
    distance(*(points(own, draws, count, generator) for own in (occupancy, truth))).sum().backward()
    return occupancy.grad


def descend(distance, start, truth, count, steps, draws, rate):
    """Adam on a logit for each cell. Returns the IoU with the truth, and the filled cells as a share of the truth's."""
    generator, logits = torch.Generator().manual_seed(0), (4.0 * start - 3).requires_grad_()
    optimizer = torch.optim.Adam([logits], rate)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, steps)
    for _ in range(steps):
        optimizer.zero_grad()
        distance(*(points(own, draws, count, generator) for own in (logits.sigmoid(), truth))).sum().backward()
        optimizer.step()
        schedule.step()
    filled = logits.sigmoid() > OCCUPIED
    return iou(filled, truth), (filled.sum() / truth.sum()).item()


def iou(a, b):
    return ((a & b).sum() / (a | b).sum()).item()
