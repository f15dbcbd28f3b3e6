"""Properties of every kind of furniture, built from its design."""

from functools import cache
from itertools import combinations, pairwise

import numpy as np
import pytest
import shapely
from scipy import ndimage

from data_tools.meshes import Mesh
from data_tools.raycast import RayCaster
from data_tools.render.finishes import look_of
from data_tools.seeding import Random
from data_tools.synth.choices import Recess
from data_tools.synth.designs import Design, design_of_model, kind_named, kinds_of
from data_tools.synth.furniture import FURNITURE, PROPS, build_model
from data_tools.synth.furniture.blocks import remainder
from data_tools.synth.furniture.kind import Kind
from data_tools.synth.furniture.kinds import KINDS
from data_tools.synth.homes.families import FITTINGS, FURNISHINGS
from data_tools.synth.parts import Parts
from data_tools.taxonomy import TAXONOMY
from data_tools.voxels import voxelize

FAMILIES = [family for family in (*FURNITURE, *PROPS, *FURNISHINGS, *FITTINGS) if family.category in TAXONOMY]
MOST_TRIANGLES = 3000
SCALES = (1, 1.4, 0.7, 2, 0.5, 2.8, 0.35)  # of a usual size, in search of one that suits a count


def over(kinds):
    return pytest.mark.parametrize("kind", kinds, ids=lambda kind: f"{kind.category}-{kind.name}")


def families_of(kind: Kind):
    builders = (kind.build, *kind.families, *kind.variants.values())
    return [family for family in FAMILIES if family.category == kind.category and family.build in builders]


@cache
def examples(kind: Kind) -> list[tuple[Design, np.ndarray]]:
    """The designs and sizes of some of its built-in models, or any if it has none."""
    models = [build_model((family,), 0, index) for family in families_of(kind) for index in range(2)]
    return [(design_of_model(model.info.id), np.array(model.info.size_m)) for model in models] or any_designs(kind, 2)


def any_designs(kind: Kind, count: int, beyond: float = 1) -> list[tuple[Design, np.ndarray]]:
    """With any attributes, at any size in the class's range, widened by the factor `beyond`."""
    rng, (least, most) = Random(kind.category, kind.name), np.log(TAXONOMY[kind.category].size_range_m).T
    return [
        (
            Design(kind.category, kind.name, {name: rng.pick(values) for name, values in kind.options.items()}),
            np.exp(rng.uniform(least - np.log(beyond), most + np.log(beyond))),
        )
        for _ in range(count)
    ]


def assert_fills_its_box(mesh: Mesh, size_m) -> None:
    np.testing.assert_allclose([-mesh.vertices.min(0), mesh.vertices.max(0)], [np.divide(size_m, 2)] * 2, rtol=1e-4)


def assert_one_piece(mesh: Mesh, size_m) -> np.ndarray:
    grid = voxelize(mesh.vertices / size_m, mesh.faces)
    assert ndimage.label(grid, np.ones((3, 3, 3)))[1] == 1
    return grid


def finishes_seen(mesh: Mesh, size_m, axis: int) -> set[str | None]:
    """By parallel rays across the whole box, looking down `axis`. None stands for a ray that passes through."""
    origins = Random("rays").uniform(-0.499, 0.499, (4000, 3)) * size_m
    origins[:, axis] = size_m[axis]
    faces = RayCaster(mesh).first_hits(origins, np.tile(-np.eye(3)[axis], (len(origins), 1))).face
    return {mesh.materials[mesh.face_material[face]].finish if face >= 0 else None for face in set(faces)}


def test_every_class_has_kinds_with_distinct_names():
    for category in TAXONOMY:
        names = [kind.name for kind in kinds_of(category)]
        assert len(set(names)) == len(names) > 0, category


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.name)
def test_every_family_has_a_design_of_a_kind_that_is_trained_on(family):
    design = design_of_model(f"builtin/{family.name}/0-0")
    assert design is not None
    assert design.category == family.category
    assert not all(other.held_out for other in families_of(kind_named(design.category, design.kind)))


@over(KINDS)
def test_at_usual_sizes_it_is_one_light_piece_with_a_base(kind):
    for design, size_m in examples(kind):
        mesh = design.mesh(size_m)
        assert len(mesh.faces) <= MOST_TRIANGLES
        grid = assert_one_piece(mesh, size_m)
        if TAXONOMY[kind.category].supports == ("floor",):
            base = shapely.MultiPoint(np.argwhere(grid[:, :2].any(1))).convex_hull
            assert base.intersects(shapely.Point(np.argwhere(grid).mean(0)[::2])), "it would topple"
        for material in mesh.materials:
            look_of(material.finish, 0)  # raises for an unknown one


