"""Bathrooms and utility rooms."""

import numpy as np

from data_tools.synth.furniture.cabinetry import DOOR_STYLES
from data_tools.synth.homes import fitting
from data_tools.synth.homes.fitting import JOINT_M, Stretch, fill, free_parts, matching, resized
from data_tools.synth.placing import Furnisher, Item
from data_tools.synth.stock import Piece

_BASIN_RIM_Y = 0.84
_WALL_BASIN_DROP_M = 0.4  # from its rim to the bottom of its trap
_BATH_STRETCH = 1.2  # how much longer a bath may be made, to reach from wall to wall


def bathroom(f: Furnisher) -> None:
    rng, look = f.rng, int(f.rng.integers(2**31))
    has_bath = rng.chance(0.8) and _bath(f, look)
    if toilet := matching(f, look, "wall_toilet" if rng.chance(0.1) else "toilet"):
        _toilet(f, toilet)
    _basin(f, look)
    stall = matching(f, look, "shower_stall") if rng.chance(0.1 if has_bath else 0.7) else None
    if slot := _stand(f, stall, clear_m=0.4, in_corner=True):
        _hang(f, matching(f, look, "shower_head"), slot, 1.05)
    if rng.chance(0.1):
        _stand(f, f.pick("laundry"), clear_m=0.5)
    for _ in range(rng.count(0, 3)):
        if rail := f.pick("towel_rail"):
            f.against_wall(rail, rng.uniform(1.1, 1.45) - rail.size_m[1])
    if rng.chance(0.5):
        f.in_the_open(f.pick("bath_mat"), 0)
    for role in ("bin", "laundry_basket"):
        if rng.chance(0.3):
            f.against_wall(f.pick(role), gap_m=0.02)


def utility_room(f: Furnisher) -> None:
    """Laundry machines in a row, beside a worktop and under cabinets."""
    rng, look, style = f.rng, int(f.rng.integers(2**31)), f.rng.pick(DOOR_STYLES)
    gaps = [gap for wall in fitting.whole_walls(f) for gap in free_parts(f, wall, 0.85, (0, 1.15))]
    if not gaps:
        return
    rest = row = max(gaps, key=lambda gap: gap.length)
    first, at_start, machine = len(f.items), rng.chance(0.5), matching(f, look, "laundry")
    for _ in range(rng.pick((1, 2, 2, 2))):
        if machine and (width := machine.size_m[0] + 0.02) < rest.length:
            fill(f, machine, rest.end_part(width, at_start).widened(-0.01), gap_m=0.04)
            rest = rest.end_part(rest.length - width, not at_start)
        machine = machine if rng.chance(0.6) else matching(f, look, "laundry")
    if rest.length > 0.4 and rng.chance(0.75):
        rest = rest.end_part(min(rest.length, 1.7), at_start)
        role = "sink_run" if rest.length > 0.9 and rng.chance(0.7) else "base_run"
        if counter := fill(f, fitting.nearest_in_width(f, look, f"{role}:{style}", rest.length), rest):
            fitting.set_in_sinks(f, counter, f.pick("kitchen_sink"))
            fitting.set_in_dishwashers(f, counter, matching(f, look, "dishwasher"))
    for item in [item for item in f.items[first:] if item.bottom_y == 0]:
        fitting.keep_clear(f, item, 0.7)
        fitting.scatter(f, item, 1, "bottles", "bottles", "laundry_basket", "packets")
    for gap in free_parts(f, row.end_part(min(row.length, 3), at_start), 0.36, (1.45, 2.25)):
        if gap.length > 0.4 and rng.chance(0.75):
            fill(f, fitting.nearest_in_width(f, look, f"wall_run:{style}", gap.length), gap, 1.45)
    for chance, role in ((0.3, f"pantry:{style}"), (0.15, "refrigerator"), (0.1, "small_refrigerator")):
        if rng.chance(chance):
            _stand(f, matching(f, look, role), clear_m=0.5, in_corner=True)
    for role in ("bin", "laundry_basket", "laundry_basket"):
        if rng.chance(0.4):
            f.against_wall(f.pick(role), gap_m=0.03)


