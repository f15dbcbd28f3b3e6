"""Kinds and attributes: their labels, the describer, and the fit to a grid and an outline."""

from dataclasses import fields, replace

import numpy as np
import pytest
import torch

from data_tools.frames import Camera, matrix_from_wxyz, transform
from data_tools.raycast import RayCaster
from data_tools.synth.designs import Design, kinds_of, true_design
from data_tools.synth.furniture import FURNITURE, build_model
from data_tools.taxonomy import ALL_CLASSES, BACKGROUNDS
from data_tools.voxels import voxelize
from f3dkit.evaluation.metrics import voxel_iou
from f3dkit.evaluation.objects import object_errors
from f3dkit.methods.lift.inference.boxes import UprightBoxes, axes_of
from f3dkit.methods.lift.inference.cells import Cells
from f3dkit.methods.lift.inference.consensus import Estimates
from f3dkit.methods.lift.inference.descriptions import Description, describe
from f3dkit.methods.lift.inference.design_fit import Outline, fitted_design
from f3dkit.methods.lift.inference.detection import Detections
from f3dkit.methods.lift.inference.instances import _with_loose_ends
from f3dkit.methods.lift.inference.matching import matching_sets
from f3dkit.methods.lift.network.describer import KIND, Describer, possible_answers
from f3dkit.methods.lift.network.geometry import level_axes
from f3dkit.methods.lift.training.describing import sight_headings
from f3dkit.models.weights import save_tensors
from f3dkit.scene import Scene, SceneObjects

COLUMNS = {answer: column for column, answer in enumerate(possible_answers(ALL_CLASSES))}


def grid_of(design, size_m):
    mesh = design.mesh(size_m)
    return voxelize(mesh.vertices / size_m, mesh.faces)


def saying(category, favoured, columns=COLUMNS):
    logits = np.zeros(len(COLUMNS))
    for (question, value), logit in favoured.items():
        logits[COLUMNS[category, question, value]] = logit
    return Description(category, logits, columns)


@pytest.mark.parametrize("name", ["sofa-corner", "sofa-chaise", "desk-l_shaped", "desk-single_pedestal"])
@pytest.mark.parametrize("is_mirrored", [False, True])
def test_a_labelled_side_is_the_models_own(name, is_mirrored):
    family = next(family for family in FURNITURE if family.name == name)
    for model in (build_model((family,), 0, index) for index in range(4)):
        truth = voxelize(model.mesh.vertices, model.mesh.faces)[:: -1 if is_mirrored else 1]
        design, size_m = true_design(family.category, model.info.id, is_mirrored), np.array(model.info.size_m)
        assert voxel_iou(grid_of(design, size_m), truth) > voxel_iou(grid_of(design.mirrored(), size_m), truth)


def test_only_a_built_in_model_of_the_class_has_a_true_design():
    model_id = build_model(FURNITURE, 0, 0).info.id
    assert true_design("bed", model_id, False).kind == "wooden"
    assert not any(
        [true_design("sofa", model_id, False), true_design("bed", "sh3f/bed", False), true_design("bed", "", False)]
    )


def test_training_and_prediction_give_the_describer_the_same_heading(dataset):
    class Spy:
        categories, columns = ("thing",), COLUMNS

        def __call__(self, tokens, subjects):
            self.heading = subjects.sight_heading.numpy()
            return torch.zeros(len(self.heading), 1)

    for sample in dataset.samples("train")[:6]:
        truth, spy = sample.objects, Spy()
        level = level_axes(torch.tensor(sample.view.T_world_camera[1, :3])).numpy()
        fronts = matrix_from_wxyz(truth.rotation_wxyz)[:, :, 2] @ level.T
        boxes = UprightBoxes(truth.translation_m @ level.T, truth.size_m, np.arctan2(fronts[:, 0], fronts[:, 2]))
        describe(spy, torch.zeros(3, 4, 8), ["thing"] * len(truth), truth.box_2d, boxes)
        np.testing.assert_allclose(np.exp(1j * spy.heading), np.exp(1j * sight_headings(truth)), atol=1e-3)


def test_weights_keep_their_answers_when_kinds_are_added(tmp_path):
    earlier = [answer for answer in possible_answers(["chair"]) if answer[1:] not in ((KIND, "tub"), ("arms", True))]
    save_tensors(tmp_path / "kinds.safetensors", Describer(8, earlier).state_dict())
    assert list(Describer.load(8, tmp_path / "kinds.safetensors").columns) == earlier
    known = {answer: COLUMNS[answer] for answer in earlier}
    favoured = {(KIND, "tub"): 9, (KIND, "swivel"): 5, ("arms", True): 9, ("back", "flat"): 3, ("back", "slats"): 7}
    design, _ = saying("chair", favoured, known).designs()[0]
    assert design == Design("chair", "swivel", {"arms": False, "back": "flat", "headrest": False})


@pytest.mark.parametrize(("lead", "expected"), [(0.5, "pedestal"), (6, "legged")])
def test_the_grid_decides_only_between_likely_kinds(lead, expected):
    size_m = np.array([1.0, 0.75, 1.0])
    grid = grid_of(Design("table", "pedestal", {"top": "rectangular", "base": "disc"}), size_m)
    description = saying("table", {(KIND, "legged"): 5 + lead, (KIND, "pedestal"): 5})
    assert fitted_design(description, size_m, grid, None).kind == expected


