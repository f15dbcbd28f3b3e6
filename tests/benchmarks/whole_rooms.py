"""The accuracy of panoramas and scans on generated rooms, as in docs/results.md.

python -m tests.benchmarks.whole_rooms WORKSPACE FOLDER [--split test] [--panoramas 30] [--scans 20]
"""

import argparse
import json
from collections import Counter
from pathlib import Path

import numpy as np
import shapely
from scipy.optimize import linear_sum_assignment

import f3dkit
from data_tools.cuboids import cuboid, cuboid_iou
from data_tools.errors import InputError
from data_tools.frames import move_points
from data_tools.store.houses import open_library, read_houses
from data_tools.store.workspace import HOUSES, MODELS, Workspace
from tests.benchmarks.photographer import Photographer

# RoomPlan's classes of objects, by ours. It has one class for all storage.
ROOMPLAN = {
    **{name: name for name in ("bed", "sofa", "refrigerator", "stove", "washer", "fireplace", "sink", "bathtub")},
    **dict.fromkeys(("nightstand", "dresser", "wardrobe", "cabinet", "counter", "bookshelf"), "storage"),
    **{"chair": "chair", "stool": "chair", "table": "table", "desk": "table"},
    **{"toilet": "toilet", "television": "television"},
}
MIN_IOU = 0.3


def true_boxes(truth, T_scene_world):
    return [
        T_scene_world @ cuboid(*(np.array(own[name]) for name in ("rotation_wxyz", "centre_m", "size_m")))
        for own in truth["objects"]
    ]


def matched(scene, truth, T_scene_world, groups=ROOMPLAN):
    """Rows of a class, whether it was found, whether it is true, the IoU, and the indices. A prediction of an object
    that doesn't count, being hidden or in another room, is neither right nor wrong."""
    mine, theirs, rows = scene.objects.cuboids(), true_boxes(truth, T_scene_world), []
    for group in sorted(set(groups.values())):
        found = [row for row, name in enumerate(scene.objects.category) if groups.get(name) == group]
        real = [row for row, own in enumerate(truth["objects"]) if groups.get(own["category"]) == group]
        ious = np.reshape([cuboid_iou(mine[a], theirs[b]) for a in found for b in real], (len(found), len(real)))
        best = zip(*linear_sum_assignment(ious * (ious >= MIN_IOU), maximize=True), strict=True)
        pairs = {found[a]: (real[b], ious[a, b]) for a, b in best if ious[a, b] >= MIN_IOU}
        counts, taken = [own["counts"] for own in truth["objects"]], {row for row, _ in pairs.values()}
        rows += [(group, True, True, iou, row, other) for row, (other, iou) in pairs.items() if counts[other]]
        rows += [(group, True, False, 0, row, -1) for row in found if row not in pairs]
        rows += [(group, False, True, 0, -1, row) for row in real if counts[row] and row not in taken]
    return rows


def floor_iou(scene, truth, T_scene_world):
    """Zero for a room that isn't closed."""
    if not scene.room.closed:
        return 0
    mine = shapely.Polygon(move_points(np.linalg.inv(T_scene_world), np.array(scene.room.outline))[:, ::2])
    true = shapely.Polygon(truth["room"]["outline_xz_m"])
    return mine.intersection(true).area / mine.union(true).area


