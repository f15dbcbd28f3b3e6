"""Photos with 3D boxes, in Omni3D's format."""

import json
import posixpath
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, Field

from data_tools.cuboids import cuboid, projected_bounds
from data_tools.errors import InputError, explain
from data_tools.frames import Camera, wxyz_from_matrix
from data_tools.photos import read_photo, shrunk
from data_tools.seeding import digest
from data_tools.settings import Settings, Split
from data_tools.sources.items import Item, Listing, Problem, Reading
from data_tools.sources.omni3d_scenes import dataset_of, scene_of
from data_tools.sources.splits import split_named_in
from data_tools.sources.trees import Disk, file_checksum, read_file, visible
from data_tools.store.views import EncodedView
from data_tools.views import Objects, Omni3DLabels, View

MAX_JSON_BYTES = 2 * 2**30
MAX_STORED_SIDE = 2048
_TEST_THIRD = 0.33333333  # as the official settings spell it
_TEST_HEIGHTS = (0.0625, 1.5)  # of a 2D box, over its image's

Front = Literal["+x", "-x", "+z", "-z", "unknown"]
_FRONTS = {"+x": (1, 0, 0), "-x": (-1, 0, 0), "+z": (0, 0, 1), "-z": (0, 0, -1), "unknown": (1, 0, 0)}
_UP = np.array([0, -1, 0])  # in Omni3D's object frame
_SYNONYMS = {"tv": "television", "couch": "sofa"}


class _Image(BaseModel, coerce_numbers_to_str=True):
    file_path: str
    width: int = Field(gt=0)
    height: int = Field(gt=0)
    K: list[list[float]]
    group: str | None = None


class _Annotation(BaseModel):
    """-1 means unavailable, for a whole field or inside one."""

    category_name: str
    center_cam: Any
    dimensions: Any  # spans the local z, y and x
    R_cam: Any
    bbox2D_tight: Any = -1
    bbox2D_trunc: Any = -1
    bbox2D_proj: Any = -1
    valid3D: bool = True
    behind_camera: bool = False
    lidar_pts: float = -1
    segmentation_pts: float = -1
    depth_error: float = -1
    truncation: float = -1
    visibility: float = -1

    def is_doubtful(self, truncation: float = 0.75, visibility: float = 0.25) -> bool:
        """By default at Omni3D's limits for training."""
        unseen = self.behind_camera or 0 in (self.lidar_pts, self.segmentation_pts)
        return unseen or self.depth_error > 0.5 or self.truncation >= truncation or 0 <= self.visibility <= visibility


def list_omni3d(
    path: Path,
    settings: Settings,
    split: Split | Literal["by-group"] | None = None,
    front: Front = "+x",
    images: Path | None = None,
) -> Listing:
    """`path` is an annotation file, or a folder of them."""
    files = [path] if path.is_file() else visible([*path.glob("*.json"), *path.glob("Omni3D/*.json")])
    photos, problems = list[Item[EncodedView]](), list[Problem]()
    for file in map(Path.absolute, files):
        document = _read_document(file)
        if isinstance(document, dict) and isinstance(document.get("images"), list) and "annotations" in document:
            root = images or (file.parents[1] if file.parent.name.lower() == "omni3d" else file.parent)
            try:
                _list_file(file, document, root.absolute(), settings, split, front, photos, problems)
            except (KeyError, TypeError, AttributeError) as error:
                raise InputError(f"{file} has an entry that is not in Omni3D's format: {explain(error)}") from error
    if not photos and not problems:
        raise InputError(f"{path} holds no photos in Omni3D's format: JSON with images and annotations.")
    return Listing(photos=photos, problems=problems)


def _read_document(file: Path) -> Any:
    try:
        return json.loads(read_file(file, MAX_JSON_BYTES))
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"{file} can't be read as annotations: {explain(error)}") from error


def _list_file(
    file: Path,
    document: dict[str, Any],
    root: Path,
    settings: Settings,
    split: Split | Literal["by-group"] | None,
    front: Front,
    photos: list[Item[EncodedView]],
    problems: list[Problem],
) -> None:
    disk, split = Disk(root), split or _stated_split(file, document)
    names = {category["id"]: category["name"] for category in document.get("categories") or ()}
    annotations = defaultdict(list)
    for annotation in document["annotations"]:
        named = {"category_name": names.get(annotation.get("category_id"))} | annotation
        annotations[str(annotation["image_id"])].append(named)
    ids = [str(entry["id"]) for entry in document["images"]]
    if len(set(ids)) < len(ids):
        raise InputError(f"{file} gives two images the same id, so their annotations can't be told apart.")
    for image_id in sorted(annotations.keys() - set(ids)):
        problems.append(Problem.of("object", f"of image {image_id} in {file}", ValueError("no image has that id")))

    for image_id, entry in zip(ids, document["images"], strict=True):
        subject = disk.label(str(entry.get("file_path", f"(image {image_id})")))
        try:
            image = _Image.model_validate(entry)
            source = disk.path(image.file_path)
            content = digest(image.file_path, file_checksum(source))
        except (OSError, ValueError) as error:
            problems.append(Problem.of("photo", subject, error))
            continue
        room, dataset = image.group or scene_of(image.file_path), dataset_of(file.stem, image.file_path)
        group = f"group-{room.strip().casefold()}" if room else f"photo-{content}"
        own_split = settings.split_of(group) if split == "by-group" else split
        checksum = digest(content, entry, annotations[image_id], own_split, front, dataset)
        read = partial(_read_photo, source, image, annotations[image_id], group, dataset, own_split, front)
        name = posixpath.splitext(posixpath.basename(image.file_path.replace("\\", "/")))[0]
        photos.append(Item(subject, name, (content, str(source)), checksum, read))


