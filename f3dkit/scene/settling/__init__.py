"""Settling: each thing rests on what holds it up, and nothing passes through anything else. See docs/settling.md."""

from dataclasses import replace

import numpy as np

from f3dkit.scene.level import level_pose
from f3dkit.scene.objects import SURE
from f3dkit.scene.scene import Scene
from f3dkit.scene.settling.conversion import pieces_of, with_pieces
from f3dkit.scene.settling.enclosure import Enclosure
from f3dkit.scene.settling.insets import find_counter, make_room, seat
from f3dkit.scene.settling.mounts import mount_costs
from f3dkit.scene.settling.piece import BASE, Piece
from f3dkit.scene.settling.placing import rest_among, rest_in_room
from f3dkit.scene.settling.rugs import lay_rugs
from f3dkit.scene.settling.runs import line_up_runs
from f3dkit.scene.settling.search import FAR, SLIGHT, UTMOST
from f3dkit.scene.settling.separating import fit_in, is_repeat, rebuild_clear, separate
from f3dkit.scene.settling.stacking import lower_onto_mesh

_REPEAT_SHARE = 0.9 * SURE  # of its score, that a piece with no place keeps


def settle(scene: Scene, min_score: float = SURE) -> Scene:
    """The scene with each object moved as little as its uncertainty allows. One with no room is returned as it is.

    A piece that has no place becomes a doubtful one, and is dropped if that takes it below `min_score`.
    """
    if (room := scene.room) is None or not len(scene.objects):
        return scene
    floor = next(plane for plane in scene.planes if plane.kind == "floor")
    T_world_camera = level_pose(np.array(scene.up or floor.normal), floor.distance)
    enclosure, pieces = Enclosure.of(room, T_world_camera), pieces_of(scene, T_world_camera)

    rugs = [piece for piece in pieces if piece.category == "rug"]
    doubtful = [piece for piece in pieces if piece not in rugs and not piece.is_sure]
    placed = _settle_sure([piece for piece in pieces if piece not in rugs and piece.is_sure], enclosure)
    for piece in doubtful:
        if not rest_among(piece, placed, enclosure, SLIGHT):
            rest_in_room(piece, enclosure)
    for piece in placed:
        lower_onto_mesh(piece)
    rugs = lay_rugs(rugs, placed + doubtful, enclosure)
    kept = placed + doubtful + rugs
    score = scene.objects.score * np.where([piece in kept for piece in pieces], 1, _REPEAT_SHARE)
    if rows := [piece.row for piece in pieces if piece not in kept and score[piece.row] >= min_score]:
        repeats = pieces_of(scene, T_world_camera)  # as they were, before the search for a place moved them
        for row in rows:
            rest_in_room(repeats[row], enclosure)
            kept.append(repeats[row])
    return with_pieces(replace(scene, objects=replace(scene.objects, score=score)), kept, T_world_camera)


def _settle_sure(pieces: list[Piece], enclosure: Enclosure) -> list[Piece]:
    """First what the room holds up. Then, from the bottom up, what is built into that or may stand on it."""
    furniture = [piece for piece in pieces if not _may_be_carried(piece, enclosure)]
    for piece in furniture:
        rest_in_room(piece, enclosure)
    furniture = [piece for piece in furniture if not find_counter(piece, furniture)]
    line_up_runs(furniture)
    placed = separate(furniture, enclosure)
    others = [piece for piece in pieces if piece not in furniture]
    for piece in sorted(others, key=lambda piece: (not piece.built_in, piece.faces_m[BASE])):
        if _add(piece, placed, enclosure):
            placed.append(piece)
            rebuild_clear([piece], placed, enclosure)
    return placed


def _may_be_carried(piece: Piece, enclosure: Enclosure) -> bool:
    cost = mount_costs(piece).get("surface")
    return cost is not None and (cost == 0 or piece.built_in == "top" or rest_in_room(piece.copy(), enclosure) > cost)


def _add(piece: Piece, placed: list[Piece], enclosure: Enclosure) -> bool:
    """False for a repeat that has no place."""
    if counter := find_counter(piece, placed):
        seat(piece, counter)
        if is_kept := fit_in(piece, placed, enclosure):
            make_room(counter, [own for own in (*placed, piece) if own.set_into is counter])
        return is_kept
    if rest_among(piece, placed, enclosure, FAR):
        return True
    if is_repeat(piece, placed):
        return False
    if rest_among(piece, placed, enclosure, UTMOST):
        return True
    rest_in_room(piece, enclosure)
    return fit_in(piece, placed, enclosure)
