"""Fitted kitchens: one to three runs of units along the walls, with appliances among them and cabinets above."""

from dataclasses import replace

import numpy as np
import shapely

from data_tools.synth import arrangements
from data_tools.synth.furniture.cabinetry import DOOR_STYLES
from data_tools.synth.homes import fitting
from data_tools.synth.homes.fitting import JOINT_M, Stretch, fill, free_parts, matching, resized
from data_tools.synth.placing import Furnisher, Item
from data_tools.synth.stock import Piece

_BASE_DEPTH_M, _UPPER_DEPTH_M = 0.633, 0.36
_AISLE_M = 0.95
_NARROWEST_UNIT_M = 0.26
_LONGEST_RUN_M = 4.2
_SPLASH_GAP_M = 0.012  # behind an appliance, for the backsplash


def fitted_kitchen(f: Furnisher) -> None:
    _Kitchen(f).fit()


class _Kitchen:
    def __init__(self, f: Furnisher) -> None:
        self.f, self.rng = f, f.rng
        self.style, self.look = f.rng.pick(DOOR_STYLES), int(f.rng.integers(2**31))
        self.worktop_y = f.rng.uniform(0.89, 0.93)
        self.upper_y = (f.rng.uniform(1.36, 1.45), min(f.rng.uniform(2.1, 2.38), f.room.height_m - 0.005))
        self.runs = _plan_runs(f)
        self.counters: list[Item] = []

    def fit(self) -> None:
        if not self.runs:
            return
        first = len(self.f.items)
        self._refrigerator()
        stove = self._stove()
        if self.rng.chance(0.25):
            self._tall_unit(matching(self.f, self.look, f"pantry:{self.style}"), self.upper_y[1])
        self._counters()
        standing = [item for item in self.f.items[first:] if item.bottom_y == 0]
        has_microwave = stove is not None and self._over_stove(stove)
        for run in self.runs:
            self._wall_units(run)
        self._backsplash()
        has_island = self.rng.chance(0.85) and self._island()
        for item in standing:
            fitting.keep_clear(self.f, item, 0.8)
        if not has_island and self.rng.chance(0.6):
            arrangements.dining_set(self.f, "dining_chair")
        if not has_microwave and self.rng.chance(0.6):
            self._microwave()
        self._clutter()

    def _unit(self, role: str, width_m: float) -> Piece | None:
        return fitting.nearest_in_width(self.f, self.look, f"{role}:{self.style}", width_m)

    def _appliance(self, role: str) -> Piece | None:
        """Most appliances of one kitchen are of one colour."""
        return matching(self.f, self.look + self.rng.chance(0.15), role)

    def _gaps(self) -> list[Stretch]:
        """What is still empty of the runs."""
        return [gap for run in self.runs for gap in free_parts(self.f, run, _BASE_DEPTH_M - 0.01, (0, 0.8))]

    def _in_corner(self, slot: Stretch, margin_m: float = 0.25) -> bool:
        """Whether another run would be in the way of a door here."""
        swing = slot.widened(margin_m).floor(1.3)
        return any(swing.intersects(run.floor(_BASE_DEPTH_M)) for run in self.runs if run.wall is not slot.wall)

    def _suits_appliance(self, slot: Stretch) -> bool:
        return not self._in_corner(slot) and fitting.is_free(self.f, slot, _BASE_DEPTH_M, (0.1, 2.0))

    def _tall_unit(self, piece: Piece | None, height: float | None = None) -> Stretch | None:
        """At an end of the worktop, leaving enough of that."""
        if piece is None:
            return None
        width = piece.size_m[0] + 0.01
        gaps = [gap for gap in self._gaps() if gap.length > width]
        if sum(gap.length for gap in self._gaps()) < width + (2.8 if height else 1.6):
            return None
        slots = [gap.end_part(width, at_start) for gap in gaps for at_start in (True, False)]
        stoves = [stove.footprint for stove in self.f.with_role("stove")]
        for index in self.rng.permutation(len(slots)):
            slot = slots[index]
            beside_stove = shapely.intersects(slot.widened(0.2).floor(0.5), stoves).any()
            if not beside_stove and self._suits_appliance(slot) and fill(self.f, piece, slot, height=height):
                return slot
        return None

    def _refrigerator(self) -> None:
        piece = self._appliance("refrigerator") if self.rng.chance(0.9) else None
        if piece and (slot := self._tall_unit(piece)):
            self._bridge(slot, max(piece.size_m[1] + 0.03, self.upper_y[1] - 0.55))
        elif piece:  # it stands apart
            reserved = [run.floor(_BASE_DEPTH_M + 0.7) for run in self.runs]
            for wall in fitting.whole_walls(self.f):
                for gap in free_parts(self.f, wall, piece.size_m[2] + 0.5, (0, 2.0), reserved):
                    slot = gap.end_part(piece.size_m[0], self.rng.chance(0.5))
                    if gap.length > slot.length and (item := fill(self.f, piece, slot, gap_m=0.02)):
                        fitting.keep_clear(self.f, item, 0.5)
                        return

    def _stove(self) -> Stretch | None:
        piece, gaps = self._appliance("stove"), self._gaps()
        if piece is None or not gaps:
            return None
        for attempt in range(30):
            gap, width = self.rng.pick(gaps), piece.size_m[0]
            spare = gap.length - width
            before = (
                self.rng.uniform(0.35, spare - 0.35) if spare > 0.7 and attempt < 20 else spare * self.rng.count(0, 1)
            )
            slot = gap.part(gap.start + before, width)
            sink_room = max(before, spare - before, *(other.length for other in gaps if other is not gap))
            height = piece.size_m[1] * self.worktop_y / 0.91
            fits = spare >= 0 and sink_room > 0.9 and self._suits_appliance(slot)
            if fits and fill(self.f, piece, slot, height=height, gap_m=_SPLASH_GAP_M):
                return slot
        return None

    def _counters(self) -> None:
        gaps = [gap for gap in self._gaps() if gap.length > _NARROWEST_UNIT_M]
        wide = [gap for gap in gaps if gap.length > 0.9]
        wet = max(wide, key=lambda gap: gap.length + 2 * bool(_windows_over(self.f, gap)), default=None)
        for gap in gaps:
            piece = self._unit("sink_run" if gap is wet else "base_run", gap.length)
            if piece and gap is wet:
                piece = min(
                    (piece, replace(piece, mirrored=not piece.mirrored)), key=lambda p: self._awkwardness(p, gap)
                )
            if counter := fill(self.f, piece, gap, height=self.worktop_y):
                self.counters.append(counter)
                if gap is wet:
                    self._plumb_in(counter)

    def _awkwardness(self, sink_run: Piece, gap: Stretch) -> float:
        """Low if the sink is under a window, and neither it nor the dishwasher is in a corner."""
        counter = fitting.filling(sink_run, gap)
        holes, bays = fitting.cut_outs(self.f, counter), fitting.bays(self.f, counter)
        cornered = sum(self._in_corner(gap.part(gap.middle + a, b - a), 0) for a, b in holes + bays)
        sinks = [counter.to_plan((sum(hole) / 2, 0)) for hole in holes]
        distances = [np.linalg.norm(sink - window.xz) for sink in sinks for window in _windows_over(self.f, gap)]
        return 10 * cornered + float(min(distances, default=0))

    def _plumb_in(self, counter: Item) -> None:
        fitting.set_in_sinks(self.f, counter, self.f.pick("kitchen_sink"))
        fitting.set_in_dishwashers(self.f, counter, self._appliance("dishwasher"))

    def _bridge(self, slot: Stretch, bottom_y: float) -> None:
        if (height := self.upper_y[1] - bottom_y) > 0.25:
            fill(self.f, self._unit("bridge", slot.length), slot, bottom_y, height)

    def _over_stove(self, slot: Stretch) -> bool:
        """A hood or a microwave. Returns whether it is a microwave."""
        takes_microwave = 0.7 < slot.length < 0.8 and self.rng.chance(0.5)
        role = "range_microwave" if takes_microwave else self.rng.pick(("hood", "hood", "chimney_hood"))
        if role == "chimney_hood":
            bottom_y = self.rng.uniform(1.55, 1.68)
            fill(self.f, self._appliance(role), slot, bottom_y, self.f.room.height_m - bottom_y - JOINT_M)
        elif item := fill(self.f, self._appliance(role), slot, 1.58 if role == "hood" else self.upper_y[0]):
            self._bridge(slot, item.top_y + JOINT_M)
        return role == "range_microwave"

    def _wall_units(self, run: Stretch) -> None:
        if self.rng.chance(0.03):
            return
        for gap in free_parts(self.f, self._into_corners(run), _UPPER_DEPTH_M, self.upper_y):
            if gap.length > _NARROWEST_UNIT_M:
                fill(
                    self.f, self._unit("wall_run", gap.length), gap, self.upper_y[0], self.upper_y[1] - self.upper_y[0]
                )

    def _into_corners(self, run: Stretch) -> Stretch:
        """The run, lengthened over any worktop that it abuts."""
        others = [other.floor(_BASE_DEPTH_M) for other in self.runs if other is not run]
        before, after = (
            _BASE_DEPTH_M * shapely.contains_xy(others, *run.wall.point(along, 0.3)).any()
            for along in (run.start - 0.1, run.end + 0.1)
        )
        return Stretch(run.wall, run.start - before, run.end + after)

    def _backsplash(self) -> None:
        if (panel := matching(self.f, self.look, "backsplash")) is None or self.rng.chance(0.15):
            return
        bottom_y = self.worktop_y + JOINT_M
        top_y = self.upper_y[0] - JOINT_M if self.rng.chance(0.8) else bottom_y + 0.1
        for run in self.runs:
            for gap in free_parts(self.f, self._into_corners(run), 0.011, (bottom_y, top_y)):
                fill(self.f, panel, gap, bottom_y, top_y - bottom_y)

    def _island(self) -> bool:
        """Parallel to a run across an aisle, or else a peninsula from the end of one."""
        for _ in range(30):
            piece, run = (
                matching(self.f, self.look + self.rng.chance(0.15), f"island:{self.style}"),
                self.rng.pick(self.runs),
            )
            if piece is None:
                return False
            piece = resized(piece, height=self.worktop_y)
            width, _, depth = piece.size_m
            if is_peninsula := self.rng.chance(0.3):
                side = self.rng.sign()
                along, out = run.middle + side * (run.length - depth) / 2, _BASE_DEPTH_M + 0.004 + width / 2
                item = Item(piece, run.wall.point(along, out), run.wall.yaw - side * np.pi / 2, 0)
            else:
                along, out = (
                    run.middle + self.rng.uniform(-0.6, 0.6),
                    _BASE_DEPTH_M + self.rng.uniform(0.9, 1.15) + depth / 2,
                )
                item = Item(piece, run.wall.point(along, out), run.wall.yaw + np.pi, 0)
            around = item.footprint.buffer(0.68, join_style="mitre")
            if is_peninsula:
                around = around.intersection(run.widened(9).floor(9, _BASE_DEPTH_M + 0.1))
                joint = item.footprint.buffer(0.3)
                if any(
                    joint.intersects(other.footprint)
                    for other in self.f.with_role("refrigerator", "stove", "dishwasher")
                ):
                    continue
            if self.f._is_walkable(around) and (island := self.f.at(piece, item.xz, item.yaw)):
                self.counters.append(island)
                fitting.set_in_sinks(self.f, island, self.f.pick("kitchen_sink"))
                self._stools(island)
                return True
        return False

    def _stools(self, island: Item) -> None:
        if (stool := self.f.pick("bar_stool")) and self.rng.chance(0.75):
            count = int(island.size_m[0] / 0.58)
            for x in ((np.arange(count) + 0.5) / count - 0.5) * island.size_m[0]:
                z = -island.size_m[2] / 2 - stool.size_m[2] * self.rng.uniform(0.6, 0.8)
                self.f.at(stool, island.to_plan((x, z)), island.yaw + self.rng.normal(0, 0.12))

    def _microwave(self) -> None:
        piece = self._appliance("microwave")
        if piece is None or not self.counters:
            return
        for _ in range(10):
            counter = self.rng.pick(self.counters)
            slack = (counter.size_m - piece.size_m) / 2
            xz = counter.to_plan((self.rng.uniform(-1, 1) * slack[0], 0.04 - slack[2]))
            if slack[0] > 0 and self.f.at(piece, xz, counter.yaw, counter.top_y):
                return

    def _clutter(self) -> None:
        messiness = self.rng.pick((0, 0.7, 1.5, 3.5, 6))  # things a metre; a kitchen for sale is bare
        roles = (*["kitchen_item"] * 5, "bottles", "bottles", "packets", "pan", "small_item", "plant_small")
        for counter in self.counters:
            fitting.scatter(self.f, counter, messiness * counter.size_m[0], *roles)
        for stove in self.f.with_role("stove"):
            fitting.scatter(self.f, stove, messiness / 2, "pan")
        for refrigerator in self.f.with_role("refrigerator"):
            fitting.scatter(self.f, refrigerator, messiness / 3, *roles)
        if messiness and self.rng.chance(0.5):
            self.f.against_wall(self.f.pick("bin"), gap_m=0.03)
        if self.rng.chance(0.08):
            self.f.against_wall(self.f.pick("small_refrigerator"), gap_m=0.03, clear_m=0.5)


