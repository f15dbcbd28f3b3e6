"""PBRS's cameras and renderings of SUNCG houses."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.linalg import polar

from data_tools.frames import Camera, move_points, transform
from data_tools.houses import Shot
from data_tools.seeding import digest
from data_tools.sources.notes import Harmless, Note
from data_tools.sources.trees import read_file, stamp

_WIDTH, _HEIGHT = 640, 480
_PLACES = ("", "pbrs/", "PBRS/")
_CAMERA_FOLDERS = ("camera", "camera_v2", "projects_camera")
_IMAGE_FOLDERS = ("renderings_ldr", "mlt", "mlt_v2")


@dataclass(frozen=True)
class Renders:
    """One house's."""

    camera_file: Path
    image_folder: Path | None
    usable: frozenset[int] | None  # the lines of the camera file that the good list names, if there is one

    def checksum(self) -> str:
        files = stamp(self.camera_file, *filter(None, [self.image_folder]))
        return digest(files, str(self.image_folder), self.usable and sorted(self.usable))

    def shots(self, T_world_house: np.ndarray, note: Note) -> list[Shot]:
        """Where the house has images, only the cameras that have one."""
        images = {path.name: path for path in self.image_folder.glob("*_mlt.png")} if self.image_folder else {}
        shots = []
        for number, line in enumerate(read_file(self.camera_file).decode("utf-8-sig", errors="replace").splitlines()):
            image = images.get(f"{number:06d}_mlt.png")
            if not line.strip() or (images and not image) or (self.usable is not None and number not in self.usable):
                continue
            try:
                shots.append(_shot(f"{number:06d}", line, T_world_house, image))
            except ValueError:
                cause = "it is not a position, a direction, an up and two half-angles"
                note("camera", f"on line {number + 1} of {self.camera_file}", ValueError(cause))
        return shots


def _shot(name: str, line: str, T_world_house: np.ndarray, image: Path | None) -> Shot:
    values = np.asarray_chkfinite(line.split(), float)
    if len(values) < 11 or not ((values[9:11] > 0) & (values[9:11] < 1.5)).all():
        raise ValueError(line)
    position, ahead, up = values[:9].reshape(3, 3)
    right = np.cross(ahead, up)
    axes = np.array([right, np.cross(ahead, right), ahead])
    R_house_camera = np.asarray_chkfinite(axes / np.linalg.norm(axes, axis=1, keepdims=True)).T
    R_world_house, _ = polar(T_world_house[:3, :3])
    fx, fy = (np.array([_WIDTH, _HEIGHT]) / 2 / np.tan(values[9:11])).tolist()
    pose = transform(R_world_house @ R_house_camera, move_points(T_world_house, position))
    camera = Camera(_WIDTH, _HEIGHT, fx, fy, _WIDTH / 2, _HEIGHT / 2)
    return Shot(name=name, camera=camera, T_world_camera=pose.tolist(), image_path=str(image or ""))


class Pbrs:
    def __init__(self, root: Path) -> None:
        def existing(*names: str) -> list[Path]:
            return [path for place in _PLACES for name in names if (path := root / f"{place}{name}").exists()]

        self.camera_folders, self._image_folders = existing(*_CAMERA_FOLDERS), existing(*_IMAGE_FOLDERS)
        self._good: dict[str, set[int]] | None = None
        for path in existing("data_goodlist_v2.txt")[:1]:
            self._good = defaultdict(set)
            for entry in read_file(path).decode("utf-8-sig", errors="replace").split():
                house, _, number = entry.rpartition("/")
                self._good[house].update([int(number)] if number.isdecimal() else [])

    def of_house(self, name: str, note: Note) -> Renders | None:
        cameras = next((p for folder in self.camera_folders if (p := folder / name / "room_camera.txt").exists()), None)
        images = next((folder / name for folder in self._image_folders if (folder / name).is_dir()), None)
        if images and not cameras:
            note("folder", images, Harmless(f"there is no camera/{name}/room_camera.txt for its images"))
        usable = None if self._good is None else frozenset(self._good[name])
        return Renders(cameras, images, usable) if cameras else None
