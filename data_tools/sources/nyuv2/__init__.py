"""NYU Depth V2's labelled frames, with Guo and Hoiem's 3D annotations."""

import re
from functools import partial
from pathlib import Path

import h5py
import numpy as np
from scipy.io import loadmat

from data_tools.errors import InputError, explain
from data_tools.seeding import digest
from data_tools.settings import Settings, Split
from data_tools.sources.items import Item, Listing, Problems
from data_tools.sources.notes import Harmless
from data_tools.sources.nyuv2.annotations import read_models
from data_tools.sources.nyuv2.frames import read_frame, read_strings
from data_tools.sources.trees import stamp, visible

_LABELLED = "nyu_depth_v2_labeled.mat"


def list_nyuv2(
    path: Path, settings: Settings, splits_file: Path | None = None, annotations: Path | None = None
) -> Listing:
    """`path` is the labelled file, or its folder. Validation scenes are drawn from the official training split."""
    labelled = (path if path.is_file() else path / _LABELLED).absolute()
    scenes = _read_scenes(labelled)
    official = _read_splits(splits_file or labelled.with_name("splits.mat"))
    folder = annotations or labelled.parent
    patterns = ("*.mat", "mat/*.mat", "*/mat/*.mat")
    found = [
        (re.match(r"(\d+)[_.]", file.name), file) for pattern in patterns for file in visible(folder.glob(pattern))
    ]
    files = {int(match[1]): file.absolute() for match, file in found if match}
    if not files:
        raise InputError(
            f"There are no 3D annotations in {folder}: Guo and Hoiem's mat folder, with files such as 1_kitchen.mat. "
            "Name it with --annotations DIR."
        )

    models, photos, problems = [], [], Problems()
    for match, file in found:
        if match and (namesake := files[int(match[1])]) != file.absolute():
            problems.note("file", file, Harmless(f"{namesake} is of the same frame"))
        elif not match and file.name not in (labelled.name, "splits.mat") and file != splits_file:
            problems.note("file", file, Harmless("its name doesn't start with a frame's number"))
    for number in sorted({*range(1, len(scenes) + 1), *official, *files}):
        subject = f"{number} ({files[number]})" if number in files else number
        if not 1 <= number <= len(scenes):
            problems.note("frame", subject, Harmless(f"{labelled} has only {len(scenes)} frames"))
        elif number not in official:
            problems.note("frame", subject, Harmless("it is in neither split"))
        elif number not in files:
            problems.note("annotation", f"of frame {number}", FileNotFoundError(f"it is not in {folder}"))
    for number, split in sorted(official.items()):
        if number not in files or number > len(scenes):
            continue
        file, scene, key = files[number], scenes[number - 1], f"nyuv2/{number:04d}"
        if split == "train" and settings.split_of(scene) == "val":
            split = "val"
        models.append(Item(str(file), key, (key,), digest(key, stamp(file)), partial(read_models, file, key)))
        read = partial(read_frame, labelled, number - 1, file, key, scene, split)
        photos.append(Item(str(file), f"{number:04d}", (key,), digest(key, split, stamp(file, labelled)), read))
    return Listing(models, photos=photos, problems=problems)


def _read_scenes(labelled: Path) -> list[str]:
    """Which room each frame shows."""
    if not labelled.is_file():
        raise InputError(f"{labelled} doesn't exist.")
    try:
        with h5py.File(labelled, "r") as file:
            frames = range(1, len(file["images"]) + 1)
            return read_strings(file, "scenes") if "scenes" in file else [f"frame-{number}" for number in frames]
    except (OSError, KeyError, ValueError, TypeError) as error:
        raise InputError(f"{labelled} can't be read as NYU Depth V2's labelled file: {explain(error)}") from error


def _read_splits(path: Path) -> dict[int, Split]:
    """By one-based frame number."""
    if not path.is_file():
        raise InputError(f"{path} doesn't exist. It is a separate download; name it with --splits FILE.")
    try:
        stored = loadmat(path)
        train, test = (set(np.ravel(stored[key]).astype(int).tolist()) for key in ("trainNdxs", "testNdxs"))
    except Exception as error:  # scipy's parser fails on damaged files in every way imaginable
        raise InputError(f"{path} can't be read as NYU's split: {explain(error)}") from error
    if train & test or min(train | test, default=0) < 1:
        raise InputError(f"{path} must number frames from 1, and put none in both splits.")
    return {number: "test" if number in test else "train" for number in train | test}
