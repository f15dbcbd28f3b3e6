"""Settling: each thing rests on what holds it up, and nothing passes through anything else. See docs/settling.md."""

import numpy as np

from f3dkit.scene.level import level_pose
from f3dkit.scene.scene import Scene
from f3dkit.scene.settling.conversion import pieces_of, with_pieces
from f3dkit.scene.settling.enclosure import Enclosure
from f3dkit.scene.settling.insets import find_counter, make_room, seat
from f3dkit.scene.settling.mounts import mount_costs
from f3dkit.scene.settling.piece import BASE, Piece
from f3dkit.scene.settling.placing import rest_among, rest_in_room
from f3dkit.scene.settling.rugs import lay_rugs
from f3dkit.scene.settling.runs import line_up_runs
from f3dkit.scene.settling.search import SLIGHT, USUAL, UTMOST, free
from f3dkit.scene.settling.separating import is_repeat, precedence, separate
from f3dkit.scene.settling.stacking import lower_onto_mesh

_IN_PLACE_COST = 2.0  # a piece that reaches its usual support for less is not tried on others


def settle(scene: Scene) -> Scene:
    """The scene with each object moved as little as its uncertainty allows. One with no room is returned as it is."""
    if (room := scene.room) is None or not len(scene.objects):
        return scene
    floor = next(plane for plane in scene.planes if plane.kind == "floor")
    T_world_camera = level_pose(np.array(scene.up or floor.normal), floor.distance)
    enclosure, pieces = Enclosure.of(room, T_world_camera), pieces_of(scene, T_world_camera)

    rugs = [piece for piece in pieces if piece.category == "rug"]
    for rug in rugs:
        rest_in_room(rug, enclosure)
    sure = [piece for piece in pieces if piece.is_sure and piece not in rugs]
    small = [piece for piece in sure if _may_be_carried(piece, enclosure)]
    placed = _settle_furniture([piece for piece in sure if piece not in small], enclosure)
    placed = _add_small_things(small, placed, enclosure)
    doubtful = [piece for piece in pieces if not piece.is_sure and piece not in rugs]
    for piece in doubtful:
        if not rest_among(piece, placed, enclosure, SLIGHT):
            rest_in_room(piece, enclosure)
    for piece in placed:
        lower_onto_mesh(piece)
    lay_rugs(rugs, placed + doubtful, enclosure)
    return with_pieces(scene, placed + doubtful + rugs, T_world_camera)


def _may_be_carried(piece: Piece, enclosure: Enclosure) -> bool:
    cost = mount_costs(piece).get("surface")
    return cost is not None and (cost == 0 or piece.built_in == "top" or rest_in_room(piece.copy(), enclosure) > cost)


def _settle_furniture(pieces: list[Piece], enclosure: Enclosure) -> list[Piece]:
    """Those that the room itself holds up."""
    for piece in pieces:
        rest_in_room(piece, enclosure)
    for piece in pieces:
        piece.set_into = find_counter(piece, pieces)
    line_up_runs([piece for piece in pieces if not piece.set_into])
    appliances = [piece for piece in pieces if piece.set_into]
    pieces = separate([piece for piece in pieces if piece not in appliances], enclosure)
    for piece in appliances:
        piece.set_into = None
    pieces = _add_small_things(appliances, pieces, enclosure)
    return pieces


def _add_small_things(pieces: list[Piece], placed: list[Piece], enclosure: Enclosure) -> list[Piece]:
    """From the bottom up, since one may carry another."""
    placed = _clear_after_rebuilding(placed, enclosure)
    for piece in sorted(pieces, key=lambda piece: (not piece.built_in, piece.faces_m[BASE])):
        if counter := find_counter(piece, placed):
            seat(piece, counter)
            if np.isinf(free(piece, placed, enclosure, USUAL)) and is_repeat(piece, placed):
                continue
            make_room(counter, [own for own in (*placed, piece) if own.set_into is counter])
            counter.rebuild()
        elif not rest_among(piece, placed, enclosure, USUAL, UTMOST):
            if is_repeat(piece, placed):
                continue
            rest_in_room(piece, enclosure)
            free(piece, placed, enclosure, USUAL, UTMOST)
        placed += _clear_after_rebuilding([piece], enclosure, placed)
    return placed


def _clear_after_rebuilding(pieces: list[Piece], enclosure: Enclosure, fixed: list[Piece] = []) -> list[Piece]:
    for piece in pieces:
        piece.rebuild()
    for piece in sorted(pieces, key=precedence, reverse=True):
        was_rigid, piece.is_rigid = piece.is_rigid, True
        stuck = np.isinf(free(piece, [*fixed, *pieces], enclosure, USUAL))
        piece.is_rigid = was_rigid
    return pieces