@over(KINDS)
def test_it_is_one_piece_at_any_size_of_its_class(kind):
    for design, size_m in any_designs(kind, 5):
        assert_one_piece(design.mesh(size_m), size_m)


@over(KINDS)
def test_it_fills_even_an_absurd_box(kind):
    for design, size_m in any_designs(kind, 6, beyond=4):
        assert_fills_its_box(design.mesh(size_m), size_m)


@over(KINDS)
def test_at_usual_sizes_it_is_built_to_measure_and_hardly_stretched(kind, monkeypatch):
    built_m, mesh_of = [], Parts.mesh

    def measured(parts: Parts) -> Mesh:
        built_m.append(np.ptp((mesh := mesh_of(parts)).vertices, axis=0))
        return mesh

    cases = examples(kind)
    monkeypatch.setattr(Parts, "mesh", measured)
    stretches = []
    for design, size_m in cases:
        design.mesh(size_m * 1.001)  # a size that isn't cached
        stretches.append(np.abs(size_m / built_m[-1] - 1))
    assert np.median(stretches, axis=0).max() < 0.08


@over([kind for kind in KINDS if kind.options])
def test_each_attribute_changes_the_mesh_and_is_reported(kind):
    usual_m = np.median([size_m for _, size_m in examples(kind)], axis=0)
    for name, values in kind.options.items():
        for pair in combinations(values, 2) if isinstance(values[0], str) else pairwise(values):
            designs = [Design(kind.category, kind.name, {name: value}) for value in pair]
            sizes = (usual_m * (scale, scale, 1) for scale in SCALES)
            suited = (s for s in sizes if tuple(d.completed(s).attributes.get(name) for d in designs) == pair)
            assert (size_m := next(suited, None)) is not None, (name, pair)
            assert not np.array_equal(*(design.mesh(size_m).vertices for design in designs)), (name, pair)


@over(KINDS)
def test_a_completed_design_builds_the_same_mesh(kind):
    design, size_m = Design(kind.category, kind.name), examples(kind)[0][1]
    again = design.completed(size_m).mesh(size_m)
    np.testing.assert_allclose(again.vertices, design.mesh(size_m).vertices, atol=0.02)


@over([kind for kind in KINDS if kind.built_side])
def test_the_other_side_is_a_mirror_image(kind):
    size_m = examples(kind)[0][1]
    left, right = (Design(kind.category, kind.name, {"side": side}).mesh(size_m) for side in ("left", "right"))
    np.testing.assert_allclose(left.vertices * (-1, 1, 1), right.vertices, atol=1e-6)
    assert np.linalg.det(left.vertices[left.faces]).sum() > 0 < np.linalg.det(right.vertices[right.faces]).sum()


@pytest.mark.parametrize(
    ("design", "size_m", "height_m"),
    [
        (Design("table", kinds_of("table")[0].name), (1.2, 0.75, 0.8), 0.3),  # its legs
        (Design("bookshelf", "bookcase", {"bays": 1}), (0.7, 1.8, 0.3), 0.2),  # its sides
        (Design("nightstand", "table"), (0.35, 0.6, 0.4), 0.2),
        (Design("dresser", "chest", {"base": "legs"}), (0.9, 0.8, 0.45), 0.05),
        (Design("window", "casement"), (0.8, 1.2, 0.14), 0.6),  # its casing
    ],
    ids=lambda value: getattr(value, "category", ""),
)
def test_a_part_keeps_its_thickness_when_the_piece_is_twice_as_long(design, size_m, height_m):
    def thickness_m(size_m):
        """Of the leftmost part that crosses that height."""
        mesh = design.mesh(size_m)
        corners = mesh.vertices[mesh.faces] + np.divide(size_m, 2)
        crossing = corners[(corners[..., 1].min(1) < height_m) & (corners[..., 1].max(1) > height_m)]
        xs = np.unique(crossing[..., 0].round(4))
        return np.ptp(xs[xs < xs[0] + 0.11])

    assert 0.01 < thickness_m(size_m) == pytest.approx(thickness_m(np.multiply(size_m, (2, 1, 1))), rel=0.04)


COVERING = [
    *(kind for category in ("door", "window", "picture", "whiteboard") for kind in kinds_of(category)),
    *(kinds_of(category)[0] for category in ("mirror", "curtain", "bookshelf", "rug")),
]


