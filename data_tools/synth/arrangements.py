"""Groups of furniture that belong together."""

import numpy as np

from data_tools.synth.placing import Furnisher, Item
from data_tools.synth.stock import Piece


def sleeping_area(f: Furnisher) -> None:
    bed = f.against_wall(f.pick("bed"), gap_m=f.rng.uniform(0.01, 0.06), clear_m=0.5)
    if bed:
        _flank(f, bed, f.pick("nightstand", "nightstand", "side_table"), 0.8)


def sitting_area(f: Furnisher) -> None:
    """A sofa with a coffee table, more seats around that, and often a television opposite."""
    rng, piece = f.rng, f.pick("sofa")
    sofa = f.in_the_open(piece, 0.5) if rng.chance(0.15) else None
    sofa = sofa or f.against_wall(piece, gap_m=rng.uniform(0.02, 0.15), clear_m=1.1)
    if not sofa:
        return
    width, _, depth = sofa.size_m
    middle = depth / 2 + rng.uniform(0.6, 0.85)
    if rng.chance(0.85):
        f.at(f.pick("coffee_table"), sofa.to_plan((rng.normal(0, 0.12), middle)), _askew(f, sofa.yaw), beside=sofa)
    if rng.chance(0.55):
        f.at(f.pick("rug"), sofa.to_plan((0, middle)), sofa.yaw)
    _flank(f, sofa, f.pick("side_table"), 0.4)
    armchair = f.pick("armchair")
    for side in (-1, 1):
        seat = f.pick("sofa") if rng.chance(0.3) else armchair
        if seat is None or rng.chance(0.3):
            continue
        for _ in range(4):
            turn = 0 if seat.model.role == "sofa" else rng.uniform(-0.1, 0.7)
            x = side * (width / 2 + seat.size_m[2] / 2 + rng.uniform(-0.25, 0.35))
            z = depth / 2 + seat.size_m[0] / 2 + rng.uniform(0.1, 0.6) + turn
            if f.at(seat, sofa.to_plan((x, z)), sofa.yaw - side * (np.pi / 2 + turn), beside=sofa):
                break
    if rng.chance(0.8):
        television(f, opposite=sofa)


def television(f: Furnisher, opposite: Item | None = None) -> None:
    wall = min(f.walls, key=lambda w: np.cos(w.yaw - opposite.yaw) - w.length / 100) if opposite else None
    stand = f.against_wall(f.pick("tv_stand"), gap_m=f.rng.uniform(0.02, 0.1), clear_m=0.5, wall=wall)
    if stand and f.rng.chance(0.75) and any(f.on_top(f.pick("television"), stand, True) for _ in range(3)):
        return
    f.against_wall(f.pick("wall_television"), f.rng.uniform(0.9, 1.35), wall=wall)


def dining_set(f: Furnisher, *chair_roles: str) -> None:
    piece = f.pick("dining_table")
    table = f.in_the_open(piece, 0.7) or f.against_wall(piece, gap_m=0.03, clear_m=0.7)
    if not table:
        return
    chair, (width, _, depth) = f.pick(*chair_roles), table.size_m
    for side, length in ((0, width), (np.pi, width), (np.pi / 2, depth), (-np.pi / 2, depth)):
        count = max(1, int(length / 0.68))
        for index in range(count):
            if f.rng.chance(0.85 if length == width else 0.55):
                f.seat_at(chair, table, side, (index - (count - 1) / 2) * length * 0.88 / count)
    if f.rng.chance(0.25):
        f.at(f.pick("rug"), table.xz, table.yaw)


def workplace(f: Furnisher, free_standing: bool = False) -> None:
    piece = f.pick("desk")
    desk = f.in_the_open(piece, 0.7) if free_standing else None
    desk = desk or f.against_wall(piece, gap_m=f.rng.uniform(0.01, 0.08), clear_m=0.8)
    if not desk:
        return
    if f.rng.chance(0.9):
        f.seat_at(f.pick("office_chair", "office_chair", "dining_chair"), desk, 0, f.rng.normal(0, 0.12))
    if free_standing and f.rng.chance(0.6):
        f.seat_at(f.pick("dining_chair", "office_chair"), desk, np.pi, f.rng.normal(0, 0.2))
    for _ in range(f.rng.count(0, 2)):
        f.on_top(f.pick("desk_item"), desk, facing_front=True)


def class_rows(f: Furnisher) -> None:
    """Matching desks and chairs that face a board."""
    rng, front = f.rng, max(f.walls, key=lambda wall: wall.length)
    f.against_wall(f.pick("board"), rng.uniform(0.85, 1.0), wall=front)
    choices = [piece for _ in range(4) if (piece := f.pick("desk", "desk", "dining_table"))]
    desk, chair = min(choices, key=lambda piece: piece.size_m.prod()), f.pick("dining_chair")
    width, _, depth = desk.size_m
    for out in np.arange(rng.uniform(1.6, 2.2), 8, depth + rng.uniform(0.95, 1.3))[:3]:
        for along in np.arange(width / 2 + rng.uniform(0.4, 1), front.length - 1, width + rng.uniform(0.5, 1))[:3]:
            if rng.chance(0.9) and (placed := f.at(desk, front.point(along, out), _askew(f, front.yaw))):
                for offset in (-width / 4, width / 4) if width > 1.25 else (0,):
                    f.seat_at(chair, placed, 0, offset)


def spare_seat(f: Furnisher) -> None:
    piece = f.pick("armchair", "armchair", "dining_chair")
    if f.rng.chance(0.6):
        f.against_wall(piece, gap_m=f.rng.uniform(0.03, 0.2), clear_m=0.4)
    else:
        f.in_the_open(piece, 0.1)


def _flank(f: Furnisher, anchor: Item, piece: Piece | None, chance: float) -> None:
    """The same piece on either side, level with the anchor's back."""
    for side in (-1, 1):
        if piece and f.rng.chance(chance):
            x = side * ((anchor.size_m[0] + piece.size_m[0]) / 2 + f.rng.uniform(0.02, 0.12))
            f.at(piece, anchor.to_plan((x, (piece.size_m[2] - anchor.size_m[2]) / 2 + 0.03)), anchor.yaw)


def _askew(f: Furnisher, yaw: float) -> float:
    return yaw + f.rng.normal(0, 0.04)
