"""Fitting each object to the class and depth maps, and to what holds it up.

A piece moves along its line of sight, toward the map's depth. Closed furniture and flat things are their boxes, so
their faces are then fitted too. The network knows sizes better than the maps do, so those change only reluctantly.
"""

from dataclasses import dataclass

import numpy as np

from data_tools.taxonomy import TAXONOMY, form_of
from f3dkit.methods.lift.inference.box_fit import Evidence, Freedom, fit_faces
from f3dkit.methods.lift.inference.boxes import HIGH, LOW, UprightBoxes, X, Y, Z, axes_of, ray_spans
from f3dkit.methods.lift.inference.cells import Cells
from f3dkit.methods.lift.inference.floor import stand
from f3dkit.scene import OCCUPIED
from f3dkit.scene.shell import Shell, segment_hits, wall_hits

_MIN_CELLS = 1.5
_NEIGHBOURHOOD = 2.5  # tokens around an object's 2D box, whose cells may show that it isn't there
_BEHIND_ROOM = 1.25  # the room's own surfaces are behind all things, so they rule one out to this share of their depth
_KIN_COST, _CLUTTER_COST = 0.15, 0.3
_SLACK_M, _SLACK_SHARE = 0.05, 0.1  # of a face: a length, and a share of the box's side
_STIFFNESS = {"box": 0.5, "flat": 0.1}  # the maps show all of a flat thing, but not the back of a box
_SQUARING = np.radians(25)
_MAX_WALL_GAP_M = {True: 0.25, False: 0.6}  # that is closed behind furniture that stands, or that hangs
_MAX_DOOR_OFFSET, _MAX_HUNG_OFFSET = 0.12, 0.4  # in log depth, from the wall; a door that is farther off stands open
# How far a flat thing's back and front lie in front of its wall. Doors and windows pass through theirs.
_FLAT_OFFSETS_M = {"door": (-0.04, 0.02), "window": (-0.08, 0.02), "curtain": (0.04, 0.14)}
_HUNG_OFFSETS_M, _RUG_HEIGHT_M = (0.0, 0.035), 0.015
_LEAF_THICKNESS_M = 0.08  # at most, of a flat thing that is on no wall, such as an open door
_MIN_HEIGHT_M = 0.05
_SHAPE_SAMPLES = 24
_MAP_DEPTH_SHARE = 0.2  # of the way, in log, that a shape moves toward a predicted map's depth
_ZOOM_TO_WALL = (0.8, 1.25)  # the least and the most; beyond that, the piece's depth gives
_MIN_ZOOM_INTO_VIEW = 0.7