def _plan_runs(f: Furnisher) -> list[Stretch]:
    """A long run, and others that meet it in a corner or face it across an aisle."""
    wanted, runs = f.rng.pick((1, 2, 2, 2, 3, 3, 3)), list[Stretch]()
    while len(runs) < wanted or sum(run.length for run in runs) < 3.2:
        floors = [run.floor(_BASE_DEPTH_M) for run in runs]
        walls = [wall for wall in fitting.whole_walls(f) if all(wall.wall is not run.wall for run in runs)]
        gaps = [gap for wall in walls for gap in free_parts(f, wall, _BASE_DEPTH_M, (0, 0.94), floors)]
        options = [_shortened(f, gap, floors) for gap in gaps if gap.length > 0.9]
        options = [run for run in options if _leaves_aisles(f, run, floors)]
        if not options:
            break
        bonuses = [2 * _abuts(run, floors) + bool(_windows_over(f, run)) for run in options]
        merits = np.array([run.length for run in options]) * f.rng.uniform(0.7, 1.3, len(options)) + bonuses
        runs.append(options[merits.argmax()])
    return runs


def _windows_over(f: Furnisher, stretch: Stretch) -> list[Item]:
    return [window for window in f.with_role("window") if window.footprint.distance(stretch.floor(0.1)) < 0.1]


