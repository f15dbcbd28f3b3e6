"""The floor plan as pixels, with each piece in the colour and with the number that it has on the photo."""

import numpy as np
import shapely
from PIL import Image, ImageColor, ImageDraw

from f3dkit.export.drawing import colour_of, font
from f3dkit.plan import floor_plan
from f3dkit.plan.drawing.marks import COVERED_FLOOR, DASH_MM, HATCH_MM, LABELS, Path, Text, bounds_m, flattened
from f3dkit.plan.drawing.sheet import extent_m, plan_sheet
from f3dkit.plan.drawing.title_block import key, scale_bar
from f3dkit.scene import Scene

_PX_PER_MM = 4.6
_OVERSAMPLING = 2  # since Pillow draws without antialiasing
_BORDER_MM = np.array([22, 30])  # what dimensions and the key add to the plan's width and height
_HATCH_PX = 2  # the width of its lines, while oversampled
_TAG_MARGIN_MM = 0.3
_TINT = 0.25  # of a piece's colour, in its fill


def plan_image(scene: Scene, most_size: tuple[int, int], units: str = "metric") -> Image.Image:
    """As large as fits that width and height."""
    mm = float((extent_m(scene) / (np.array(most_size) / _PX_PER_MM - _BORDER_MM)).max())
    sheet = plan_sheet(scene, mm, units, is_brief=True)
    corner_m = sheet.bounds_m(0)[0] - (0, 2 * mm)
    bar = scale_bar(corner_m, mm, units)
    key_corner_m = np.array([bounds_m(bar, mm)[1, 0] + 3 * mm, corner_m[1] - 2.5 * mm])
    sheet = sheet.with_marks(bar + key(floor_plan(scene), key_corner_m, mm, is_brief=True))
    low_m, high_m = sheet.bounds_m(2)
    px_per_m = min(_PX_PER_MM / mm, *(most_size / (high_m - low_m)))
    canvas = _Canvas(low_m, high_m, px_per_m * _OVERSAMPLING, mm)
    for mark in flattened(sheet.marks):
        if isinstance(mark, Text):
            canvas.draw_text(mark)
        elif mark.layer is not COVERED_FLOOR:
            canvas.draw_path(mark)
    return canvas.image.reduce(_OVERSAMPLING)


class _Canvas:
    def __init__(self, low_m: np.ndarray, high_m: np.ndarray, px_per_m: float, mm: float) -> None:
        self._corner_m, self._px_per_m, self._px_per_mm = (low_m[0], high_m[1]), px_per_m, px_per_m * mm
        self.image = Image.new("RGB", tuple(((high_m - low_m) * px_per_m).astype(int).tolist()), "white")
        self._draw = ImageDraw.Draw(self.image)

    def draw_path(self, path: Path) -> None:
        lines = [self._px(np.r_[line, line[: int(path.is_closed)]]) for line in path.lines]
        ink = ImageColor.getrgb(path.layer.colour) if path.piece is None else colour_of(path.piece)
        if path.fill != "none":
            paper = "white" if path.piece is None else tuple(round(255 - _TINT * (255 - own)) for own in ink)
            self._fill(lines, paper if path.fill == "paper" else ink, path.fill == "hatch")
        width = max(_OVERSAMPLING, round(path.layer.pen_mm * self._px_per_mm))
        for line in lines:
            for stroke in self._dashes(line) if path.layer.is_dashed else [line]:
                self._draw.line(stroke.ravel().tolist(), ink, width)

    def draw_text(self, text: Text) -> None:
        face, words, place = (
            font(round(text.size_mm * self._px_per_mm)),
            text.prefix + text.text,
            self._px(text.place_m),
        )
        if text.layer is LABELS and text.piece is not None:
            half = np.array([face.getlength(words), face.size]) / 2 + _TAG_MARGIN_MM * self._px_per_mm
            self._draw.rectangle([*(place - half), *(place + half)], colour_of(text.piece))
            self._draw.text(place.tolist(), words, "white", face, "mm")
            return
        mask = Image.new("L", (round(face.getlength(words)) + 2, round(1.5 * face.size)))
        ImageDraw.Draw(mask).text((mask.width / 2, mask.height / 2), words, 255, face, "mm")
        mask = mask.rotate(round(text.angle_deg, 2), Image.Resampling.BICUBIC, expand=True)
        left, top = (place - (mask.width / 2 * text.is_centred, mask.height / 2)).round().astype(int).tolist()
        self.image.paste(text.layer.colour, (left, top), mask)

    def _px(self, points_m: np.ndarray) -> np.ndarray:
        return (points_m - self._corner_m) * (self._px_per_m, -self._px_per_m)

    def _fill(self, rings: list[np.ndarray], colour: str | tuple[int, ...], is_hatched: bool) -> None:
        """Rings don't cross, so the even-odd rule is to draw the largest first, each against what is around it."""
        points = np.concatenate(rings)
        low = np.floor(points.min(0)).astype(int)
        mask = Image.new("1", tuple((np.ceil(points.max(0)).astype(int) - low + 1).tolist()))
        draw, polygons = ImageDraw.Draw(mask), shapely.polygons([shapely.linearrings(ring) for ring in rings])
        depths = shapely.covers(polygons[:, None], polygons).sum(0) if len(rings) > 1 else np.ones(1, int)
        for row in np.argsort(depths):
            draw.polygon((rings[row] - low).ravel().tolist(), int(depths[row] % 2))
        if is_hatched:  # by rubbing out the bands between its lines
            pitch, slant = round(HATCH_MM * np.sqrt(2) * self._px_per_mm), mask.height
            band = np.array(
                [(_HATCH_PX + 1, 0), (pitch - 1, 0), (pitch - 1 - slant, slant), (_HATCH_PX + 1 - slant, slant)]
            )
            for x in range(0, sum(mask.size), pitch):
                draw.polygon((band + np.array([x, 0])).ravel().tolist(), 0)
        self.image.paste(colour, tuple(low.tolist()), mask)

    def _dashes(self, line: np.ndarray) -> list[np.ndarray]:
        along = np.r_[0, np.linalg.norm(np.diff(line, axis=0), axis=1).cumsum()]
        starts = np.arange(0, along[-1], sum(DASH_MM) * self._px_per_mm)
        stops = starts[:, None] + np.linspace(0, DASH_MM[0] * self._px_per_mm, 4)
        return list(np.dstack([np.interp(stops, along, own) for own in line.T]))
