"""A folder of photos with depth maps and class maps: images/, depth/ and labels/, matched by name."""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

from data_tools.errors import InputError
from data_tools.frames import Camera
from data_tools.photos import PHOTO_SUFFIXES, read_photo
from data_tools.seeding import digest
from data_tools.settings import Settings, Split
from data_tools.sources.items import Item, Listing, Problem, Problems
from data_tools.sources.notes import Doubt, Harmless
from data_tools.sources.rgbd.frames import Capture, Frame, read_frame
from data_tools.sources.rgbd.groups import room_groups
from data_tools.sources.rgbd.mapping import read_mapping
from data_tools.sources.rgbd.maps import MAP_SUFFIXES
from data_tools.sources.trees import file_checksum, stamp

_VERSION = 1  # raise it with any change to what is made of a frame
_PHOTOS_TO_AGREE = 5  # on the size that the intrinsics are for


def list_rgbd(
    folder: Path,
    settings: Settings,
    camera_of_size: Callable[[int, int], Camera],
    labels: str | None = None,
    metres_per_unit: float | None = None,
    split: Split | None = None,
) -> Listing:
    """`camera_of_size` gives the one camera, from the photos' width and height.

    `labels` is a built-in mapping's name, or a file. Without `split`, each group of photos is hashed into one.
    """
    folder, problems = folder.resolve(), Problems()
    images = _files_by_name(folder / "images", PHOTO_SUFFIXES, problems)
    depths = _files_by_name(folder / "depth", MAP_SUFFIXES, problems)
    class_maps = _files_by_name(folder / "labels", MAP_SUFFIXES, problems)
    if not images:
        raise InputError(f"There are no photos in {folder / 'images'}. It must lie beside depth/, labels/ or both.")
    if not depths and not class_maps:
        raise InputError(f"{folder} has no depth/ or labels/ folder with {', '.join(MAP_SUFFIXES)} files.")
    if class_maps and labels is None:
        raise InputError(f"Say what the values in {folder / 'labels'} mean, with --labels nyu40 or --labels FILE.toml.")
    if labels is not None and not class_maps:
        raise InputError(f"--labels was given, but there are no class maps in {folder / 'labels'}.")
    mapping = None if labels is None else read_mapping(labels, settings.classes)
    size = _usual_size(list(images.values()))
    camera = camera_of_size(*size)
    capture = Capture((camera.fx, camera.fy, camera.cx, camera.cy), mapping, metres_per_unit)

    for kind, subfolder, maps in (("depth map", "depth", depths), ("class map", "labels", class_maps)):
        problems += [_absent(kind, path, "no photo has its name") for name, path in maps.items() if name not in images]
        if maps:
            problems += [_absent(kind, f"of {images[name]}", "there is none") for name in images if name not in maps]
        else:
            problems.note("folder", folder / subfolder, Doubt(f"it is missing or empty, so no photo has a {kind}"))

    photos, by_content = [], dict[str, Path]()
    for name, group in room_groups(list(images)).items():
        frame = Frame(images[name], depths.get(name), class_maps.get(name))
        if not frame.depth and not frame.labels:
            problems.append(_absent("photo", frame.image, "it has neither a depth map nor a class map"))
            continue
        try:
            content = file_checksum(frame.image)
        except OSError as error:
            problems.note("photo", frame.image, error)
            continue
        if by_content.setdefault(content, frame.image) != frame.image:
            problems.append(_absent("photo", frame.image, f"it is a copy of {by_content[content]}"))
            continue
        own_split, maps_stamp = split or settings.split_of(group), stamp(*filter(None, (frame.depth, frame.labels)))
        group = f"{folder.name}/{group}"
        checksum = digest(_VERSION, content, maps_stamp, repr(capture), group, own_split)
        read = partial(read_frame, frame, capture, size, group, own_split)
        photos.append(Item(str(frame.image), name, (f"rgbd/{content}", digest(str(frame.image))), checksum, read))
    return Listing(photos=photos, problems=problems)


def _usual_size(images: list[Path]) -> tuple[int, int]:
    """The commonest width and height among the first photos that can be read."""
    errors, sizes = [], Counter[tuple[int, int]]()
    for path in images:
        try:
            height, width, _ = read_photo(path).pixels.shape
            sizes[width, height] += 1
        except InputError as error:
            errors.append(error)
        if max(sizes.values(), default=0) == _PHOTOS_TO_AGREE:
            break
    if not sizes:
        raise InputError(f"No photo can be read. {errors[0]}")
    return sizes.most_common(1)[0][0]


def _absent(kind: str, subject: object, cause: str) -> Problem:
    return Problem.of(kind, subject, Harmless(cause))


def _files_by_name(folder: Path, suffixes: tuple[str, ...], problems: list[Problem]) -> dict[str, Path]:
    """By their path within the folder, without the suffix."""
    found = defaultdict(list)
    for path in sorted(folder.rglob("*", recurse_symlinks=True)):
        inner = path.relative_to(folder)
        if path.is_dir() or any(part.startswith((".", "__MACOSX")) for part in inner.parts):
            continue
        if not path.is_file():
            problems.append(Problem.of("file", path, ValueError("it is a broken link, or not a plain file")))
        elif path.suffix.lower() in suffixes:
            found[inner.with_suffix("").as_posix()].append(path)
        else:
            problems.append(_absent("file", path, f"it is not one of {', '.join(suffixes)}"))
    for first, *others in found.values():
        if others:
            raise InputError(f"{first} and {others[0].name} have one name, and files are matched by name. Keep one.")
    return {name: paths[0] for name, paths in found.items()}
