"""What goes into any room once its furniture stands: curtains, heating, lamps, pictures, plants and clutter."""

from dataclasses import replace

from data_tools.synth.homes.companions import any_of, on_wall_at, resized
from data_tools.synth.homes.living import fireplace
from data_tools.synth.placing import Furnisher, Item

_LIVED_IN = ("bedroom", "living room", "dining room")
_WORKED_IN = ("office", "classroom")
_TOPS = (
    *("desk", "dining_table", "coffee_table", "side_table", "console_table", "bar_table", "nightstand"),
    *("dresser", "sideboard", "tv_stand", "office_cabinet", "bookshelf", "wardrobe", "storage"),
)
_HEADROOM_M = 1.95
_TALLEST_ORNAMENT_M = 0.6
_ON_MANTEL_M = 0.17  # the deepest thing that fits there


def dress(f: Furnisher) -> None:
    rng, kind = f.rng, f.room.kind
    is_homely = kind in _LIVED_IN
    if kind == "empty room" and rng.chance(0.15):
        fireplace(f)
    if rng.chance(0.4):
        _radiators(f)
    if rng.chance(0.6 if is_homely else 0.15):
        _curtains(f)
    _ceiling_fittings(f)
    for _ in range(rng.count(1, 4)):
        f.against_wall(f.pick("switch"), rng.pick((0.3, rng.uniform(1.05, 1.25))))
    if kind == "empty room":
        return
    messiness = rng.pick((rng.uniform(0.1, 0.6), rng.uniform(0.5, 1.3), rng.uniform(1.2, 2.6)))
    if is_homely or kind in (*_WORKED_IN, "hall"):
        _lamps(f, 1 if is_homely else 0.3)
        _wall_art(f, rng.uniform(0.5, 10 if kind == "classroom" else 4.5))
        for _ in range(rng.poisson(0.55)):
            f.against_wall(f.pick("plant_large"), gap_m=rng.uniform(0.01, 0.15))
    else:
        _wall_art(f, 0.6)
    _floor_clutter(f, messiness * (0.35 if kind in ("kitchen", "bathroom") else 1))
    _things_on_furniture(f, messiness)


def _radiators(f: Furnisher) -> None:
    """Under the windows, or else on any wall."""
    piece, out_m = f.pick("radiator"), 0.02
    placed = [on_wall_at(f, piece, window, 0, out_m=out_m) for window in f.with_role("window")]
    if not any(placed):
        f.against_wall(piece, gap_m=out_m)


def _curtains(f: Furnisher) -> None:
    """The same at every window."""
    rng, role = f.rng, f.rng.pick(("curtain_panel",) * 5 + ("curtain_drawn",) * 2 + ("valance",))
    if not (piece := f.pick(role)):
        return
    header_m, overlap_m, is_long = rng.uniform(0.08, 0.25), rng.uniform(0.1, 0.3), rng.chance(0.7)
    for window in f.with_role("window"):
        top_y, span = min(window.top_y + header_m, f.room.height_m - 0.02), window.size_m[0] + 2 * overlap_m
        hems = [0.04] * is_long + [max(window.bottom_y - 0.12, 0.04), window.bottom_y + 0.05]
        if role == "curtain_panel":
            width = max(0.25, span * rng.uniform(0.16, 0.36))
            asides_m = [side * (span - width) / 2 for side in (-1, 1)]
        else:
            width, asides_m = span, [0]
        if role == "valance":
            hems = [top_y - piece.size_m[1]]
        for aside_m in asides_m:
            # It hangs clear of a radiator, or stops short of furniture.
            tries = ((hem, out_m) for hem in hems for out_m in (0.06, 0.18) if top_y - hem > 0.45)
            any(on_wall_at(f, resized(piece, width, top_y - hem), window, hem, aside_m, out) for hem, out in tries)


def _ceiling_fittings(f: Furnisher) -> None:
    rng, ceiling_y = f.rng, f.room.height_m
    for table in f.with_role("dining_table", "bar_table"):
        if f.room.kind not in _WORKED_IN and rng.chance(0.55) and (pendant := f.pick("pendant")):
            f.at(pendant, table.xz, table.yaw, ceiling_y - pendant.size_m[1])
    if f.room.kind in _WORKED_IN and rng.chance(0.7):
        piece, count = f.pick("light_panel"), rng.count(2, 4)
    else:
        fan = ("ceiling_fan",) if f.room.kind in (*_LIVED_IN, "empty room") else ()
        piece, count = f.pick("ceiling_lamp", "ceiling_lamp", "pendant", *fan), rng.pick((0, 1, 1, 1))
    if piece and ceiling_y - piece.size_m[1] > _HEADROOM_M:
        narrowest_m = min(wall.length for wall in f.walls)
        for _ in range(count):
            xz = f.random_spot(from_walls_m=min(1.2, narrowest_m * 0.35))
            f.at(piece, xz, f.walls[0].yaw, ceiling_y - piece.size_m[1])


