"""A trained lift, and its study of one image."""

import numpy as np
import torch
from torch import Tensor

from data_tools.dataset import Sample
from data_tools.frames import Camera, wxyz_from_matrix
from f3dkit.devices import constant, to_array
from f3dkit.methods.lift.inference.consensus import Consensus
from f3dkit.methods.lift.inference.detection import find_boxes
from f3dkit.methods.lift.inference.floor import rest_on_floor
from f3dkit.methods.lift.inference.footprints import behind_objects, footprints, without_repeats
from f3dkit.methods.lift.inference.shapes import voxels
from f3dkit.methods.lift.inference.walls import fit_walls, layout_depth_m
from f3dkit.methods.lift.network.backbone import Backbone
from f3dkit.methods.lift.network.canvas import Window, grid_for
from f3dkit.methods.lift.network.carver import Blocks, Carver
from f3dkit.methods.lift.network.geometry import level_axes, object_axes, phase
from f3dkit.methods.lift.network.heads import LiftHeads
from f3dkit.methods.lift.network.room import SURFACES
from f3dkit.methods.lift.recipe import LiftRecipe
from f3dkit.models.weights import load_weights
from f3dkit.runs import Run
from f3dkit.scene import MAX_LAYOUT_DEPTH_M, Intervals, IntrinsicsSource, Plane, Scene, SceneObjects

_SURE = 0.4  # objects that score this much inform the others, whatever the user's threshold
_LAYOUT_CELLS = 128 * 96
_MIN_CEILING_TOKENS = 3


class Lift:
    can_detect = True
    default_min_score = _SURE

    def __init__(self, run: Run, device: torch.device) -> None:
        assert isinstance(run.record.recipe, LiftRecipe)
        self.recipe, self.classes, self.device = run.record.recipe, run.record.settings.classes, device
        self.heads = LiftHeads(self.recipe, len(self.classes))
        load_weights(self.heads, run.weights_path("heads"))
        self.heads.to(device).eval()
        self.carver = None
        if "shapes" in run.record.stages:
            self.carver = Carver(self.recipe.token_width, len(self.classes))
            load_weights(self.carver, run.weights_path("shapes"))
            self.carver.to(device).eval()
        self._backbone = Backbone(self.recipe.pretrained).on(device, self.recipe.precision)

    @torch.inference_mode()
    def study(self, pixels: np.ndarray, camera: Camera | None, source: IntrinsicsSource) -> _Study:
        (height, width, _), count = pixels.shape, self.recipe.tokens
        window = Window.of(camera, count) if camera else Window.whole(width, height, count)
        tokens, summary = self._backbone(pixels, window)
        return self.study_tokens(tokens, summary, (width, height), camera, source)

    def study_view(self, sample: Sample, proposals: np.ndarray | None = None) -> _Study:
        return self.study(sample.pictures.image(), sample.view.camera, "given")

    @torch.inference_mode()
    def study_tokens(
        self, tokens: Tensor, summary: Tensor, size: tuple[int, int], camera: Camera | None, source: IntrinsicsSource
    ) -> _Study:
        (rows, columns, _), network = tokens.shape, self.heads.room

        def intrinsics(whole: Camera) -> list[Tensor]:
            small = whole.resized(columns, rows)
            return [constant([[own.fx, own.fy, own.cx, own.cy]], tokens) for own in (small, small.mirrored())]

        grids, known = (tokens[None], tokens[None].flip(2)), intrinsics(camera or Camera.centred(*size, 1))
        looks = [network.look(grids[side], summary[None], known[side][:, 2:], bool(side)) for side in (0, 1)]
        if camera is None:
            focal_px = torch.cat([focal for _, focal in looks]).mean().item() * size[0] / columns
            camera, source = Camera.centred(*size, focal_px), "estimated"
        rooms = [network.understand(*look, own) for look, own in zip(looks, intrinsics(camera), strict=True)]
        return _Study(self, Consensus(self.heads.objects, *rooms), camera, source)