@dataclass(frozen=True, eq=False)
class Placer:
    """Changes `boxes` in place. Every array has a row for each object."""

    boxes: UprightBoxes
    names: list[str]
    box_2d: np.ndarray  # (N, 4) in tokens
    masks: np.ndarray  # (N, cells)
    standing: np.ndarray  # (N,) bool
    cells: Cells
    shell: Shell

    def place(self, row: int, voxels: np.ndarray) -> None:
        name, form = self.names[row], form_of(self.names[row])
        if form == "free":
            self._move_to_depth(row, voxels)
        elif name == "rug":
            self._lay_on_floor(row)
        elif form == "box" or not self._hang_on_wall(row):
            self._square_to_walls(row)
            self._move_to_depth(row, voxels)
            self._fit(row, {(LOW, Y): -self.shell.camera_height_m} if self.standing[row] else {})
            if form == "box":
                self._back_to_wall(row)
            else:
                thinner = 2 * self.boxes.size_m[row, ::2].argmin()
                self.boxes.size_m[row, thinner] = min(self.boxes.size_m[row, thinner], _LEAF_THICKNESS_M)

    def _move_to_depth(self, row: int, voxels: np.ndarray) -> None:
        own = np.flatnonzero(self.masks[row] > 0.5)
        rays, faces_m = self.cells.rays[own], self.boxes.faces_m(row)
        depth_m = shape_depth_m(rays @ axes_of(self.boxes.front_heading[row]).T, faces_m, voxels > OCCUPIED)
        if (is_hit := np.isfinite(depth_m)).sum() < _MIN_CELLS:
            return
        share = 1 if self.cells.is_measured else _MAP_DEPTH_SHARE
        zoom = np.median(self.cells.depth_m[own][is_hit] / depth_m[is_hit]) ** share
        in_front = np.median(wall_hits(rays, self.shell.outline_m)[0][is_hit] / depth_m[is_hit])
        faces_m *= min(zoom, max(0.97 * in_front, _MIN_ZOOM_INTO_VIEW))
        self.boxes.set_faces(row, faces_m)
        if self.standing[row]:
            stand(self.boxes, row, self.shell.camera_height_m)

    def _lay_on_floor(self, row: int) -> None:
        self._square_to_walls(row)
        floor_m = -self.shell.camera_height_m
        depth_m = floor_m / self.cells.rays[:, Y].clip(max=-0.05)
        self._fit(row, {(LOW, Y): floor_m, (HIGH, Y): floor_m + _RUG_HEIGHT_M}, depth_m)

    def _hang_on_wall(self, row: int) -> bool:
        """On the wall that most of its cells lie in front of, unless it is too far from that."""
        name, weights = self.names[row], self.masks[row] + 1e-3 * self._is_near(row, 0)
        wall_depth_m, walls = wall_hits(self.cells.rays, self.shell.outline_m)
        if not (weights := weights * np.isfinite(wall_depth_m)).any():
            return False
        wall = np.bincount(walls, weights).argmax()
        heading, weights = self.shell.wall_headings()[wall], weights * (walls == wall)
        ends_m = np.insert(self.shell.outline_m[wall : wall + 2], 1, 0, axis=1) @ axes_of(heading).T
        plane_m, toward_wall = ends_m[0, Z], (self.cells.rays @ axes_of(heading)[Z]).clip(max=-0.02)
        offsets = np.abs(np.log(np.abs(plane_m / toward_wall / self.cells.depth_m).clip(min=1e-3)))
        if np.average(offsets, weights=weights) > (_MAX_DOOR_OFFSET if name == "door" else _MAX_HUNG_OFFSET):
            return False
        width_m = self.boxes.size_m[row, ::2].max()
        self.boxes.front_heading[row], self.boxes.size_m[row, X] = heading, width_m
        faces_m = self.boxes.faces_m(row)
        faces_m *= np.clip(plane_m / min(faces_m[:, Z].mean(), -0.02), 0.6, 1.6)
        self.boxes.set_faces(row, faces_m)
        back_m, front_m = plane_m + np.array(_FLAT_OFFSETS_M.get(name, _HUNG_OFFSETS_M))
        fixed = {(LOW, Z): back_m, (HIGH, Z): front_m} | (
            {(LOW, Y): -self.shell.camera_height_m} if name == "door" else {}
        )
        self._fit(row, fixed, np.abs(front_m / toward_wall).clip(min=0.05))
        faces_m = self.boxes.faces_m(row)
        within_m = faces_m[:, X].clip(*np.sort(ends_m[:, X]))
        faces_m[:, X] = within_m if np.ptp(within_m) > 0.05 else faces_m[:, X]
        faces_m[HIGH, Y] = max(min(faces_m[HIGH, Y], self.shell.ceiling_m), faces_m[LOW, Y] + _MIN_HEIGHT_M)
        self.boxes.set_faces(row, faces_m)
        return True

    def _square_to_walls(self, row: int) -> None:
        if len(headings := self.shell.wall_headings()):
            longest = np.linalg.norm(np.diff(self.shell.outline_m, axis=0), axis=1).argmax()
            misturn = (self.boxes.front_heading[row] - headings[longest] + np.pi / 4) % (np.pi / 2) - np.pi / 4
            if abs(misturn) < _SQUARING:
                self.boxes.front_heading[row] -= misturn

    def _back_to_wall(self, row: int) -> None:
        """Slide it along its line of sight until it touches a wall that is near. What hangs may turn to a wall."""
        outline_m, (least_depth_m, _) = self.shell.outline_m, TAXONOMY[self.names[row]].depth_m
        if len(outline_m) < 2:
            return
        for turn in (0, 1, 3, 2):
            turned = UprightBoxes(
                self.boxes.centre_m[[row]],
                self.boxes.size_m[[row], :: -1 if turn % 2 else 1],
                self.boxes.front_heading[[row]] + turn * np.pi / 2,
            )
            faces_m, front = turned.faces_m(0), axes_of(turned.front_heading[0])[Z]
            start_m = (turned.centre_m[0] + front * (turned.size_m[0, Z] / 2 + 0.3))[::2]
            reach_m = segment_hits(-front[::2], outline_m[:-1] - start_m, outline_m[1:] - start_m)
            is_parallel = np.cos(self.shell.wall_headings() - turned.front_heading[0]) > 0.999
            wall_m = start_m @ front[::2] - np.where(is_parallel, reach_m, np.inf).min()
            if faces_m[LOW, Z] - wall_m < _MAX_WALL_GAP_M[bool(self.standing[row])]:
                if max(wall_m, faces_m[LOW, Z]) < 0:
                    faces_m *= np.clip(wall_m / faces_m[LOW, Z], *_ZOOM_TO_WALL)
                    if self.standing[row]:
                        floor_m = -self.shell.camera_height_m
                        faces_m[:, Y] = floor_m, max(faces_m[HIGH, Y], floor_m + _MIN_HEIGHT_M)
                faces_m[:, Z] = wall_m, max(faces_m[HIGH, Z], wall_m + least_depth_m / 2)
                self.boxes.front_heading[row] = turned.front_heading[0]
                return self.boxes.set_faces(row, faces_m)
            if self.standing[row]:
                return

    def _fit(self, row: int, fixed_m: dict[tuple[int, int], float], depth_m: np.ndarray | None = None) -> None:
        """With some faces fixed. `depth_m` is where the cells' rays meet the object's plane, if that is known."""
        cells, axes, own = self.cells, axes_of(self.boxes.front_heading[row]), self.masks[row]
        faces_m, size_range_m = self.boxes.faces_m(row), _size_range_m(self.names[row])
        slack_m = np.tile(_SLACK_M + _SLACK_SHARE * self.boxes.size_m[row], (2, 1))
        for (side, axis), value_m in fixed_m.items():
            faces_m[side, axis], slack_m[side, axis] = value_m, 0
        faces_m[HIGH] = np.where(slack_m[HIGH] > 0, np.maximum(faces_m[HIGH], faces_m[LOW] + 0.02), faces_m[HIGH])
        if own.sum() >= _MIN_CELLS:
            of_room = cells.chance_of("floor", "wall", "ceiling")
            of_kin = cells.chance_of_kin()[:, cells.classes.index(self.names[row])]
            evidence = Evidence(
                rays=cells.rays @ axes.T,
                depth_m=cells.depth_m if depth_m is None else depth_m,
                own=own,
                clear_until_m=cells.depth_m * np.where(of_room > 0.5, _BEHIND_ROOM, 1.02 if depth_m is None else 1.08),
                clear_cost=1 - own - (1 - _KIN_COST) * (of_kin - own) - (1 - _CLUTTER_COST) * cells.chance_of("other"),
            )[self._is_near(row, _NEIGHBOURHOOD)]
            points_m = evidence.rays * evidence.depth_m[:, None]
            seen_m = np.quantile(points_m, (0.05, 0.95), axis=0, weights=evidence.own**2, method="inverted_cdf")
            around_m = np.array([np.minimum(faces_m[LOW], seen_m[LOW]), np.maximum(faces_m[HIGH], seen_m[HIGH])])
            start_m = np.where(slack_m > 0, around_m, faces_m)
            freedom = Freedom(faces_m, slack_m, size_range_m, _STIFFNESS[form_of(self.names[row])])
            faces_m = fit_faces(evidence, freedom, start_m)
        self.boxes.set_faces(row, faces_m)

    def _is_near(self, row: int, margin: float) -> np.ndarray:
        low, high = self.box_2d[row, :2] - margin - 0.25, self.box_2d[row, 2:] + margin + 0.25
        return ((self.cells.centres >= low) & (self.cells.centres <= high)).all(1)