@pytest.mark.parametrize("true_m", [0.75, 1.05])
def test_a_length_moves_toward_the_grids(true_m):
    size_m, description = np.array([2.6, 0.85, 2.0]), saying("sofa", {(KIND, "corner"): 9})
    plain = description.designs()[0][0]
    grid = grid_of(replace(plain, lengths_m={"seat_depth": true_m}), size_m)
    typical_m, fitted = plain.completed(size_m).lengths_m["seat_depth"], fitted_design(description, size_m, grid, None)
    assert abs(fitted.lengths_m["seat_depth"] - true_m) < abs(typical_m - true_m) / 2


@pytest.mark.parametrize("heading", [2.6, 3.9])
def test_an_outline_prefers_the_shape_that_cast_it_and_forgives_what_is_hidden(heading):
    size_m, true = np.array([1.6, 0.75, 0.7]), Design("desk", "pedestal", {"side": "left", "back_panel": False})
    boxes = UprightBoxes(np.array([(0.2, -0.8, 2.6)]), size_m[None], np.array([heading]))
    rays = Camera.centred(80, 60, 60).rays().reshape(-1, 3) * (1, -1, 1)
    hits = RayCaster(true.mesh(size_m).moved(transform(axes_of(heading).T, boxes.centre_m[0]))).first_hits(
        np.zeros(3), rays
    )
    own, depth_m = hits.face >= 0, np.where(hits.face >= 0, hits.distance, 9)

    def iou(design, hidden):
        cells = Cells((60, 80), (), None, np.where(hidden, 1, depth_m), rays, None, None)
        return Outline.of(boxes, 0, cells, 1.0 * (own & ~hidden)).iou(grid_of(design, size_m))

    nothing, a_strip = np.zeros(len(rays), bool), np.abs(rays[:, 0] - 0.08) < 0.08
    assert iou(true, nothing) > 0.75 and iou(true, a_strip) > 0.75
    assert iou(true.mirrored(), nothing) < iou(true, nothing) - 0.1


def test_seats_match_if_they_look_alike_and_are_of_a_size():
    names = ["chair", "chair", "chair", "chair", "stool", "table", "table", "chair"]
    looks = np.array([(1, 0.1), (1, 0), (0, 1), (1, 0), (1, 0), (1, 0), (1, 0), (1, 0)])
    size_m = np.outer([1, 1.05, 1, 2.5, 1, 1, 1, 1], (0.45, 0.9, 0.5))
    assert sorted(matching_sets(names, looks, size_m, np.arange(8) < 7)) == [[0, 1], [2], [3], [4], [5], [6], [7]]


@pytest.mark.parametrize(("name", "gap", "joins"), [("sofa", 0.5, True), ("sofa", 3, False), ("chair", 0.5, False)])
def test_a_scrap_beside_a_sofa_is_its_far_end(name, gap, joins):
    boxes = np.array([(2, 8, 16, 18), (16 + gap, 16, 18 + gap, 19)], float)
    cells = Cells((1, 1), (*BACKGROUNDS, name), *[None] * 5)
    found = _with_loose_ends(Detections(boxes, np.zeros(2, int), np.array([0.9, 0.5])), cells, 0.4)
    assert found.box_2d[0].tolist() == ([2, 8, 18.5, 19] if joins else [2, 8, 16, 18])
    assert (found.score[1] < 0.4) == joins


@pytest.mark.parametrize(("is_wide", "lean", "turn"), [(True, 0.2, 1), (True, -0.2, -1), (False, 0.2, 0)])
def test_a_sofa_that_is_deeper_than_wide_turns_the_way_that_its_front_leans(is_wide, lean, turn):
    phasors = {"elongation": -0.3, "sides": 1, "axis": 1, "front": 2 * np.exp(1j * lean)}
    columns = {field.name: np.zeros(1) for field in fields(Estimates)}
    estimates = Estimates(**columns | {name: np.array([value], complex) for name, value in phasors.items()})
    heading = estimates.front_heading(np.array([is_wide]))
    assert np.exp(1j * heading) == pytest.approx(np.exp(1j * turn * np.pi / 2), abs=0.02)


def test_true_designs_score_in_full_and_another_kind_scores_nothing(dataset):
    sample = max(dataset.samples("train"), key=lambda sample: len(sample.objects))
    truth = sample.objects
    right = [true_design(name, *key) for name, key in zip(truth.category, truth.shape_keys(), strict=True)]
    wrong = [Design(own.category, next(k.name for k in kinds_of(own.category) if k.name != own.kind)) for own in right]
    columns = truth.box_2d, truth.translation_m, truth.rotation_wxyz, truth.size_m, dataset.shapes.grids(truth)
    for designs, share in ((right, 1), (wrong, 0)):
        objects = SceneObjects(truth.category, np.ones(len(truth)), *columns, truth.size_m, np.array(designs))
        errors = object_errors(dataset, sample, Scene(sample.view.camera, "given", objects, np.ones((2, 2))))
        assert errors.right_kind.mean() == np.nanmean(errors.right_attributes) == share