def test_a_doorway_is_open():
    mesh = Design("door", "doorway").mesh((0.9, 2.1, 0.12))
    middle, casing = RayCaster(mesh).first_hits(np.array([0, 0, 1.0]), np.array([(0, 0, -1.0), (0.44, 0, -1)])).face
    assert middle < 0 <= casing


@over([kind for kind in COVERING if kind.name != "doorway"])
def test_flat_things_cover_their_outline(kind):
    for design, size_m in any_designs(kind, 4):
        if design.attributes.get("outline") != "round" and not design.attributes.get("rail"):
            assert None not in finishes_seen(design.mesh(size_m), size_m, 1 if kind.category == "rug" else 2)


@pytest.mark.parametrize(
    ("category", "finish"), [("picture", "art"), ("whiteboard", "writing"), ("mirror", "mirror"), ("window", "glass")]
)
def test_a_face_shows_its_named_finish(category, finish):
    for kind in kinds_of(category):
        size_m = examples(kind)[0][1]
        assert finish in finishes_seen(Design(category, kind.name).mesh(size_m), size_m, axis=2)


def test_a_door_in_a_box_that_is_thin_along_x_faces_sideways():
    size_m = np.array((0.06, 2.0, 0.8))
    mesh = Design("door", "open", {"leaf": "glazed"}).mesh(size_m)
    assert finishes_seen(mesh, size_m, axis=0) == {"wood", "glass", "metal"}


def test_a_count_that_the_size_does_not_suit_follows_from_the_size():
    two_doors = Design("cabinet", "cupboard", {"doors": 2})
    assert two_doors.completed((1.4, 0.8, 0.4)).attributes["doors"] == 2
    assert two_doors.completed((2.7, 0.8, 0.4)).attributes["doors"] == 6


def test_the_remainder_of_a_block_is_what_no_cut_holds():
    rng = Random("blocks")
    points = rng.uniform(0, 10, (2000, 3))

    def holds(blocks):
        low, high = np.reshape(blocks, (-1, 3, 2)).transpose(2, 0, 1)
        return ((low < points[:, None]) & (points[:, None] < high)).all(-1).sum(-1)

    for _ in range(20):
        cuts = [tuple(map(tuple, np.sort(rng.integers(-2, 13, (3, 2))))) for _ in range(3)]
        np.testing.assert_array_equal(holds(remainder(((0, 10),) * 3, cuts)), holds(cuts) == 0)


SINK: Recess = ((-0.4, 0.3, -0.35), (-0.15, 0.7, 0.35))
DISHWASHER: Recess = ((-0.1, -0.5, -0.45), (0.1, 0.44, 0.5))
STOVE: Recess = ((0.25, -0.5, -0.45), (0.55, 0.6, 0.55))


@over(kinds_of("counter"))
def test_a_counter_leaves_its_recesses_clear(kind):
    size_m, rng = np.array((3.0, 0.91, 0.63)), Random("recesses")
    plain, mesh = (Design("counter", kind.name, recesses=own).mesh(size_m) for own in ((), (SINK, DISHWASHER, STOVE)))
    assert_one_piece(mesh, size_m)

    def share_inside(mesh, low, high):
        """A ray from within a part meets the back of a face."""
        points = rng.uniform(np.maximum(low, -0.5), np.minimum(high, 0.5), (300, 3)) * size_m
        faces = RayCaster(mesh).first_hits(points, np.tile((0, 1.0, 0), (len(points), 1))).face
        a, b, c = mesh.vertices[mesh.faces[faces]].transpose(1, 0, 2)
        return np.mean((faces >= 0) & (np.cross(b - a, c - a)[:, 1] > 0))

    for recess in (SINK, DISHWASHER, STOVE):
        assert share_inside(plain, *recess) > 0.1
        assert share_inside(mesh, *recess) < 0.01
    assert share_inside(mesh, (-0.1, 0.48, -0.3), (0.1, 0.495, 0.3)) == 1  # the worktop spans the dishwasher


@over(kinds_of("counter"))
def test_any_recesses_leave_a_counter_whole(kind):
    rng = Random(kind.name)
    for design, size_m in any_designs(kind, 40):
        corners = np.sort(rng.uniform(-0.9, 0.9, (rng.count(1, 4), 2, 3)), axis=1)
        recesses = tuple((tuple(low), tuple(high)) for low, high in corners.tolist())
        everything = (((-1, -1, -1), (1, 1, 1)),) * rng.chance(0.1)
        mesh = Design("counter", kind.name, design.attributes, recesses=recesses + everything).mesh(size_m)
        assert_fills_its_box(mesh, size_m)
        assert_one_piece(mesh, size_m)