def shape_depth_m(rays: np.ndarray, faces_m: np.ndarray, grid: np.ndarray) -> np.ndarray:
    """The depth at which (n, 3) rays, in a box's axes, first meet a filled cell of its grid; infinite if never."""
    enters, leaves = ray_spans(rays, faces_m)
    near_m, far_m = enters.max(1).clip(min=0.05), leaves.min(1)
    depths_m = np.linspace(near_m, far_m, _SHAPE_SAMPLES, axis=1)
    shares = (rays[:, None] * depths_m[..., None] - faces_m[LOW]) / (faces_m[HIGH] - faces_m[LOW])
    is_filled = grid[*np.moveaxis((shares * len(grid)).clip(0, len(grid) - 1).astype(int), -1, 0)]
    return np.where(is_filled & (near_m < far_m)[:, None], depths_m, np.inf).min(1, initial=np.inf)


def _size_range_m(name: str) -> np.ndarray:
    """Somewhat beyond what is usual. The front may be wrong, so width and depth share their limits."""
    width_m, height_m, depth_m = np.array(TAXONOMY[name].size_range_m)
    across_m = min(width_m[LOW], depth_m[LOW]), max(width_m[HIGH], depth_m[HIGH])
    return np.array([across_m, height_m, across_m]).T * [[0.7], [1.3]]
