"""Contact sheets of views with their ground truth, and floor plans with their cameras."""

import io
import textwrap
from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Polygon, Rectangle

from data_tools.cuboids import projected_edges, projected_segments
from data_tools.dataset import Dataset, Sample
from data_tools.frames import move_points
from data_tools.houses import HouseInfo, Room
from data_tools.inspection.findings import Finding
from data_tools.views import View

_COLOURS = colormaps["tab10"](np.arange(10))[:, :3]
_TOP_M = 2.5  # of the colours for height
_NAMED_SHARE = 0.02  # of a class map
_CAMERA_M = 0.9  # the length of its arrow on a plan
_FRONT_ARROW = np.array([[(0, 0, 0), (0, 0, 0.9)], [(0, 0, 0.9), (0.12, 0, 0.7)], [(0, 0, 0.9), (-0.12, 0, 0.7)]])
_FOOTPRINT = np.array([(-0.5, 0, -0.5), (0.5, 0, -0.5), (0.5, 0, 0.5), (-0.5, 0, 0.5)])


def contact_sheet_png(samples: Sequence[Sample], classes: tuple[str, ...]) -> bytes:
    """A view that has maps gets a row, with its maps beside it."""
    with_maps = any(sample.view.has_maps or sample.view.has_class_map for sample in samples)
    figure, panels = _grid(len(samples) * (5 if with_maps else 1), 5 if with_maps else 4, 0.8, inches=3.4, gap=0.02)
    for index, sample in enumerate(samples):
        _draw_view(panels[index * 5 : index * 5 + 5] if with_maps else panels[index : index + 1], sample, classes)
    return _png(figure)


def flagged_sheet_png(shown: Sequence[Finding], total: int, samples: list[Sample], classes: tuple[str, ...]) -> bytes:
    """A row for each finding: what it says, then its view with its maps, or a leak's views side by side."""
    by_id = {sample.view.id: sample for sample in samples}
    rows = [[by_id[view] for view in finding.views] for finding in shown]
    columns = 1 + max(5 if len(row) == 1 and row[0].view.has_maps else len(row) for row in rows)
    figure, panels = _grid(len(rows) * columns, columns, 0.8, inches=3.4, gap=0.02)
    for index, (finding, row) in enumerate(zip(shown, rows, strict=True)):
        caption, *own = panels[index * columns : (index + 1) * columns]
        text = "\n\n".join(textwrap.fill(part, 36) for part in (finding.subject, finding.detail))
        caption.text(0.02, 0.5, text, size=10, va="center", parse_math=False)
        for place, sample in enumerate(row):
            _draw_view(own if len(row) == 1 else [own[place]], sample, classes)
    panels[0].set_title(f"{len(shown)} of {total} findings", size=10, weight="bold", loc="left")
    return _png(figure)


def floor_plans_png(dataset: Dataset, houses: Sequence[HouseInfo], samples: Sequence[Sample]) -> bytes:
    """One plan for each storey that has furniture or cameras."""
    storeys = []
    for house in houses:
        views = [sample for sample in samples if sample.view.house_id == house.id]
        for floor_y in sorted({round(room.floor_y_m, 1) for room in house.rooms}):
            rooms = [room for room in house.rooms if round(room.floor_y_m, 1) == floor_y]
            own = [sample for sample in views if round(sample.view.floor_y_m, 1) == floor_y]
            if own or not views:
                storeys.append((house, rooms, own))
    figure, panels = _grid(len(storeys), min(len(storeys), 3), 1, inches=5.4, gap=0.12)
    for axes, storey in zip(panels, storeys, strict=False):
        _draw_plan(axes, dataset, *storey)
    return _png(figure)