class _Study:
    def __init__(self, model: Lift, consensus: Consensus, camera: Camera, source: IntrinsicsSource) -> None:
        self._model, self._consensus, self._camera, self._source = model, consensus, camera, source
        self._room = room = consensus.room
        rows, columns = room.log_depth.shape[1:]
        self._pixels_per_token = np.tile((camera.width / columns, camera.height / rows), 2)
        self._axes = to_array(level_axes(room.up[0]))

    @torch.inference_mode()
    def given(self, boxes: np.ndarray, categories: list[str | None]) -> Scene:
        names = self._model.classes
        told = [names.index(name.lower()) if name and name.lower() in names else len(names) for name in categories]
        in_tokens = self._room.clipped(self._room.boxes.new_tensor(boxes / self._pixels_per_token))
        return self._scene(in_tokens, in_tokens.new_tensor(told).long(), np.ones(len(boxes)), None, boxes, categories)

    @torch.inference_mode()
    def find(self, min_score: float, keep_best: bool = False) -> Scene:
        in_tokens, classes, found = find_boxes(self._model.heads.objects, self._room)
        scores, boxes = to_array(found), (to_array(in_tokens) * self._pixels_per_token).round(2)
        names: list[str | None] = [self._model.classes[index] for index in classes.tolist()]
        return self._scene(
            in_tokens, classes, scores, min(min_score, scores[0]) if keep_best else min_score, boxes, names
        )

    def cues(self, boxes: np.ndarray) -> dict[str, np.ndarray]:
        return {}

    def _scene(
        self,
        in_tokens: Tensor,
        told: Tensor,
        scores: np.ndarray,
        min_score: float | None,
        boxes: np.ndarray,
        categories: list[str | None],
    ) -> Scene:
        room = self._room
        camera_height_m = room.log_camera_height.exp().item()
        if not len(boxes):
            return self._with_room(
                SceneObjects.none(), Intervals(np.zeros((0, 2)), np.zeros((0, 3, 2))), camera_height_m, np.zeros(0)
            )
        found = self._consensus.objects(in_tokens, told, torch.from_numpy(scores >= _SURE).to(told.device))
        distance_spread, size_spread = np.exp(found.log_spreads[:, 0]), np.exp(found.log_spreads[:, 1:])
        heading = found.front_heading()
        seen_size_m = found.size_m(heading)
        centres_m, size_m, camera_height_m = rest_on_floor(
            found.centre_m @ self._axes.T,
            seen_size_m,
            found.standing_logit > 0,
            distance_spread,
            scores * (scores >= _SURE),
            camera_height_m,
            room.log_camera_height_spread.exp().item(),
        )

        axes = object_axes(torch.from_numpy(heading), torch.from_numpy(self._axes)).numpy()
        category = torch.where(told < len(self._model.classes), told, told.new_tensor(found.class_logits.argmax(1)))
        guesses = [self._model.classes[index] for index in category.tolist()]
        names = np.array([name or guess for name, guess in zip(categories, guesses, strict=True)], str)
        outlines = footprints(centres_m, size_m, heading)
        if min_score is None:
            rows = np.arange(len(scores))
        else:
            scores = without_repeats(scores, np.where(names == "desk", "table", names), outlines)
            rows = np.argsort(-scores, kind="stable")[: (scores >= min_score).sum()]
        placing = (in_tokens.new_tensor(values) for values in (axes, found.centre_m, seen_size_m))
        blocks = Blocks(torch.zeros_like(told), in_tokens, category, *placing)
        recalled = self._consensus.shape_logits(found.shape_codes[rows])
        objects = SceneObjects(
            category=names[rows],
            score=scores[rows],
            box_2d=boxes[rows],
            translation_m=centres_m[rows] @ self._axes,
            rotation_wxyz=wxyz_from_matrix(axes.mT)[rows],
            size_m=size_m[rows],
            voxels=voxels(recalled, self._model.carver, room, blocks[rows]),
            voxel_extent_m=size_m[rows],
        )
        distance_factor, size_factor = to_array(self._model.heads.interval_factors)[:, None] * (-1, 1)
        intervals = Intervals(
            np.linalg.norm(centres_m, axis=1)[:, None] * np.exp(distance_spread[:, None] * distance_factor),
            size_m[..., None] * np.exp(size_spread[..., None] * size_factor),
        )
        return self._with_room(objects, intervals[rows], camera_height_m, outlines[scores >= _SURE])

    def _with_room(
        self, objects: SceneObjects, intervals: Intervals, camera_height_m: float, outlines: np.ndarray
    ) -> Scene:
        """The room is scaled as the objects have changed the camera's height."""
        room, (right, up, ahead) = self._room, self._axes
        zoom = camera_height_m / room.log_camera_height.exp().item()
        points_m = to_array(room.rays * room.log_layout_depth.exp()[..., None]).reshape(-1, 3) * zoom
        surfaces = dict(
            zip(SURFACES, to_array(room.surface_logits.softmax(-1)).reshape(-1, len(SURFACES)).T, strict=True)
        )
        walls = fit_walls(behind_objects(points_m, outlines), surfaces["wall"], phase(room.walls_phasor).item() / 4)
        on_ceiling = (surfaces["ceiling"] > 0.5) & (points_m[:, 1] > 0)
        ceiling_m = room.log_ceiling_height.exp().item() * zoom
        if on_ceiling.sum() >= _MIN_CEILING_TOKENS:
            ceiling_m = float(np.median(points_m[on_ceiling, 1]))

        planes = [Plane("floor", up.tolist(), camera_height_m), Plane("ceiling", (-up).tolist(), ceiling_m)]
        for wall in walls:
            distance_m = float(1 / np.linalg.norm(wall.inverse))
            normal, ends = (values @ np.array([right, ahead]) for values in (-wall.inverse * distance_m, wall.ends_m()))
            planes.append(Plane("wall", normal.tolist(), distance_m, (ends - up * camera_height_m).tolist()))
        camera = self._camera
        rays = camera.resized(*grid_for(camera.width, camera.height, _LAYOUT_CELLS)).rays() @ self._axes.T
        depth_m = layout_depth_m(rays, walls, camera_height_m, ceiling_m, MAX_LAYOUT_DEPTH_M)
        return Scene(camera, self._source, objects, depth_m, tuple(up.tolist()), tuple(planes), intervals)
