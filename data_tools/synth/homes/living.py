"""The furniture of bedrooms, living rooms, dining rooms, offices, classrooms and halls."""

import numpy as np

from data_tools.synth import arrangements
from data_tools.synth.homes.companions import alongside, any_of, before, on_wall_at
from data_tools.synth.placing import Furnisher, Item


def bedroom(f: Furnisher) -> None:
    rng = f.rng
    for _ in range(1 + rng.chance(0.1)):
        arrangements.sleeping_area(f)
    for bed in f.with_role("bed"):
        if rng.chance(0.15):
            before(f, f.pick("ottoman"), bed, rng.uniform(0.03, 0.15))
        if rng.chance(0.3):
            f.at(f.pick("rug"), bed.to_plan((0, rng.uniform(0.3, 0.8))), bed.yaw)
    _storage(f, 0.5, "wardrobe")
    for chance in (0.75, 0.3):
        if (dresser := _storage(f, chance, "dresser")) and dresser.top_y < 1.15:
            if rng.chance(0.3):
                f.on_top(f.pick("television"), dresser, facing_front=True)
            elif rng.chance(0.55):
                on_wall_at(f, f.pick("wall_mirror"), dresser, dresser.top_y + rng.uniform(0.01, 0.2))
    if rng.chance(0.35):
        _workplace(f)
    _bookshelves(f, 0.3)
    _storage(f, 0.25, "storage", "sideboard")
    if rng.chance(0.35):
        arrangements.spare_seat(f)
    if rng.chance(0.12):
        arrangements.television(f)
    if rng.chance(0.2):
        f.against_wall(f.pick("tall_mirror"), rng.uniform(0.15, 0.4))


def living_room(f: Furnisher) -> None:
    rng = f.rng
    if rng.chance(0.3):
        fireplace(f)
    if rng.chance(0.2):
        _facing_sofas(f)
    if not f.with_role("sofa"):
        arrangements.sitting_area(f)
    for sofa in f.with_role("sofa"):
        if rng.chance(0.3):
            alongside(f, f.pick("floor_lamp"), sofa, rng.sign(), rng.uniform(0.03, 0.2))
    for seat in f.with_role("armchair", "sofa"):
        if rng.chance(0.3):
            before(f, f.pick("ottoman"), seat, rng.uniform(0.1, 0.4), rng.normal(0, 0.08))
    if f.room.kind == "living room":
        if rng.chance(0.2):
            arrangements.dining_set(f, "dining_chair")
        if rng.chance(0.15):
            _workplace(f)
    _bookshelves(f, 0.5)
    _storage(f, 0.45, "sideboard", "console_table")
    _storage(f, 0.25, "storage", "dresser")
    if rng.chance(0.35):
        arrangements.spare_seat(f)
    if rng.chance(0.3):
        f.against_wall(f.pick("ottoman", "low_stool"), gap_m=rng.uniform(0.05, 0.5))


def dining_room(f: Furnisher) -> None:
    rng = f.rng
    if rng.chance(0.1):
        fireplace(f)
    if rng.chance(0.88):
        arrangements.dining_set(f, "dining_chair")
    if not f.with_role("dining_table") or rng.chance(0.15):
        _bar(f)
    _storage(f, 0.65, "sideboard")
    _storage(f, 0.3, "sideboard", "storage", "console_table")
    _bookshelves(f, 0.2)
    if rng.chance(0.25):
        arrangements.spare_seat(f)


def office(f: Furnisher) -> None:
    rng = f.rng
    if rng.chance(0.25):
        arrangements.dining_set(f, "dining_chair", "office_chair")
    _workplace(f, free_standing=rng.chance(0.4))
    for _ in range(rng.pick((0, 0, 1, 1, 2))):
        _workplace(f)
    _bookshelves(f, 0.7)
    for chance in (0.7, 0.3):
        _row(f, chance, "office_cabinet")
    _storage(f, 0.3, "storage", "sideboard")
    if rng.chance(0.5):
        f.against_wall(f.pick("board"), rng.uniform(0.9, 1.15))
    if rng.chance(0.2):
        f.against_wall(f.pick("sofa"), gap_m=0.05, clear_m=0.6)
    if rng.chance(0.4):
        arrangements.spare_seat(f)


def classroom(f: Furnisher) -> None:
    rng = f.rng
    if rng.chance(0.6):
        arrangements.class_rows(f)
    else:
        for _ in range(rng.count(2, 4)):
            arrangements.dining_set(f, "dining_chair", "dining_chair", "low_stool")
    for _ in range(rng.count(1, 3)):
        f.against_wall(f.pick("board"), rng.uniform(0.85, 1.1))
    if rng.chance(0.6):
        _workplace(f)
    for _ in range(2):
        _bookshelves(f, 0.6)
        _row(f, 0.5, "office_cabinet")
    _storage(f, 0.3, "storage")


