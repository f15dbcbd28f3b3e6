"""From poses in any unit, with any way up, to the world frame."""

from dataclasses import replace

import numpy as np

from f3dkit.scan.frame import Frame
from f3dkit.scan.poses.adjustment import INLIER, Poses
from f3dkit.scan.poses.matches import Matcher, Matches
from f3dkit.scan.progress import progress
from f3dkit.scene.level import level_pose

_PARTNERS = 3  # that each frame is matched with
_PAIRS_FOR_SCALE = 30  # where depth is measured, and matches only tell the poses' unit
_PARALLAX = 0.12  # a baseline, as a share of the cameras' spread, from which depth can be told
_TOLERANCES = (0.5, 0.25, 0.15, 0.1, 0.1)  # of a gap between a match's ends, as a share of its distance


def turn_upright(frames: list[Frame], up_world: np.ndarray) -> None:
    """About the first camera."""
    T_level_first = level_pose(up_world @ frames[0].rotation, 0)
    T_level_world = T_level_first @ np.linalg.inv(frames[0].T_world_camera)
    for frame in frames:
        frame.T_world_camera = T_level_world @ frame.T_world_camera
        frame.maps = replace(frame.maps, up=frame.rotation[1].copy())


def _neighbouring_pairs(frames: list[Frame], matcher: Matcher) -> list[tuple[int, int]]:
    """Those likeliest to overlap, from some way apart. The unit is not yet known, so how they look decides."""
    looks = matcher.mean_looks - matcher.mean_looks.mean(0)
    looks /= np.linalg.norm(looks, axis=1, keepdims=True).clip(min=1e-6)
    eyes, ahead = np.array([frame.eye_m for frame in frames]), np.array([frame.rotation[:, 2] for frame in frames])
    baselines = np.linalg.norm(eyes[:, None] - eyes, axis=-1) / max(np.linalg.norm(eyes.std(0)), 1e-9)
    promise = looks @ looks.T + ahead @ ahead.T / 2 + (baselines / _PARALLAX).clip(max=1) - 9 * np.eye(len(frames))
    partners = np.argsort(-promise, axis=1)[:, : min(_PARTNERS, len(frames) - 1)]
    pairs = {(min(first, second), max(first, second)) for first, own in enumerate(partners.tolist()) for second in own}
    measured = {pair for pair in pairs if all(frames[index].maps.is_measured for index in pair)}
    for_scale = sorted(sorted(measured), key=lambda pair: -promise[pair] - min(baselines[pair], 1))[:_PAIRS_FOR_SCALE]
    return sorted(pairs - measured | set(for_scale))


def matches_of(frames: list[Frame]) -> Matches | None:
    """None for a single frame."""
    matcher = Matcher(frames)
    found = [matcher.between(*pair) for pair in progress(_neighbouring_pairs(frames, matcher), "Matching", "pairs")]
    return Matches.concatenate(found) if found else None


def metres_per_unit(frames: list[Frame], matches: Matches) -> float:
    """Of the poses, by the depths."""
    poses = np.array([frame.T_world_camera for frame in frames])[matches.frames]
    reaches_m = (poses[..., :3, :3] @ matches.points_m[..., None])[..., 0]
    gaps_m, baselines = reaches_m[:, 0] - reaches_m[:, 1], poses[:, 1, :3, 3] - poses[:, 0, :3, 3]
    distances_m, lengths = np.linalg.norm(reaches_m, axis=-1).mean(1), np.square(baselines).sum(1) + 1e-18
    own = (gaps_m * baselines).sum(1) / lengths  # what each match would have it be
    trust = lengths / (distances_m**2 * (np.square(matches.depth_error).sum(1) + 4 * matches.angle_error**2))
    scale = np.median(own)
    for tolerance in _TOLERANCES:
        misfits = np.linalg.norm(gaps_m - scale * baselines, axis=1) / distances_m / tolerance
        scale = np.average(own, weights=trust / (1 + misfits**2) ** 2)
    return float(scale)


def agreement(frames: list[Frame], matches: Matches, scale: float) -> float:
    """The share of the matches that the poses explain, with leeway for each photo's own scale."""
    poses = np.array([frame.T_world_camera for frame in frames])
    loose = replace(matches, depth_error=2 * matches.depth_error)
    return float(
        (Poses(poses[:, :3, :3], scale * poses[:, :3, 3], np.zeros(len(poses))).misfits(loose) < INLIER).mean()
    )