def _grid(count: int, columns: int, aspect: float, inches: float, gap: float) -> tuple[Figure, list[Axes]]:
    rows = -(-count // columns)
    figure = Figure(figsize=(columns * inches, rows * inches * aspect))
    margin = 0.3 / figure.get_figheight()
    figure.subplots_adjust(gap / 4, margin, 1 - gap / 8, 1 - margin, wspace=gap, hspace=0.14)
    panels = list(figure.subplots(rows, columns, squeeze=False).ravel())
    for axes in panels:
        axes.set_axis_off()
    return figure, panels


def _png(figure: Figure) -> bytes:
    figure.savefig(file := io.BytesIO(), format="png", dpi=100, metadata={"Software": "f3dkit"})
    return file.getvalue()


def _draw_truth(axes: Axes, sample: Sample, classes: tuple[str, ...]) -> None:
    """3D boxes, dashed 2D boxes, and an arrow out of each known front. Ignored objects are grey."""
    camera, objects = sample.view.camera, sample.view.objects
    axes.imshow(sample.pictures.image(), extent=(0, camera.width, camera.height, 0))
    for row, solid in enumerate(objects.cuboids()):
        category, (x1, y1, x2, y2) = objects.category[row], objects.box_2d[row]
        colour = "0.6" if objects.ignore[row] else _COLOURS[classes.index(category) % len(_COLOURS)]
        axes.add_patch(Rectangle((x1, y1), x2 - x1, y2 - y1, fill=False, color=colour, linestyle=":", linewidth=0.8))
        if not objects.ignore[row]:
            axes.add_collection(LineCollection(list(projected_edges(solid, camera)), colors=[colour], linewidths=1.1))
            if objects.front_known[row]:
                arrow = projected_segments(move_points(solid, _FRONT_ARROW), camera)
                axes.add_collection(LineCollection(list(arrow), colors="yellow", linewidths=1.6))
            backing = {"color": colour, "pad": 0.5}
            axes.text(x1, y1, category, color="white", size=7, va="top", bbox=backing, parse_math=False, clip_on=True)
    axes.set(xlim=(0, camera.width), ylim=(camera.height, 0))
    axes.set_title(f"{sample.view.id[-40:]} ({sample.view.split})", size=8, parse_math=False)


def _draw_view(panels: list[Axes], sample: Sample, classes: tuple[str, ...]) -> None:
    """Its maps go in the panels after the first, as far as there are any."""
    _draw_truth(panels[0], sample, classes)
    for axes, (title, picture) in zip(panels[1:], _map_pictures(sample), strict=False):
        axes.imshow(picture)
        axes.set_title(title, size=8)
        if title == "classes":
            _name_regions(axes, sample.pictures.labels(), sample.view.label_classes)


def _map_pictures(sample: Sample) -> Iterator[tuple[str, np.ndarray]]:
    view = sample.view
    if view.has_class_map:
        labels = sample.pictures.labels()
        is_known = np.array(list(map(bool, view.label_classes)))
        yield "classes", _in_hues((labels.astype(int) + 1) * is_known[labels])
    if not view.has_maps:
        return
    maps = sample.pictures.maps()
    far_m = max(np.percentile(np.maximum(maps.depth_m, maps.layout_depth_m), 99), 0.1)
    depth, layout = (
        colormaps["viridis_r"](metres / far_m)[..., :3] * (metres > 0)[..., None]
        for metres in (maps.depth_m, maps.layout_depth_m)
    )
    yield f"depth, to {far_m:.1f} m", depth
    if not view.has_class_map:
        yield "normals", (maps.normal * (1, -1, -1) + 1) / 2
        yield "instances", _in_hues(maps.instance)
    elif np.isfinite(view.floor_y_m):
        heights = colormaps["turbo"](view.height_map_m(maps.depth_m) / _TOP_M)[..., :3]
        yield f"height above the floor, to {_TOP_M} m", heights * (maps.depth_m > 0)[..., None]
    yield "empty room", layout


def _in_hues(values: np.ndarray) -> np.ndarray:
    """Zero is grey."""
    hues = np.dstack([values.astype(int) * 47 % 180, (values > 0) * 170, np.full(values.shape, 235)])
    return cv2.cvtColor(hues.astype(np.uint8), cv2.COLOR_HSV2RGB)


def _name_regions(axes: Axes, labels: np.ndarray, names: tuple[tuple[str, ...], ...]) -> None:
    """Each large one, at its point that is farthest from its edge."""
    for value in np.flatnonzero(np.bincount(labels.ravel()) >= _NAMED_SHARE * labels.size):
        inside = cv2.distanceTransform(np.pad(labels == value, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
        y, x = divmod(int(inside.argmax()), labels.shape[1])
        text = "\n".join(names[value][:2]) + " …" * (len(names[value]) > 2)
        axes.text(x, y, text, size=7, ha="center", va="center", parse_math=False, clip_on=True)


def _draw_camera(axes: Axes, view: View) -> None:
    """A dot, the two edges of its field of view, and an arrow along its axis."""
    assert view.T_world_camera is not None
    camera, eye = view.camera, view.T_world_camera[(0, 2), 3]
    rays = np.array([((x - camera.cx) / camera.fx, 0, 1) for x in (0, camera.cx, camera.width)])
    on_plan = (rays @ view.T_world_camera[:3, :3].T)[:, ::2]
    left, ahead, right = eye + _CAMERA_M * on_plan / np.linalg.norm(on_plan, axis=1, keepdims=True).clip(min=1e-6)
    axes.add_patch(Polygon([eye, left, ahead, right], color="crimson", alpha=0.12, linewidth=0, zorder=6))
    axes.plot(*np.transpose([left, eye, right]), color="crimson", linewidth=0.5, zorder=6)
    arrow = {"arrowstyle": "-|>", "color": "crimson", "linewidth": 1.4, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", tuple(ahead), tuple(eye), arrowprops=arrow, zorder=7)
    axes.plot(*eye, "o", color="black", markersize=4, zorder=8)


def _draw_plan(axes: Axes, dataset: Dataset, house: HouseInfo, rooms: list[Room], samples: list[Sample]) -> None:
    classes = dataset.settings.classes
    for room in rooms:
        axes.add_patch(Polygon(room.outline_xz_m, facecolor="0.96", edgecolor="black", linewidth=1.5))
    for placement in house.placements:
        if any(room.holds(placement.centre_m) for room in rooms):
            category, T_world_model = (
                dataset.models_by_id[placement.model_id].class_among(classes),
                placement.T_world_model(),
            )
            footprint = move_points(T_world_model, _FOOTPRINT)[:, ::2]
            if category in classes:
                colour = _COLOURS[classes.index(category) % len(_COLOURS)]
                axes.add_patch(Polygon(footprint, color=colour, alpha=0.55, zorder=3))
                arrow = move_points(T_world_model, _FRONT_ARROW * 0.7)[..., ::2]
                axes.add_collection(LineCollection(list(arrow), colors="black", linewidths=0.8, zorder=4))
                axes.text(*placement.centre_m[::2], category, size=6, ha="center", zorder=5, parse_math=False)
            else:
                axes.add_patch(Polygon(footprint, fill=False, color="0.7", linewidth=0.6))
    for sample in samples:
        _draw_camera(axes, sample.view)
    axes.set_axis_on()
    axes.autoscale_view()
    axes.set(aspect="equal")
    axes.invert_yaxis()  # as seen from above, z runs down the page
    axes.tick_params(labelsize=7)
    axes.set_title(f"{house.id[-40:]} ({house.split}), floor at {rooms[0].floor_y_m:.2f} m", size=8, parse_math=False)