def _abuts(run: Stretch, floors: list[shapely.Polygon]) -> bool:
    return bool(shapely.intersects(run.widened(0.05).floor(0.5, 0.1), floors).any())


def _shortened(f: Furnisher, gap: Stretch, floors: list[shapely.Polygon]) -> Stretch:
    """No longer than a run usually is, keeping the end that is in a corner."""
    length = min(gap.length, f.rng.uniform(2.2 if floors else 3.2, _LONGEST_RUN_M))
    if gap.length - length < 0.5 and gap.length < _LONGEST_RUN_M:
        return gap
    ends = [gap.end_part(length, at_start) for at_start in f.rng.permutation((True, False))]
    return max(ends, key=lambda run: (_abuts(run, floors), run.start < 0.01 or run.end > run.wall.length - 0.01))


def _leaves_aisles(f: Furnisher, run: Stretch, floors: list[shapely.Polygon]) -> bool:
    aisle = run.widened(-0.3).floor(_BASE_DEPTH_M + _AISLE_M, _BASE_DEPTH_M)
    apart = (_abuts(run, [floor]) or run.floor(_BASE_DEPTH_M).distance(floor) > _AISLE_M for floor in floors)
    return all(apart) and shapely.Polygon(f.room.outline_xz_m).contains(aisle)