def _slot(f: Furnisher, piece: Piece, clear_m: float, in_corner: bool, elbow_m: float, top_y: float) -> Stretch | None:
    """A place against a wall, with `clear_m` free in front of it, `elbow_m` at its sides, and nothing below `top_y`."""
    width, depth = piece.size_m[0] + 2 * elbow_m, piece.size_m[2]
    standing = [item.footprint for item in f.items if item.bottom_y < 0.5 and item.top_y > 0.1]
    outside = f._area.envelope.buffer(2).difference(f._area)
    slots = [
        part.end_part(width, at_start)
        for wall in fitting.whole_walls(f)
        for gap in free_parts(f, wall, depth + 0.01, (0, top_y))
        for part in gap.without([*standing, outside], depth + clear_m)
        for at_start in f.rng.permutation((True, False))
        if part.length >= width
    ]
    if in_corner:
        slots.sort(key=lambda slot: min(slot.start, slot.wall.length - slot.end) > 0.01)
    else:  # fixtures line up along the wall that has the pipes
        slots.sort(key=lambda slot: not any(slot.widened(0.1).floor(0.3).intersects(other) for other in standing))
    return slots[0].widened(-elbow_m) if slots else None


def _stand(
    f: Furnisher, piece: Piece | None, clear_m: float, in_corner: bool = False, elbow_m: float = 0, bottom_y: float = 0
) -> Stretch | None:
    """Place a fixture against a wall, and return the stretch that it takes."""
    slot = piece and _slot(f, piece, clear_m, in_corner, elbow_m, bottom_y + piece.size_m[1])
    if slot and (item := fill(f, piece, slot, bottom_y)):
        fitting.keep_clear(f, item, clear_m, elbow_m)
        return slot
    return None


def _hang(f: Furnisher, piece: Piece | None, over: Stretch, bottom_y: float) -> Item | None:
    """In the middle of a stretch, even within the box of a bath or a shower."""
    if piece is None:
        return None
    slot = over.part(over.middle - piece.size_m[0] / 2, piece.size_m[0])
    item = fitting.filling(piece, slot, bottom_y)
    if any(item.footprint.distance(opening.footprint) < 0.05 for opening in f.with_role("door", "window")):
        return None
    f.items.append(item)
    return item


def _bath(f: Furnisher, look: int) -> bool:
    is_built_in = f.rng.chance(0.88)
    piece = matching(f, look, "bathtub" if is_built_in else "freestanding_bathtub")
    if piece is None:
        return False
    if not is_built_in:
        return _stand(f, piece, clear_m=0.4, elbow_m=0.08) is not None
    length, height, depth = piece.size_m
    gaps = [gap for wall in fitting.whole_walls(f) for gap in free_parts(f, wall, depth + 0.01, (0, height))]
    gap = min((gap for gap in gaps if gap.length > 1.4), key=lambda gap: gap.wall.length, default=None)
    if gap is None:
        return False
    if gap.length > min(length * _BATH_STRETCH, 1.9):
        gap = gap.end_part(length, at_start=gap.start < 0.01)
    if (bath := fill(f, piece, gap)) is None:
        return False
    if f.rng.chance(0.85):
        _shower_over(f, bath, gap, look)
    return True