def hall(f: Furnisher) -> None:
    rng = f.rng
    if (table := _storage(f, 0.6, "console_table", "sideboard", "dresser")) and rng.chance(0.5):
        on_wall_at(f, f.pick("wall_mirror"), table, table.top_y + rng.uniform(0.15, 0.35))
    _storage(f, 0.3, "wardrobe", "bookshelf", "storage")
    _storage(f, 0.25, "ottoman", "low_stool", "dining_chair")
    if rng.chance(0.35):
        f.against_wall(f.pick("tall_mirror"), rng.uniform(0.2, 0.45))
    if rng.chance(0.45):
        f.in_the_open(f.pick("runner"), 0)
    for door in f.with_role("door"):
        if rng.chance(0.2):
            before(f, f.pick("bath_mat"), door, 0.05)


def fireplace(f: Furnisher) -> None:
    if hearth := f.against_wall(f.pick("fireplace"), clear_m=0.7):
        above = any_of(f, "wall_mirror", "picture", "wall_television")
        if f.room.kind != "empty room" and f.rng.chance(0.75):
            on_wall_at(f, above, hearth, hearth.top_y + f.rng.uniform(0.12, 0.3))


def _facing_sofas(f: Furnisher) -> None:
    """Two that match, across a coffee table or at right angles."""
    rng, piece = f.rng, f.pick("sofa")
    if not (sofa := f.against_wall(piece, gap_m=rng.uniform(0.03, 0.2), clear_m=1.3)):
        return
    width, _, depth = sofa.size_m
    before(f, f.pick("coffee_table", "coffee_table", "ottoman"), sofa, rng.uniform(0.35, 0.5))
    f.at(f.pick("rug"), sofa.to_plan((0, depth / 2 + 0.8)), sofa.yaw)
    if rng.chance(0.5) or not before(f, piece, sofa, rng.uniform(1.4, 1.8), np.pi):
        for side in (-1, 1):
            corner = sofa.to_plan((side * (width + depth + 0.1) / 2, (width + depth) / 2))
            if f.at(piece, corner, sofa.yaw - side * np.pi / 2, beside=sofa):
                break
    alongside(f, f.pick("side_table"), sofa, rng.sign(), 0.06)
    if rng.chance(0.6):
        arrangements.television(f)


def _bar(f: Furnisher) -> None:
    piece, stool = f.pick("bar_table"), f.pick("bar_stool")
    if table := f.in_the_open(piece, 0.55) or f.against_wall(piece, gap_m=0.03, clear_m=0.6):
        width = table.size_m[0]
        for side in (0, np.pi):
            for offset_m in (-width / 4, width / 4) if width > 1.05 else (0,):
                f.seat_at(stool, table, side, offset_m)


def _workplace(f: Furnisher, free_standing: bool = False) -> None:
    """A desk and its chair, with monitors and a lamp on it and shelves above."""
    rng, known = f.rng, len(f.with_role("desk"))
    arrangements.workplace(f, free_standing)
    for desk in f.with_role("desk")[known:]:
        monitor = f.pick("monitor")
        for _ in range(rng.pick((0, 1, 1, 1, 2))):
            if f.on_top(monitor, desk, facing_front=True) or f.on_top(monitor, desk, facing_front=True):
                f.on_top(f.pick("keyboard"), desk, facing_front=True)
        if rng.chance(0.35):
            f.on_top(f.pick("desk_lamp"), desk)
        if rng.chance(0.2):
            f.on_top(f.pick("printer"), desk, facing_front=True)
        if rng.chance(0.3):
            on_wall_at(f, f.pick("wall_shelf"), desk, rng.uniform(1.25, 1.45))


def _storage(f: Furnisher, chance: float, *roles: str) -> Item | None:
    if not f.rng.chance(chance):
        return None
    return f.against_wall(any_of(f, *roles), gap_m=f.rng.uniform(0.005, 0.05), clear_m=0.5)


def _row(f: Furnisher, chance: float, role: str) -> None:
    """Up to three of a kind, side by side."""
    if last := _storage(f, chance, role):
        side = f.rng.sign()
        for _ in range(f.rng.pick((0, 0, 1, 2)) if last.size_m[0] < 1.2 else 0):
            last = alongside(f, last.piece, last, side, 0.005) or last


def _bookshelves(f: Furnisher, chance: float) -> None:
    _row(f, chance, "bookshelf")
    if f.rng.chance(chance * 0.35):
        f.against_wall(f.pick("wall_shelf"), f.rng.uniform(1.2, 1.5))
