"""From a dataset's meshes and transforms to our models and houses."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import shapely
from scipy.linalg import polar

from data_tools.frames import matrix_from_wxyz, transform, wxyz_from_matrix
from data_tools.houses import House, HouseInfo, Model, ModelInfo, Placement, Room, Shot, model_size
from data_tools.meshes import Material, Mesh, join
from data_tools.settings import Split
from data_tools.sources.items import Reading
from data_tools.sources.notes import Doubt
from data_tools.sources.posture import wrong_posture
from data_tools.sources.sizes import is_life_sized, sides_text
from data_tools.taxonomy import ALL_CLASSES, TAXONOMY, category_by_size

DEFAULT_ROOM_HEIGHT_M = 2.6
_MAX_PLACEMENTS = 2**16 - 2  # instance maps have 16 bits
_ROOM_HEIGHT_M = (1.2, 15.0)  # of the tallest room, unless the house is in other units
_UPRIGHT_COSINE = 0.7
_NOTHING = Mesh.of(np.zeros((0, 3)), np.zeros((0, 3)), Material())


def imported_model(
    model_id: str,
    mesh: Mesh,
    category: str,
    description: str = "",
    auxiliary: bool = False,
    R_file_object: np.ndarray | None = None,
) -> Model:
    """`mesh` is in its file's coordinates, which have +y up and +z in front unless `R_file_object` says otherwise."""
    T_file_object = transform(np.eye(3) if R_file_object is None else R_file_object, np.zeros(3))
    upright = mesh.moved(T_file_object.T)
    unit_mesh, extent = upright.in_unit_box()
    size, centre = model_size(extent), upright.vertices.min(0) + extent / 2
    info = ModelInfo(
        id=model_id,
        category=category_by_size(description, size) if category == "other" else category,
        role=None,
        family=model_id.partition("/")[0],
        size_m=size,
        description=description,
        T_file_model=(T_file_object @ transform(np.diag(size), centre)).tolist(),
        auxiliary=auxiliary,
    )
    return Model(info, unit_mesh)


def note_posture(model: Model, subject: object, reading: Reading) -> Model:
    """It is stored as it is, since a house may stand it up."""
    if posture := wrong_posture(model.info.class_among(ALL_CLASSES), model.mesh, model.info.size_m):
        reading.note("up axis", f"of {subject}", Doubt(str(posture)))
    return model


def placement_of(model_id: str, T_world_model: np.ndarray) -> Placement:
    """A reflection becomes a mirrored model, whichever axis the transform reflects."""
    linear = T_world_model[:3, :3]
    size = np.linalg.norm(linear, axis=0)
    if not np.isfinite(T_world_model).all() or size.min() < 1e-9 or abs(np.linalg.det(linear / size)) < 0.1:
        raise ValueError("its transform is flat, or not finite")
    mirrored = bool(np.linalg.det(linear) < 0)
    rotation, _ = polar(linear / size * (-1 if mirrored else 1, 1, 1))
    return Placement(
        model_id=model_id,
        rotation_wxyz=wxyz_from_matrix(rotation).tolist(),
        centre_m=T_world_model[:3, 3].tolist(),
        size_m=size.tolist(),
        mirrored=mirrored,
    )


def room_around(kind: str, points: np.ndarray, margin_m: float = 0) -> Room:
    """The world-aligned box around (N, 3) points."""
    low, high = points.min(0), points.max(0)
    outline = shapely.box(*(low[::2] - margin_m), *(high[::2] + margin_m))
    return room_on(kind, outline, low[1], max(high[1], low[1] + DEFAULT_ROOM_HEIGHT_M) if margin_m else high[1])


def room_on(kind: str, area: shapely.Geometry, floor_y_m: float, ceiling_y_m: float) -> Room:
    """On the largest connected part of the area."""
    largest = max(shapely.get_parts(area), key=lambda part: part.area, default=None)
    if not isinstance(largest, shapely.Polygon) or not largest.area > 0:
        raise ValueError("its floor has no area")
    outline = shapely.get_coordinates(largest.simplify(1e-3).exterior)[:-1].tolist()
    return Room(kind=kind, outline_xz_m=outline, floor_y_m=floor_y_m, height_m=ceiling_y_m - floor_y_m)


