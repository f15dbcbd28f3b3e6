"""Matching a command's depth maps to its photos."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from data_tools.errors import InputError
from data_tools.sources.rgbd.maps import MAP_SUFFIXES


class DepthFiles:
    """One file for one photo, or a folder whose files have the photos' stems. It may be the photos' own folder."""

    def __init__(self, path: Path, photos: Sequence[Path]) -> None:
        self._path, self._by_stem = path, defaultdict[str, list[Path]](list)
        files = sorted(path.iterdir()) if path.is_dir() else [path]
        for file in files:
            if file.suffix.lower() in MAP_SUFFIXES:
                self._by_stem[file.stem].append(file)
        maps = {file.resolve() for file in files if file.suffix.lower() in MAP_SUFFIXES}
        stems = {photo.stem for photo in photos if photo.resolve() not in maps}
        self.photos = [
            photo for photo in photos if photo.resolve() not in maps or (path.is_dir() and photo.stem not in stems)
        ]
        if not path.is_dir() and len(self.photos) != 1:
            raise InputError(f"{path} is one photo's depth, but there are {len(self.photos)}. Give --depth a folder.")
        if len({photo.stem for photo in self.photos}) < len(self.photos):
            raise InputError(f"{path} is matched by stem, and two photos share one. Predict their folders apart.")

    def of(self, photo: Path) -> Path:
        if not self._path.is_dir():
            return self._path
        files = [file for file in self._by_stem[photo.stem] if file.resolve() != photo.resolve()]
        if not files:
            raise InputError(f"{self._path} has no depth map named {photo.stem} ({', '.join(MAP_SUFFIXES)}).")
        if len(files) > 1:
            raise InputError(f"Both {files[0]} and {files[1]} could be its depth. Move one away.")
        return files[0]
