import numpy as np
import pytest
from scipy.ndimage import label

from data_tools.render.finishes import look_of
from data_tools.synth.furniture import FURNITURE, PROPS, build_model
from data_tools.synth.homes.families import FITTINGS, FURNISHINGS
from data_tools.taxonomy import ALL_CLASSES, PAPER_CLASSES, TAXONOMY
from data_tools.voxels import cell_centres, voxelize

HOME_FAMILIES = (*FURNISHINGS, *FITTINGS)
SIZE_RANGES_M = {
    "bed": ((0.8, 0.45, 1.85), (2.4, 2.3, 2.6)),
    "chair": ((0.37, 0.6, 0.38), (1.15, 1.5, 1.2)),
    "desk": ((0.58, 0.65, 0.42), (2.05, 1.95, 1.9)),
    "sofa": ((1.15, 0.6, 0.6), (3.0, 1.1, 2.6)),
    "table": ((0.34, 0.32, 0.34), (2.6, 0.8, 1.4)),
    "television": ((0.38, 0.32, 0.05), (1.55, 1.15, 0.6)),
}


@pytest.mark.parametrize("family", FURNITURE, ids=lambda family: family.name)
def test_models_are_whole_distinct_life_sized_and_face_front(family):
    models = [build_model((family,), 0, index) for index in range(10)]
    grids = [voxelize(model.mesh.vertices, model.mesh.faces) for model in models]
    assert len({grid.tobytes() for grid in grids}) == len(grids)
    least, most = SIZE_RANGES_M[family.category]
    for model, grid in zip(models, grids, strict=True):
        assert np.all(np.less(least, model.info.size_m) & np.less(model.info.size_m, most)), model.info
        assert label(grid, np.ones((3, 3, 3)))[1] == 1, f"{model.info.id} has a loose part"
    if family.category in ("chair", "sofa"):
        cells = np.concatenate([cell_centres(grid) for grid in grids])
        assert cells[cells[:, 1] > 0.35, 2].mean() < -0.1, "the back is at -z"


@pytest.mark.parametrize("family", HOME_FAMILIES, ids=lambda family: family.name)
def test_models_of_whole_homes_are_whole_varied_life_sized_and_finished(family):
    models = [build_model((family,), 0, index) for index in range(6)]
    if family.category in TAXONOMY:  # appliances come in a few standard sizes and layouts, so some may repeat
        assert len({(model.info.size_m, model.mesh.vertices.tobytes()) for model in models}) >= len(models) // 2
    for model in models:
        assert np.isfinite(model.mesh.vertices).all()
        assert len(model.mesh.faces) <= 3000
        for material in model.mesh.materials:
            look_of(material.finish, 0)  # raises for an unknown one
        if family.category not in TAXONOMY:
            assert model.info.class_among(ALL_CLASSES) not in ALL_CLASSES
            continue
        assert model.info.class_among(ALL_CLASSES) == family.category
        least, most = np.transpose(TAXONOMY[family.category].size_range_m)
        assert np.all((least <= model.info.size_m) & (model.info.size_m <= most)), model.info
        grid = voxelize(model.mesh.vertices, model.mesh.faces)
        assert label(grid, np.ones((3, 3, 3)))[1] == 1, f"{model.info.id} has a loose part"


def test_whole_homes_train_on_every_class_and_name_each_family_once():
    families = (*FURNITURE, *HOME_FAMILIES)
    assert {family.category for family in families if not family.held_out} >= set(ALL_CLASSES)
    assert len({family.name for family in families}) == len(families)


def test_every_class_has_trained_and_held_out_families():
    assert {(f.category, f.held_out) for f in FURNITURE} == {
        (name, held) for name in PAPER_CLASSES for held in (False, True)
    }


def test_a_model_depends_only_on_its_seed_and_index():
    first, again, other = (build_model(PROPS, seed, 3).mesh.vertices for seed in (0, 0, 1))
    assert np.array_equal(first, again) and not np.array_equal(first, other)
