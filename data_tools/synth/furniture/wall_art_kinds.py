"""Pictures, boards and mirrors built to measure. Each has one face, of finish "art", "writing" or "mirror"."""

from data_tools.synth.choices import Choices
from data_tools.synth.furniture import wall_art
from data_tools.synth.furniture.casework import picture_frame
from data_tools.synth.furniture.kind import NO_OR_YES, YES_OR_NO, Kind
from data_tools.synth.furniture.measures import measures
from data_tools.synth.parts import Parts

_REBATE_M = 0.008  # how far a face lies behind its frame's front
_BOARD_M = 0.022


def canvas(p: Parts, rng: Choices) -> None:
    p.box("art", *measures(rng, 0.7, 0.5, 0.03))


def framed_picture(p: Parts, rng: Choices) -> None:
    width, height, depth = measures(rng, 0.6, 0.5, 0.03)
    mount = min(width, height) * 0.12 if rng.attribute("mount", False) else 0
    _framed(p, "wood", "art", (width, height, depth), 0.028, mount)


def whiteboard(p: Parts, rng: Choices) -> None:
    width, height, depth = measures(rng, 1.8, 1.1, 0.07)
    if rng.attribute("tray", depth > 2 * _BOARD_M):
        board = max(min(_BOARD_M, depth / 2), depth - 0.06)
        p.box("steel", width * 0.8, (-height / 2, 0.015 - height / 2), (board, depth))
        depth = board
    _framed(p, "steel", "writing", (width, height, depth), 0.022)


def mirror(p: Parts, rng: Choices) -> None:
    size = measures(rng, 0.7, 0.9, 0.03)
    if rng.attribute("frame", True):
        _framed(p, "wood", "mirror", size, 0.04)
    else:
        p.box("mirror", *size)


def _framed(p: Parts, frame: str, face: str, size: tuple[float, float, float], border: float, mount: float = 0) -> None:
    """The frame, the mount and the face lie edge to edge, so that even in a thin one none shows through another."""
    width, height, depth = size
    z = (0, depth - min(_REBATE_M, depth / 3))
    for finish, margin, span in ((frame, min(border, width / 10, height / 10), (0, depth)), ("paper", mount, z)):
        if margin:
            picture_frame(p, finish, (-width / 2, width / 2), (-height / 2, height / 2), span, margin)
            width, height = width - 2 * margin, height - 2 * margin
    p.box(face, width, height, z)


_FRAMED = (wall_art.framed, wall_art.standing_photo, wall_art.collage)
_BOARDS = (wall_art.writing_board, wall_art.notice_board)
_MIRRORS = (wall_art.plain_mirror, wall_art.full_length, wall_art.paned_mirror)
KINDS = (
    Kind("picture", "canvas", canvas, families=(wall_art.canvas,)),
    Kind("picture", "framed", framed_picture, {"mount": NO_OR_YES}, families=_FRAMED),
    Kind("whiteboard", "framed", whiteboard, {"tray": YES_OR_NO}, families=_BOARDS),
    Kind("mirror", "rectangular", mirror, {"frame": YES_OR_NO}, families=_MIRRORS),
    Kind("mirror", "round", wall_art.round_mirror),
)