def _shower_over(f: Furnisher, bath: Item, stretch: Stretch, look: int) -> None:
    """Tiles around the bath, a shower at one end, and often a curtain."""
    rng, (length, _, depth) = f.rng, bath.size_m
    rail_y = min(rng.uniform(1.9, 2.05), f.room.height_m - 0.1)
    tiles, head = matching(f, look, "backsplash:shower"), matching(f, look, "shower_head")
    if tiles is None:
        return
    for wall in fitting.whole_walls(f):
        dry = [part.floor(0.1) for part in wall.without([bath.footprint], 0.02)]
        for wet in wall.without(dry, 0.02):
            for gap in free_parts(f, wet, 0.011, (bath.top_y, rail_y)):
                f.items.append(fitting.filling(tiles, gap, bath.top_y - 0.15, rail_y - bath.top_y + 0.15))
            if head and wet.wall is not stretch.wall and wet.length > 0.5:
                _hang(f, head, wet, 1.0)
                head = None
    if (curtain := f.pick("shower_curtain")) and (rail := f.pick("shower_rail")) and rng.chance(0.65):
        width, bottom_y = min(curtain.size_m[0], length * 0.8), rng.pick((0.15, 0.25))
        out = depth / 2 + curtain.size_m[2] / 2 + 0.01
        x = rng.sign() * ((length - width) / 2 - 0.02)
        curtain = resized(curtain, width, rail_y - bottom_y)
        if any(f.at(curtain, bath.to_plan((side * x, out)), bath.yaw, bottom_y) for side in (1, -1)):
            f.at(resized(rail, length - 0.03), bath.to_plan((0, out)), bath.yaw, rail_y + JOINT_M)


def _basin(f: Furnisher, look: int) -> None:
    """A vanity or a basin of its own, and a mirror or a cabinet above."""
    wish = f.rng.pick((*["vanity"] * 5, "washstand", "standing_basin", "standing_basin"))
    for role in (*[wish] * 5, f.rng.pick(("standing_basin", "wall_basin"))):  # another model may be narrow enough
        piece, is_counter = matching(f, look, role), role in ("vanity", "washstand")
        bottom_y = (_BASIN_RIM_Y - _WALL_BASIN_DROP_M) * (role == "wall_basin")
        slot = piece and _slot(f, piece, 0.5, is_counter, 0 if is_counter else 0.08, top_y=f.rng.pick((1.2, 1.9)))
        if slot and (item := fill(f, piece, slot, bottom_y)):
            break
    else:
        return
    fitting.keep_clear(f, item, 0.5)
    if role == "vanity":
        fitting.set_in_sinks(f, item, matching(f, look, "inset_basin"))
    elif role == "washstand":
        f.at(matching(f, look, "vessel_basin"), item.xz, item.yaw, item.top_y)
    above = matching(f, look, "medicine_cabinet") if f.rng.chance(0.15) else f.pick("wall_mirror")
    if above:
        width = min(slot.length * f.rng.uniform(0.7, 1), above.size_m[0] * 2.2)
        height = float(np.clip(above.size_m[1], 0.6, 0.95))
        fill(f, above, slot.part(slot.middle - width / 2, width), f.rng.uniform(1.05, 1.2), height)
    if is_counter:
        fitting.scatter(f, item, f.rng.pick((0, 2, 5)), *["bottles"] * 4, "small_item", "plant_small")


def _toilet(f: Furnisher, piece: Piece) -> None:
    bottom_y = 0.04 * (piece.model.role == "wall_toilet")
    slot = _stand(f, piece, 0.45, False, 0.18, bottom_y) or _stand(f, piece, 0.25, False, 0.08, bottom_y)
    if slot is None:
        return
    if piece.model.role == "toilet" and f.rng.chance(0.35):
        fitting.rest_on(f, f.pick("bottles"), f.with_role("toilet")[-1], (0, 0.09 - piece.size_m[2] / 2))
    if (roll := f.pick("toilet_roll")) and f.rng.chance(0.7):
        beside = slot.widened(0.17).end_part(roll.size_m[0], f.rng.chance(0.5))
        fill(f, roll, beside, f.rng.uniform(0.55, 0.75))
    if (cabinet := f.pick("medicine_cabinet")) and f.rng.chance(0.15):
        fill(f, cabinet, slot.part(slot.middle - cabinet.size_m[0] / 2, cabinet.size_m[0]), f.rng.uniform(1.2, 1.4))
