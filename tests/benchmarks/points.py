"""The point losses with their backward passes, on furniture, beside their peers on the same cores.

python -m tests.benchmarks.points
"""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import ot
import torch
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from data_tools.synth.furniture import FURNITURE, build_model
from data_tools.voxels import voxelize
from f3dkit.losses import chamfer_distance, earth_movers_distance, factors_to_points
from tests.benchmarks.timing import in_turns, report


def clouds(batch, count, seed=7):
    """Pairs of pieces of one family, posed about as far apart as a prediction is from its truth."""
    rng, generator, pair = np.random.default_rng(seed), torch.Generator().manual_seed(seed), []
    families = rng.choice(FURNITURE, batch)
    for side in range(2):
        models = [build_model((family,), seed, 2 * row + side) for row, family in enumerate(families)]
        factors = (
            [voxelize(model.mesh.vertices, model.mesh.faces) for model in models],
            Rotation.from_rotvec(rng.normal(0, 0.15, (batch, 3))).as_matrix(),
            [model.info.size_m for model in models],
            rng.normal(0, 0.12, (batch, 3)),
        )
        pair.append(factors_to_points(*(torch.tensor(np.array(own)).float() for own in factors), count, generator))
    return pair


def by_cdist(a, b):
    distances = torch.cdist(a, b)
    return torch.maximum(distances.min(2).values.mean(1), distances.min(1).values.mean(1))


def to_partners(find, a, b):
    with ThreadPoolExecutor(torch.get_num_threads()) as pool:
        rows = torch.from_numpy(np.array(list(pool.map(find, a.detach().numpy(), b.detach().numpy()))))
    return (a - b.gather(1, rows[..., None].expand_as(a))).norm(dim=2).mean(1)


def by_tree(a, b):
    one_way = partial(to_partners, lambda own, other: KDTree(other).query(own)[1])
    return torch.maximum(one_way(a, b), one_way(b, a))


def by_pot(a, b):
    return to_partners(lambda own, other: ot.emd([], [], ot.dist(own, other, "euclidean"), 10**8).argmax(1), a, b)


def compare(name, ours, peers, batch, count):
    a, b = clouds(batch, count)
    a.requires_grad_()
    ours_s, *times = in_turns([lambda f=f: f(a, b).sum().backward() for f in (ours, *peers.values())], rounds=5)
    for (peer, function), peer_s in zip(peers.items(), times, strict=True):
        excess = (ours(a, b) / function(a, b) - 1).abs().max().item()
        report(f"{name}, {batch} × {count} points, within {excess:.2%}", ours_s, peer, peer_s)


if __name__ == "__main__":
    for batch, count in ((4, 256), (36, 1024), (8, 4096)):
        compare("Chamfer", chamfer_distance, {"torch.cdist": by_cdist, "KD-tree": by_tree}, batch, count)
    for batch, count in ((4, 128), (36, 512), (4, 1024)):
        compare("EMD", earth_movers_distance, {"POT": by_pot}, batch, count)