class Tally:
    def __init__(self):
        self.rows, self.floors, self.cameras_m, self.covered, self.count = [], [], [], [], Counter()

    def add(self, scene, truth):
        poses = np.array(truth["poses"])
        indices = [int(Path(view.file).stem) for view in scene.views] or [0]
        T_scene_world = np.linalg.inv(poses[indices[0]])
        rows, boxes = matched(scene, truth, T_scene_world), true_boxes(truth, T_scene_world)
        self.rows += rows
        self.floors.append(floor_iou(scene, truth, T_scene_world))
        for view, index in zip(scene.views[1:], indices[1:], strict=True):
            self.cameras_m.append(np.linalg.norm((view.T_scene_camera - T_scene_world @ poses[index])[:3, 3]))
        for *_, row, other in (own for own in rows if own[1] and own[2]):
            true_m = np.linalg.norm(boxes[other][:3, 3]), truth["objects"][other]["size_m"][1]
            bounds_m = scene.intervals.distance_m[row], scene.intervals.size_m[row, 1]
            self.covered.append([low <= value <= high for value, (low, high) in zip(true_m, bounds_m, strict=True)])
        self.count.update(placed=len(indices), photos=len(poses))

    def fail(self, truth):
        self.floors.append(0)
        self.rows += [("", False, True, 0) for own in truth["objects"] if own["counts"] and own["category"] in ROOMPLAN]
        self.count.update(photos=len(truth["poses"]))

    def __str__(self):
        is_found, is_true, ious = np.array([row[1:4] for row in self.rows]).T
        right, cameras_m = is_found * is_true, self.cameras_m or [0]
        return (
            f"floor IoU {np.median(self.floors):.3f} (mean {np.mean(self.floors):.3f}), "
            f"precision {right.sum() / is_found.sum():.3f}, recall {right.sum() / is_true.sum():.3f} of "
            f"{is_true.sum():.0f}, IoU {ious[right > 0].mean():.3f}, placed {self.count['placed']}/"
            f"{self.count['photos']}, camera {np.median(cameras_m):.3f} m ({np.mean(np.greater(cameras_m, 1)):.0%} "
            f"over 1 m), covered {np.mean(self.covered, axis=0).round(2)}"
        )


def rewritten(folder, name, is_from_motion):
    """A walk without its depth, and maybe in a unit and with an up of its own."""
    document = json.loads((folder / "transforms.json").read_text())
    for number, frame in enumerate(document["frames"]):
        del frame["depth_file_path"]
        if is_from_motion:
            pose = np.array(frame["transform_matrix"])[[1, 2, 0, 3]]
            pose[:3, 3] *= 2.7
            frame |= {"transform_matrix": pose.tolist(), "colmap_im_id": number}
    (folder / name).write_text(json.dumps(document))
    return folder / name


def height_m(truth):
    return truth["poses"][0][1][3]


CASES = {  # the folder, and how its scene is made
    "panorama": ("panorama", lambda f3d, own, _: f3d.predict(own / "00.jpg")),
    "panorama+height": ("panorama", lambda f3d, own, true: f3d.predict(own / "00.jpg", camera_height_m=height_m(true))),
    "poses+depth": ("walk", lambda f3d, own, _: f3d.scan(own / "transforms.json")),
    "poses": ("walk", lambda f3d, own, _: f3d.scan(rewritten(own, "metric.json", False))),
    "motion": ("walk", lambda f3d, own, _: f3d.scan(rewritten(own, "motion.json", True))),
    "photos": ("photos", lambda f3d, own, _: f3d.scan(sorted(own.glob("*.jpg")))),
}


def measure(predictor, folder, case):
    kind, make = CASES[case]
    tally = Tally()
    for path in sorted(folder.glob(f"*/{kind}/truth.json")):
        truth = json.loads(path.read_text())
        try:
            tally.add(make(predictor, path.parent, truth), truth)
        except InputError as error:
            print(path.parent, error)
            tally.fail(truth)
    return tally


def photograph(root, folder, split, panoramas, scans):
    workspace = Workspace(root)
    library = open_library(tuple(workspace.shards(*MODELS)))
    houses = [own for shard in workspace.shards(*HOUSES) for own in read_houses(shard) if own.info.split == split]
    for number, house in enumerate(houses[:panoramas]):
        own, photographer = folder / f"{number:02}", Photographer(house, library)
        if not (own / "panorama/truth.json").exists():
            photographer.panorama(own / "panorama")
        if number < scans and not (own / "photos/truth.json").exists():
            photographer.round(own / "walk", 24, 65)
            photographer.round(own / "photos", 8, 70)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("workspace", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--split", default="test")
    parser.add_argument("--panoramas", type=int, default=30)
    parser.add_argument("--scans", type=int, default=20)
    parser.add_argument("--cases", nargs="*", default=list(CASES))
    asked = parser.parse_args()
    photograph(asked.workspace, asked.folder, asked.split, asked.panoramas, asked.scans)
    loaded = f3dkit.load()
    for name in asked.cases:
        print(f"{name}: {measure(loaded, asked.folder, name)}", flush=True)
