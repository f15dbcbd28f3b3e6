"""What lift makes of one photo: from the network's outputs to a scene."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import torch

from data_tools.frames import Camera, wxyz_from_matrix
from data_tools.taxonomy import TAXONOMY, are_kin, form_of
from data_tools.voxels import GRID_SIDE
from f3dkit.devices import to_array
from f3dkit.methods.lift.inference import instances
from f3dkit.methods.lift.inference.boxes import UprightBoxes, axes_of
from f3dkit.methods.lift.inference.cells import Cells
from f3dkit.methods.lift.inference.consensus import Consensus, Estimates
from f3dkit.methods.lift.inference.designer import Designer
from f3dkit.methods.lift.inference.detection import Detections, find_boxes
from f3dkit.methods.lift.inference.floor import rest_on_floor
from f3dkit.methods.lift.inference.footprints import rivalry_of_boxes, without_repeats
from f3dkit.methods.lift.inference.placing import Placer
from f3dkit.methods.lift.inference.shapes import voxels
from f3dkit.methods.lift.inference.shell import camera_height_m, fit_shell
from f3dkit.methods.lift.network.canvas import grid_for
from f3dkit.methods.lift.network.carver import OrientedBoxes
from f3dkit.methods.lift.network.geometry import level_axes
from f3dkit.predict.maps import ViewMaps
from f3dkit.scene import SURE, Intervals, IntrinsicsSource, Plane, Scene, SceneObjects
from f3dkit.scene.scaling import narrowed
from f3dkit.scene.shell import Shell
from f3dkit.scene.standard_heights import standard_zoom

if TYPE_CHECKING:
    from f3dkit.methods.lift.inference.model import Lift

_LAYOUT_CELLS = 128 * 96
_CANDIDATES, _WHOLE_ROOM_CANDIDATES = 64, 96
_OBJECTS_SHARE = 0.3  # of the objects' say on the camera's height, that the depth map follows
_WIDER_THAN_DEEP = ("sofa", "desk")
_FOCAL_ERROR = 0.2  # nine estimated focal lengths in ten are within this, in log
_KNOWN_HEIGHT_ERROR = 1e-4  # in log
_SIZE_PER_FOCAL = 0.5  # of that error, how much reaches sizes; all of it reaches distances


class LiftStudy:
    def __init__(
        self,
        model: Lift,
        tokens: torch.Tensor,
        consensus: Consensus,
        camera: Camera,
        source: IntrinsicsSource,
        looks_like_a_room: bool,
        maps: ViewMaps | None = None,
    ) -> None:
        self._model, self._consensus, self._camera, self._source = model, consensus, camera, source
        self.tokens, self._room, self.looks_like_a_room = tokens, consensus.room, looks_like_a_room
        rows, columns = self._room.log_depth.shape[1:]
        self._pixels_per_token = np.tile((camera.width / columns, camera.height / rows), 2)
        self._axes = to_array(level_axes(self._room.up[0]))
        self._vote_boxes = to_array(self._room.clipped(self._room.boxes)).reshape(-1, 4)
        self._maps = maps or consensus.maps(camera, model.classes)
        self._cells = Cells.of(self._maps) if self._maps else None

    @torch.inference_mode()
    def given(self, boxes: np.ndarray, categories: list[str | None]) -> Scene:
        names = self._model.classes
        hints = [names.index(name.lower()) if name and name.lower() in names else len(names) for name in categories]
        in_tokens = to_array(self._room.clipped(self._room.boxes.new_tensor(boxes / self._pixels_per_token)))
        scene = self._scene(Detections(in_tokens, np.array(hints, int), np.ones(len(boxes))), None)
        category = [name or guess for name, guess in zip(categories, scene.objects.category, strict=True)]
        return replace(scene, objects=replace(scene.objects, category=np.array(category, str), box_2d=boxes))

    @torch.inference_mode()
    def find(self, min_score: float, keep_best: bool = False, known: Shell | None = None) -> Scene:
        most = _CANDIDATES if self._cells is None else _WHOLE_ROOM_CANDIDATES
        found = find_boxes(self._model.heads.objects, self._room, most)
        if self._cells is not None:
            found = instances.checked(found, self._cells, self._vote_boxes, SURE)
        min_score = min(min_score, found.score[0]) if keep_best else min_score
        scene = self._scene(found[found.score >= min(min_score, SURE)], min(min_score, SURE), known)
        best_first = np.argsort(-scene.objects.score, kind="stable")
        return scene.with_objects(best_first[: (scene.objects.score >= min_score).sum()])

    def sightings(self, planes: tuple[Plane, ...], min_score: float) -> tuple[Scene, np.ndarray]:
        assert self._cells is not None
        scene = self.find(min_score, known=Shell.of(planes, self._axes))
        objects, classes = scene.objects, np.array([self._model.classes.index(own) for own in scene.objects.category])
        found = Detections(objects.box_2d / self._pixels_per_token, classes.astype(int), objects.score)
        return scene, instances.masks(found, self._cells, self._vote_boxes, SURE).reshape(-1, *self._cells.shape)

    @property
    def has_maps(self) -> bool:
        return self._maps is not None

    def maps(self) -> ViewMaps:
        assert self._maps is not None
        return replace(self._maps, camera_height_m=camera_height_m(self._room, self._cells))

    @torch.inference_mode()
    def with_maps(self, maps: ViewMaps) -> LiftStudy:
        consensus = self._consensus.with_maps(maps)
        return LiftStudy(self._model, self.tokens, consensus, self._camera, self._source, self.looks_like_a_room, maps)

    @property
    def _is_measured(self) -> bool:
        return self._cells is not None and self._cells.is_measured

    def cues(self, boxes: np.ndarray) -> dict[str, np.ndarray]:
        return {}

    def _scene(self, found: Detections, min_score: float | None, known: Shell | None = None) -> Scene:
        """With no `min_score`, the detections are the user's, and all stay in their order.

        A `known` shell, from other photos, fixes the scale too.
        """
        room, cells = self._room, self._cells
        own_height_m = known.camera_height_m if known else camera_height_m(room, cells)
        if not len(found):
            shell = known or fit_shell(room, cells, 1, own_height_m, np.zeros(0))
            shell = known or shell.zoomed(self._standard_zoom(found, UprightBoxes.none(), shell))
            return self._with_room(SceneObjects.none(), Intervals(np.zeros((0, 2)), np.zeros((0, 3, 2))), shell)

        as_tensor, classes = room.boxes.new_tensor, self._model.classes
        is_context = as_tensor(found.score >= SURE).bool()
        estimates = self._consensus.objects(as_tensor(found.box_2d), as_tensor(found.class_index).long(), is_context)
        guessed = np.where(found.class_index < len(classes), found.class_index, estimates.class_logits.argmax(1))
        found = replace(found, class_index=guessed)
        heading = estimates.front_heading(np.isin(self._names(found), _WIDER_THAN_DEEP) & (cells is not None))
        seen = UprightBoxes(estimates.centre_m @ self._axes.T, estimates.size_m(heading), heading)
        standing = self._standing(found, estimates)
        spread = _KNOWN_HEIGHT_ERROR if known else room.log_camera_height_spread.exp().item()
        votes = found.score * (found.score >= SURE) * self._is_solid(found)
        boxes, height_m = rest_on_floor(
            seen, standing, np.exp(estimates.log_spreads[:, 0]), votes, own_height_m, spread
        )

        rows, footprints = np.arange(len(found)), boxes.footprints()
        if min_score is not None:
            found = replace(found, score=without_repeats(found.score, self._rivalry_of_shapes(found), footprints))
            rows = np.argsort(-found.score, kind="stable")[: (found.score >= min_score).sum()]
        zoom = (height_m / own_height_m) ** (1 if cells is None else _OBJECTS_SHARE * (not cells.is_measured))
        boxes, height_m = boxes.zoomed(own_height_m * zoom / height_m), own_height_m * zoom
        cells = cells and cells.zoomed(zoom)
        shell = known or fit_shell(
            room, cells, zoom, height_m, boxes.footprints()[(found.score >= SURE) & self._is_solid(found)]
        )
        grids = self._voxels(found[rows], seen[rows], estimates[rows])
        masks = None if cells is None else instances.masks(found, cells, self._vote_boxes, SURE)[rows]
        found, boxes, estimates = found[rows], boxes[rows], estimates[rows]
        if cells is not None and masks is not None:
            placer = Placer(boxes, self._names(found), found.box_2d, masks, standing[rows], cells, shell)
            for row, grid in enumerate(grids):
                placer.place(row, grid)
            if min_score is not None and len(found):
                rivalry = rivalry_of_boxes(boxes, self._names(found))
                found = replace(found, score=without_repeats(found.score, rivalry, boxes.footprints()))
            zoom = 1 if known else self._standard_zoom(found, boxes, shell)
            boxes, shell = boxes.zoomed(zoom), shell.zoomed(zoom)
        designs = np.full(len(found), None)
        if self._model.describer:
            designer = Designer(self._model.describer, self.tokens, cells and cells.zoomed(zoom))
            if known:  # the photos vote on designs, and only the winners are built
                designs = designer.likeliest(self._names(found), found.box_2d, boxes)
            else:
                designs = designer.designs(self._names(found), found.box_2d, boxes, grids, masks, found.score >= SURE)
        objects = SceneObjects(
            category=np.array(self._names(found), str),
            score=found.score,
            box_2d=(found.box_2d * self._pixels_per_token).round(2),
            translation_m=boxes.centre_m @ self._axes,
            rotation_wxyz=wxyz_from_matrix((axes_of(boxes.front_heading) @ self._axes).mT),
            size_m=boxes.size_m,
            voxels=grids,
            voxel_extent_m=boxes.size_m,
            design=designs,
        )
        return self._with_room(objects, self._intervals(boxes, estimates), shell)

    def _names(self, found: Detections) -> list[str]:
        return [self._model.classes[index] for index in found.class_index]

    def _forms(self, found: Detections) -> np.ndarray:
        """Without maps to fit boxes to, every shape is the network's."""
        return np.array(["free" if self._cells is None else form_of(name) for name in self._names(found)], str)

    def _is_solid(self, found: Detections) -> np.ndarray:
        return self._forms(found) != "flat"

    def _rivalry_of_shapes(self, found: Detections) -> np.ndarray:
        """Cabinets hang over counters, and pictures over pictures, so only free shapes can repeat by footprint."""
        return are_kin(self._names(found)) & (self._forms(found) == "free")

    def _standing(self, found: Detections, estimates: Estimates) -> np.ndarray:
        """As the network says, where the class leaves a choice."""
        standing = estimates.standing_logit > 0
        for row, name in enumerate(self._names(found) if self._cells is not None else ()):
            supports = set(TAXONOMY[name].supports) - {"opening"} if name in TAXONOMY else {"floor", "any"}
            standing[row] = "floor" in supports and (len(supports) == 1 or standing[row])
        return standing

    def _voxels(self, found: Detections, seen: UprightBoxes, estimates: Estimates) -> np.ndarray:
        grids, free = np.ones((len(found), *[GRID_SIDE] * 3), np.float16), self._forms(found) == "free"
        if free.any():
            as_tensor, found, seen = self._room.boxes.new_tensor, found[free], seen[free]
            boxes = OrientedBoxes(
                image=as_tensor(np.zeros(len(found))).long(),
                box_2d=as_tensor(found.box_2d),
                category=as_tensor(found.class_index).long(),
                axes=as_tensor(axes_of(seen.front_heading) @ self._axes),
                centre_m=as_tensor(seen.centre_m @ self._axes),
                size_m=as_tensor(seen.size_m),
            )
            recalled = self._consensus.shape_logits(estimates.shape_codes[free])
            grids[free] = voxels(recalled, self._model.carver, self._room, boxes)
        return grids

    def _standard_zoom(self, found: Detections, boxes: UprightBoxes, shell: Shell) -> float:
        if self._cells is None or self._is_measured:
            return 1
        counts = (found.score >= SURE) & (found.box_2d[:, 1] > 1)  # its top is in view
        tops_m = boxes.centre_m[:, 1] + boxes.size_m[:, 1] / 2 + shell.camera_height_m
        ceiling_m = shell.camera_height_m + shell.ceiling_m if shell.sees_ceiling else None
        return standard_zoom(self._names(found[counts]), tops_m[counts], ceiling_m)

    def _intervals(self, boxes: UprightBoxes, estimates: Estimates) -> Intervals:
        distance_factor, size_factor = to_array(self._model.heads.interval_factors)
        spreads, focal_error = np.exp(estimates.log_spreads), _FOCAL_ERROR * (self._source == "estimated")
        distance_reach = np.hypot(distance_factor * spreads[:, 0], focal_error)
        size_reach = np.hypot(size_factor * spreads[:, 1:], _SIZE_PER_FOCAL * focal_error)
        return Intervals(
            np.linalg.norm(boxes.centre_m, axis=1)[:, None] * np.exp(distance_reach[:, None] * (-1, 1)),
            boxes.size_m[..., None] * np.exp(size_reach[..., None] * (-1, 1)),
        )

    def _with_room(self, objects: SceneObjects, intervals: Intervals, shell: Shell) -> Scene:
        camera, (narrowest, widest) = self._camera, self._model.recipe.lenses.field_of_view_deg
        rays = camera.resized(*grid_for(camera.width, camera.height, _LAYOUT_CELLS)).rays() @ self._axes.T
        up, planes = tuple(self._axes[1].tolist()), shell.planes(self._axes)
        scene = Scene(camera, self._source, objects, shell.depth_m(rays), up, planes, intervals)
        view_deg = round(np.degrees(2 * np.arctan(max(camera.width / camera.fx, camera.height / camera.fy) / 2)))
        if not narrowest <= view_deg <= widest:
            message = f"The photo spans {view_deg}°, and the model learned from {narrowest}° to {widest}°."
            scene = scene.with_warning("lens-out-of-range", f"{message} Distances may be further off than stated.")
        return narrowed(scene, "depth") if self._is_measured else scene