def _lamps(f: Furnisher, liking: float) -> None:
    rng, pair = f.rng, f.pick("table_lamp")
    if rng.chance(0.75 * liking):
        for table in f.with_role("nightstand", "side_table"):
            f.on_top(pair, table, facing_front=True)
    for top in f.with_role("dresser", "sideboard", "console_table"):
        if top.top_y < 1.2 and rng.chance(0.3 * liking):
            f.on_top(f.pick("table_lamp"), top, facing_front=True)
    if rng.chance(0.3 * liking):
        f.against_wall(f.pick("floor_lamp"), gap_m=rng.uniform(0.02, 0.15))
    if rng.chance(0.15):
        sconce, bottom_y = f.pick("sconce"), rng.uniform(1.55, 1.8)
        for _ in range(2):
            f.against_wall(sconce, bottom_y)


def _wall_art(f: Furnisher, mean_count: float) -> None:
    rng = f.rng
    for anchor in f.with_role("sofa", "bed", "sideboard", "console_table", "dresser"):
        if anchor.top_y < 1.45 and rng.chance(0.5):
            _pictures_above(f, anchor)
    for _ in range(rng.poisson(mean_count)):
        piece = f.pick(*("picture",) * 7, "wall_item", "wall_item", "wall_mirror")
        hung = f.against_wall(piece, rng.uniform(1.4, 1.75) - piece.size_m[1] / 2) if piece else None
        if hung and hung.size_m[0] < 0.55 and hung.piece.model.role == "picture" and rng.chance(0.35):
            _gallery(f, hung)
    if rng.chance(0.6 if f.room.kind == "hall" else 0.08) and (coats := f.pick("coats")):
        f.against_wall(coats, 1.75 - coats.size_m[1])


def _pictures_above(f: Furnisher, anchor: Item) -> None:
    """One, or a row of one size."""
    if piece := f.pick("picture"):
        pitch, bottom_y = piece.size_m[0] + f.rng.uniform(0.05, 0.15), max(anchor.top_y + 0.15, f.rng.uniform(1.1, 1.4))
        count = min(f.rng.count(1, 3), max(1, int(anchor.size_m[0] / pitch)))
        for index in range(count):
            another = replace(piece, appearance=piece.appearance + index)
            on_wall_at(f, another, anchor, bottom_y, (index - (count - 1) / 2) * pitch)


def _gallery(f: Furnisher, first: Item) -> None:
    """Small pictures huddled round one."""
    for _ in range(f.rng.count(3, 9)):
        if (piece := f.pick("picture")) and piece.size_m.max() < 0.6:
            on_wall_at(f, piece, first, first.bottom_y + f.rng.uniform(-0.4, 0.4), f.rng.uniform(-0.9, 0.9))


def _floor_clutter(f: Furnisher, messiness: float) -> None:
    for _ in range(f.rng.poisson(2.5 * messiness)):
        f.against_wall(any_of(f, "floor_clutter", "floor_item"), gap_m=f.rng.uniform(0.02, 0.3))
    for _ in range(f.rng.poisson(0.6 * messiness**2)):
        f.in_the_open(f.pick("floor_clutter", "floor_item", "soft_item"), 0.03)


def _things_on_furniture(f: Furnisher, messiness: float) -> None:
    rng, ornaments = f.rng, ("small_item",) * 5 + ("plant_small", "photo")
    for support in f.with_role(*_TOPS):
        area_m2 = min(support.size_m[0] * support.size_m[2], 1.2)
        for _ in range(rng.poisson(messiness * (1.2 + 3 * area_m2) * (0.35 if f.room.kind == "classroom" else 1))):
            role = "floor_clutter" if support.top_y > 1.6 and rng.chance(0.5) else rng.pick(ornaments)
            if (piece := f.pick(role)) and piece.size_m[1] < _TALLEST_ORNAMENT_M:
                f.on_top(piece, support, facing_front=role in ("photo", "floor_clutter"))
    for support in f.with_role("dining_table", "coffee_table"):
        if rng.chance(0.25):
            f.on_top(f.pick("plant_small"), support)
    for support in f.with_role("bed", "sofa"):
        for _ in range(rng.poisson(1 + 2 * messiness)):
            f.on_top(f.pick("soft_item"), support, facing_front=True)
    for mantel in f.with_role("fireplace"):
        for _ in range(rng.count(2, 9)):
            if (piece := f.pick(*ornaments)) and piece.size_m[2] < _ON_MANTEL_M:
                aside_m = rng.uniform(-0.5, 0.5) * (mantel.size_m[0] - piece.size_m[0] - 0.1)
                on_wall_at(f, piece, mantel, mantel.top_y, aside_m, out_m=0.02)