def room_above(kind: str, floor: Mesh, ceiling_y_m: float | None) -> Room:
    triangles = shapely.polygons(floor.vertices[floor.faces][..., ::2].astype(np.float64))
    area = shapely.union_all(shapely.buffer(triangles[shapely.area(triangles) > 1e-8], 1e-3, join_style="mitre"))
    floor_y = float(floor.vertices[:, 1].max())
    return room_on(kind, area, floor_y, floor_y + DEFAULT_ROOM_HEIGHT_M if ceiling_y_m is None else ceiling_y_m)


class HouseBuilder:
    """Everything is given in the world frame, in metres."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self.shell: list[Mesh] = []
        self.rooms: list[Room] = []
        self.placements: list[Placement] = []
        self._paints: dict[object, tuple[int, Material]] = {}

    def model(self, model_id: str) -> ModelInfo | None:
        info = self._reading.library.infos.get(model_id)
        if info is None:
            self._reading.note("model", model_id, FileNotFoundError("it is not in this copy of the dataset"))
        return info

    def place(self, model_id: str, T_world_model: np.ndarray, paints: Mapping[int, Material] | None = None) -> None:
        """`paints` replace the model's materials, by index."""
        repainted = {index: self._paint_index(material) for index, material in (paints or {}).items()}
        self.placements.append(placement_of(model_id, T_world_model).model_copy(update={"repainted": repainted}))

    def house(self, split: Split, shots: list[Shot] | None = None, place_cameras: bool = True) -> House:
        paints = replace(_NOTHING, materials=(*(material for _, material in self._paints.values()), Material()))
        shell = join([paints, *self.shell])
        corners = [np.array(p.centre_m) + np.array(p.size_m) * side for p in self.placements for side in (-0.5, 0.5)]
        points = np.concatenate([shell.vertices, np.reshape(corners, (-1, 3))])
        if not len(points) or not np.isfinite(points).all():
            raise ValueError("it has no readable rooms or furniture" if not len(points) else "its shell is not finite")
        if len(self.placements) > _MAX_PLACEMENTS:
            raise ValueError(f"it has more than the limit of {_MAX_PLACEMENTS:,} objects")
        info = HouseInfo(
            id=self._reading.name,
            split=split,
            rooms=tuple(self.rooms or [room_around("house", points, margin_m=0 if self.shell else 2.5)]),
            placements=tuple(self.placements),
            shots=tuple(shots or ()),
            place_cameras=place_cameras,
        )
        for kind, cause in self._doubts(info):
            self._reading.note(kind, f"of the house {info.id}", Doubt(cause))
        return House(info, shell)

    def _doubts(self, house: HouseInfo) -> Iterator[tuple[str, str]]:
        if not self.shell:
            yield "layout", "it has no floors, walls or ceilings, so its furniture stands in the open"
        elif not _ROOM_HEIGHT_M[0] <= (tallest := max(room.height_m for room in house.rooms)) <= _ROOM_HEIGHT_M[1]:
            yield "units", f"its tallest room is {tallest:.3g} m high"
        infos = self._reading.library.infos
        classed = [(infos[p.model_id].category, p) for p in house.placements if p.model_id in infos]
        classed = [(category, placement) for category, placement in classed if category in TAXONOMY]
        odd = [
            f"a {name} of {sides_text(p.size_m)}" for name, p in classed if not is_life_sized(name, np.array(p.size_m))
        ]
        if odd:
            yield "sizes", f"{len(odd)} of its objects are not life-sized, such as {odd[0]}"
        tilted = [p for _, p in classed if matrix_from_wxyz(np.array(p.rotation_wxyz))[1, 1] < _UPRIGHT_COSINE]
        if tilted and 2 * len(tilted) >= len(classed):
            yield "up axis", f"{len(tilted)} of its {len(classed)} pieces of furniture are not upright"

    def _paint_index(self, material: Material) -> int:
        key = (material.colour, None if material.texture is None else material.texture.tobytes())
        return self._paints.setdefault(key, (len(self._paints), material))[0]