def _stated_split(file: Path, document: dict[str, Any]) -> Split | Literal["by-group"]:
    info = document.get("info") or {}
    info = info[0] if isinstance(info, list) else info  # Omni3D's own reader takes either
    by_name, by_info = split_named_in(file.stem), split_named_in(str(info.get("split")))
    if by_name and by_info and by_name != by_info:
        raise InputError(f"{file} is named for the {by_name} split, but its info says {by_info}. Choose with --split.")
    return by_name or by_info or "by-group"


def _read_photo(
    source: Path,
    image: _Image,
    annotations: list[dict[str, Any]],
    group: str,
    dataset: str,
    split: Split,
    front: Front,
    reading: Reading,
) -> list[EncodedView]:
    K = np.asarray_chkfinite(image.K)
    if K.shape != (3, 3) or min(K[0, 0], K[1, 1]) < max(image.width, image.height) / 20 or K[2, :2].any():
        raise ValueError("its K is not [[fx, 0, cx], [0, fy, cy], [0, 0, 1]] in pixels")
    stated = Camera(image.width, image.height, *K[(0, 1, 0, 1), (0, 1, 2, 2)].tolist())
    pixels = read_photo(source).pixels
    if abs(pixels.shape[1] / pixels.shape[0] * stated.height / stated.width - 1) > 0.01:
        raise ValueError(
            f"it is {pixels.shape[1]}×{pixels.shape[0]}, but is annotated as {stated.width}×{stated.height}"
        )
    pixels = shrunk(pixels, MAX_STORED_SIDE)
    camera = stated.resized(pixels.shape[1], pixels.shape[0])
    to_stored = np.tile((camera.width / stated.width, camera.height / stated.height), 2)

    rows, test_rows = [], []
    for index, entry in enumerate(annotations):
        with reading.skipping("object", f"{entry.get('id', index)} in {source}"):
            annotation = _Annotation.model_validate(entry)
            category, (rotation, centre, size) = _category(annotation), _pose(annotation, front)
            is_3d = bool(np.isfinite(size).all())
            bounds = projected_bounds(cuboid(rotation, centre, size), stated) if is_3d else np.zeros(4)
            box_2d, ignore = _for_training(annotation, bounds, stated)
            test_box_2d, test_ignore = _for_test(annotation, bounds, stated)
            rows.append((category, box_2d * to_stored, rotation, centre, size, ignore or not is_3d))
            test_rows.append((category, test_box_2d * to_stored, rotation, centre, size, test_ignore or not is_3d))
    objects, tested = (Objects.without_shapes(own, front_known=front != "unknown") for own in (rows, test_rows))
    labels = Omni3DLabels(dataset, tested)
    view = View(reading.name, group, split, camera, None, np.nan, objects, photographed=True, omni3d=labels)
    return [EncodedView.of(view, pixels, file=read_file(source))]


def _category(a: _Annotation) -> str:
    category = a.category_name.strip().lower()
    return _SYNONYMS.get(category, category)


def _pose(a: _Annotation, front: Front) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Its rotation, centre and size. The last two are NaN if it has no 3D box."""
    centre, dimensions, R_camera_local = (np.array(value, float) for value in (a.center_cam, a.dimensions, a.R_cam))
    if not (a.valid3D and dimensions.shape == (3,) and (dimensions > 0).all() and not (centre == -1).all()):
        return np.array([1.0, 0, 0, 0]), np.full(3, np.nan), np.full(3, np.nan)
    if centre.shape != (3,) or not np.isfinite([*centre, *dimensions]).all():
        raise ValueError("its center_cam and dimensions must be three finite numbers each")
    if R_camera_local.shape != (3, 3) or not np.allclose(R_camera_local @ R_camera_local.T, np.eye(3), atol=0.05):
        raise ValueError("its R_cam is not a rotation matrix")
    R_local_object = np.array([np.cross(_UP, _FRONTS[front]), _UP, _FRONTS[front]]).T
    R_camera_object = R_camera_local @ R_local_object
    R_camera_object[:, 0] *= np.sign(np.linalg.det(R_camera_object))  # a box is its own mirror image
    return wxyz_from_matrix(R_camera_object), centre, np.abs(R_local_object.T @ dimensions[::-1])


def _for_training(a: _Annotation, projected: np.ndarray, camera: Camera) -> tuple[np.ndarray, bool]:
    """The 2D box around what is visible, and whether to ignore the object."""
    box = _first_box(a.bbox2D_tight, a.bbox2D_trunc, projected)
    inside = box.reshape(2, 2).clip(0, (camera.width, camera.height))
    return box, a.is_doubtful() or (inside[1] - inside[0]).min() < 1


def _for_test(a: _Annotation, projected: np.ndarray, camera: Camera) -> tuple[np.ndarray, bool]:
    """The same by Omni3D's test protocol, whose 2D box is around the 3D one."""
    box = _first_box(a.bbox2D_trunc, a.bbox2D_proj, projected, a.bbox2D_tight)
    has_usual_height = _TEST_HEIGHTS[0] < (box[3] - box[1]) / camera.height < _TEST_HEIGHTS[1]
    return box, a.is_doubtful(_TEST_THIRD, _TEST_THIRD) or not has_usual_height


def _first_box(*candidates: Any) -> np.ndarray:
    """That is given and has an area."""
    boxes = (np.array(box, float) for box in candidates)
    return next((box for box in boxes if box.shape == (4,) and (box[2:] > box[:2]).all()), np.zeros(4))
