"""Viewpoints in a room of a whole home, through any common lens: snapshots, and estate agents' photos."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from data_tools.frames import Camera
from data_tools.houses import Room
from data_tools.render.cameras import Scout, Viewpoint, camera_pose
from data_tools.render.stage import Stage
from data_tools.seeding import Random
from data_tools.taxonomy import PAPER_CLASSES

_LENSES_DEG = {(40, 55): 0.17, (55, 75): 0.5, (75, 120): 0.33}  # across the image, with their shares
_PORTRAIT_CHANCE = 0.12
_FIXTURES = ("counter", "stove", "refrigerator", "washer", "sink", "toilet", "bathtub", "fireplace")
_AIM_WEIGHTS = dict.fromkeys(PAPER_CLASSES, 3.0) | dict.fromkeys(_FIXTURES, 2.0) | {"lamp": 0.4, "rug": 0.3}
_CRAMPED = ("kitchen", "bathroom", "utility room", "hall")
_SHOWN_SHARE = 0.006  # of the image, for a thing to count as seen
_NEAR_SHARE = 0.12  # of the image, at most
_TRIES = 20  # for each lens and way of holding it


@dataclass(frozen=True)
class _Demands:
    crowd: int  # how many things must show
    near_m: float  # little of the image may be nearer than this
    median_m: float  # half of it must be further than this
    fixture_share: float = 0  # of the image, for the room's fixtures together


def choose_home_viewpoints(
    stage: Stage, room: Room, targets: Mapping[int, str], size: tuple[int, int], count: int, rng: Random
) -> Iterator[Viewpoint]:
    """Up to `count` views of `size` (width, height), some turned upright. `targets` gives placements' classes."""
    scout = Scout(stage, room)
    fixtures = [index for index, name in targets.items() if name in _FIXTURES]
    doorways_xz = np.array(stage.house.info.doorways_xz_m)
    usual = _Demands(2, 0.6, 1.25, 0.06 * bool(fixtures)) if room.kind in _CRAMPED else _Demands(3, 0.85, 1.8)
    if room.kind == "empty room":
        usual = _Demands(0, 1.0, 2.3)
    alike = Counter(targets.values())
    weights = np.array([_AIM_WEIGHTS.get(name, 1.0) / alike[name] for name in targets.values()])
    for demands in (
        *[usual] * (4 * count),
        *[_Demands(1, 0.4, 0.9, usual.fixture_share / 2)] * (3 * count),
        *[_Demands(0, 0.25, 0.5)] * count,
    ):
        camera, lens_deg = _random_camera(size, rng)
        agent_chance = (0.5 if lens_deg > 75 else 0.22) + 0.3 * (room.kind == "empty room")
        if not targets or rng.chance(agent_chance):
            target, poses = None, _agent_poses(scout, room, doorways_xz, rng)
        else:
            target = int(rng.choice(list(targets), p=weights / weights.sum()))
            poses = _snapshot_poses(scout, room, doorways_xz, scout.centres[target], np.radians(lens_deg), rng)
        for pose in poses:
            shares, depth_m = scout.preview(viewpoint := Viewpoint(camera, pose))
            shown = shares >= _SHOWN_SHARE
            has_room = (depth_m < demands.near_m).mean() < _NEAR_SHARE and np.median(depth_m) > demands.median_m
            has_things = shown[list(targets)].sum() >= demands.crowd and shares[fixtures].sum() >= demands.fixture_share
            if has_room and has_things and (target is None or shown[target]):
                yield viewpoint
                count -= 1
                break
        if not count:
            return


def _random_camera(size: tuple[int, int], rng: Random) -> tuple[Camera, float]:
    """And its field of view across the image, in degrees."""
    lens_deg = rng.uniform(*list(_LENSES_DEG)[rng.choice(len(_LENSES_DEG), p=list(_LENSES_DEG.values()))])
    focal_px, (width, height) = size[0] / 2 / np.tan(np.radians(lens_deg) / 2), size
    if rng.chance(_PORTRAIT_CHANCE):  # the same lens, turned; but no narrower than the narrowest
        width, height = height, width
        focal_px = min(focal_px, width / 2 / np.tan(np.radians(min(_LENSES_DEG)[0]) / 2))
    return Camera.centred(width, height, focal_px), float(np.degrees(2 * np.arctan(width / 2 / focal_px)))


def _snapshot_poses(
    scout: Scout, room: Room, doorways_xz: np.ndarray, aim: np.ndarray, field_of_view: float, rng: Random
) -> Iterator[np.ndarray]:
    """From anywhere, loosely aimed at a point, and tilted down."""
    is_cramped, usual_tilt_deg = room.kind in _CRAMPED, 22 if room.kind == "bathroom" else 11
    height, tilt = rng.triangular(1.1, 1.45, 1.75), np.radians(rng.triangular(0, usual_tilt_deg, 30))
    roll = np.radians(rng.normal(0, 1.5))
    for _ in range(2 * _TRIES):
        position = scout.random_position(height, rng)
        if in_doorway := is_cramped and len(doorways_xz) and rng.chance(0.2):
            position[::2] = _in_a_doorway(doorways_xz, rng)
        x, _, z = aim - position
        is_free = scout.is_clear_of_things(position) if in_doorway else scout.is_free(position)
        if is_free and np.hypot(x, z) > (0.9 if is_cramped else 1.2):
            yield camera_pose(position, np.arctan2(x, z) + rng.uniform(-0.35, 0.35) * field_of_view, tilt, roll)


def _agent_poses(scout: Scout, room: Room, doorways_xz: np.ndarray, rng: Random) -> Iterator[np.ndarray]:
    """From a corner or a doorway, across the room, and level or nearly so."""
    height, is_levelled = rng.uniform(1.1, 1.65), rng.chance(0.45)
    tilt, roll = np.radians(rng.normal((0, 0), 0.4) if is_levelled else rng.normal((3, 0), (4.5, 0.8)))
    corners = np.array(room.outline_xz_m)
    middle = (corners.min(0) + corners.max(0)) / 2
    for _ in range(_TRIES):
        if in_doorway := len(doorways_xz) and rng.chance(0.4):
            xz = _in_a_doorway(doorways_xz, rng)
        else:
            corner = corners[rng.integers(len(corners))]
            xz = corner + np.sign(middle - corner) * rng.uniform(0.15, 0.7, 2)
        position = np.insert(xz, 1, room.floor_y_m + height)
        if scout.is_clear_of_things(position) if in_doorway else scout.is_free(position):
            yield camera_pose(position, np.arctan2(*(middle - xz)) + rng.normal(0, 0.22), tilt, roll)


def _in_a_doorway(doorways_xz: np.ndarray, rng: Random) -> np.ndarray:
    return doorways_xz[rng.integers(len(doorways_xz))] + rng.uniform(-0.08, 0.08, 2)
