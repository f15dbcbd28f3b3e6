"""The steps of a scan: read each photo, place them all, and assemble the room."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from data_tools.errors import InputError
from data_tools.frames import Camera
from data_tools.photos import shrunk
from f3dkit.predict.measured import depth_fault, levelled_by_depth, with_measured_depth
from f3dkit.predict.model import Surveyor
from f3dkit.predict.observation import NotARoomError, Observation, depth_refusal
from f3dkit.scan.assembly import Chooser, Origin, assembled
from f3dkit.scan.frame import Frame, looks_like_a_room
from f3dkit.scan.poses import posed
from f3dkit.scan.poses.levelling import mean_direction, on_floor, up_by_flat_surfaces
from f3dkit.scan.poses.matches import Matches
from f3dkit.scan.poses.registration import register
from f3dkit.scan.poses.triangulation import correct_depths
from f3dkit.scan.progress import progress
from f3dkit.scene import Scene
from f3dkit.scene.scene import ScaleSource

MAX_BARE_PHOTOS, MAX_POSED_FRAMES = 30, 500
LEFT_OUT = "photo-left-out"  # a warning's code
_KEPT_SIDE_PX, _KEPT_OF_MANY_PX = 1024, 640
_SAME_LENS = 0.3  # in log; estimated focal lengths this near their median, in photos of one size, are one lens's
_METRIC = {False: 0.22, True: 0.06}  # in log: poses whose unit is this near a metre, by predicted or measured depth
_MIN_AGREEMENT = 0.2  # the share of matches that poses must explain
_SURE_MATCHES = 100  # that agree, to overrule a metre that fits passably
_MIN_SPREAD_M = 0.1  # with less, the cameras only turn, and their unit can't be told


@dataclass(frozen=True)
class Source:
    """A photo that is read when its turn comes, so that a long walk is never in memory at once."""

    name: str
    read: Callable[[], Observation]
    folder: str = ""  # from which `name` leads to it


@dataclass(eq=False)
class Scan:
    frames: list[Frame] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # a message for each photo, which names it
    depth_faults: list[str] = field(default_factory=list)  # likewise, for photos that are used without their depth

    folders: set[str] = field(default_factory=set)  # that the files lie in, which a scene that is shared needn't tell

    def read(self, model: Surveyor, sources: Sequence[Source], force: bool) -> None:
        side_px = _KEPT_SIDE_PX if len(sources) <= MAX_BARE_PHOTOS else _KEPT_OF_MANY_PX
        for source in progress(sources, "Reading"):
            self.folders.add(source.folder)
            try:
                seen = source.read()
            except InputError as error:
                self.left_out.append(str(error))
                continue
            pixels = shrunk(seen.photo.pixels, side_px)
            survey = model.survey(seen.photo.pixels, seen.camera, seen.intrinsics_source)
            frame = Frame(source.name, pixels, survey, survey.maps(survey.camera))
            frame.T_world_camera = np.eye(4) if seen.T_world_camera is None else seen.T_world_camera.copy()
            if seen.depth and (fault := depth_fault(frame.maps, seen.depth.depth_m)):
                self.depth_faults.append(str(depth_refusal(seen.depth.name, fault)))
            elif seen.depth:
                frame.maps = levelled_by_depth(with_measured_depth(frame.maps, seen.depth.depth_m), seen.depth.depth_m)
            self.frames.append(frame)
        self._check(force)

    def place_by_poses(self, name: str, may_be_metric: bool) -> ScaleSource:
        frames = self.frames
        measured = [frame for frame in frames if frame.maps.is_measured]
        posed.turn_upright(frames, mean_direction(np.array([own.rotation @ own.maps.up for own in measured or frames])))
        for frame in frames:
            if not frame.maps.is_measured:
                frame.maps = frame.survey.maps(frame.maps.camera, frame.maps.up)
        matches = posed.matches_of(frames)
        scale = None if matches is None else _scale_of_poses(frames, matches, name, may_be_metric)
        for frame in frames:
            frame.eye_m[:] *= scale or 1
        if matches is not None:
            predicted = [frame.maps for frame in frames]
            correct_depths(frames, matches, knows_floor=False)
            if not measured:
                posed.turn_upright(frames, up_by_flat_surfaces(frames))
            on_floor(frames)
            for frame, maps in zip(frames, predicted, strict=True):
                frame.maps = replace(maps, up=frame.maps.up)
            correct_depths(frames, matches, knows_floor=True)
        else:
            on_floor(frames)
        return "depth" if measured else "poses" if scale == 1 else "estimated"

    def place_by_matches(self) -> ScaleSource:
        self._share_lenses()
        placed, matches = register(self.frames)
        if matches is None:
            raise InputError(
                "No two of the photos could be joined. Let each share a third of its view with another, "
                "or use `f3d predict` for each alone."
            )
        cause = "shares too little with the other photos to be placed"
        self.left_out += [f"{frame.name} {cause}." for frame in self.frames if frame not in placed]
        self.frames = placed
        on_floor(placed)
        correct_depths(placed, matches, knows_floor=True)
        return "depth" if any(frame.maps.is_measured for frame in placed) else "estimated"

    def scene(self, scale_source: ScaleSource, min_score: float, choose: Chooser | None) -> Scene:
        origin = Origin(self.frames[0].maps.camera, "pinhole", self.frames[0].T_world_camera)
        scene = assembled(self.frames, origin, scale_source, min_score, choose)
        for code, messages in ((LEFT_OUT, self.left_out), ("depth-left-out", self.depth_faults)):
            for message in messages:
                scene = scene.with_warning(code, _without_folders(message, self.folders))
        return scene

    def _check(self, force: bool) -> None:
        """A close-up may look like no room, and its depth like no prediction, so only a majority is refused."""
        if not self.frames:
            raise InputError(f"None of the photos can be used. {self.left_out[0]}")
        if len(self.depth_faults) > sum(frame.maps.is_measured for frame in self.frames):
            raise InputError(f"{self.depth_faults[0]} So it is with {len(self.depth_faults)} of the maps.")
        check_is_room(self.frames, "The photos don't", force)

    def _share_lenses(self) -> None:
        """Many estimates of one lens are better than one. A photo may be held upright."""
        alike = defaultdict(list)
        for frame in self.frames:
            if frame.survey.source == "estimated" and not frame.maps.is_measured:
                alike[frozenset((frame.maps.camera.width, frame.maps.camera.height))].append(frame)
        for frames in alike.values():
            focal_px = float(np.median([frame.maps.camera.fx for frame in frames]))
            for frame in frames:
                if abs(np.log((camera := frame.maps.camera).fx / focal_px)) < _SAME_LENS:
                    frame.maps = frame.survey.maps(Camera.centred(camera.width, camera.height, focal_px))


def _without_folders(message: str, folders: set[str]) -> str:
    for folder in sorted(folders - {"", "."}, key=len, reverse=True):
        message = message.replace(folder + os.sep, "")
    return message


def _scale_of_poses(frames: list[Frame], matches: Matches, name: str, may_be_metric: bool) -> float:
    """The metres in their unit, which is exactly 1 if they seem to be in metres."""
    scale = abs(posed.metres_per_unit(frames, matches)) if len(matches) else 1
    agreement = posed.agreement(frames, matches, scale) if len(matches) else 0
    if agreement < _MIN_AGREEMENT:
        raise InputError(
            f"The poses in {name} don't fit its photos, or those hardly overlap. Each transform_matrix must take the "
            "camera to the world, with the camera's x right, y up and z backward."
        )
    has_moved = scale * np.linalg.norm(np.std([frame.eye_m for frame in frames], axis=0)) > _MIN_SPREAD_M
    is_near_one = abs(np.log(scale + 1e-9)) < _METRIC[any(frame.maps.is_measured for frame in frames)]
    is_unsure = agreement * len(matches) < _SURE_MATCHES and posed.agreement(frames, matches, 1) > agreement / 2
    return 1 if may_be_metric and has_moved and (is_near_one or is_unsure) else scale


def check_is_room(frames: list[Frame], subject: str, force: bool) -> None:
    if not force and not looks_like_a_room(frames):
        raise NotARoomError(f"{subject} look like a room. Use --force (force=True in Python) to go on anyway.")
