"""Placing labels so that none covers another: each takes the cheapest free place on a grid of costs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely
from PIL import Image, ImageDraw

from f3dkit.plan.drawing.marks import DIMENSIONS, WALLS, Mark, Path, Text, bounds_m, flattened, text_width_mm
from f3dkit.plan.shapes import ellipse

_CELL_MM = 1.0
_PADDING_MM = (1.6, 0.8)  # added to a label's width and height
_MARGIN_MM = 26  # beyond the drawing, where labels may go too
_REACHES = (12, 40, 10_000)  # cells: a label looks further until it finds a place that costs little more than that
_REACH_SLACK = 1.5
_CANDIDATES = 48  # of the cheapest places, those whose leaders are checked
_CANDIDATE_STRIDE = 4  # through the cheapest, so that those differ
# Costs, as the millimetres that a label would rather move than be wholly on such a thing.
_ON_PIECE, _ON_OWN_LINES, _ON_LINE, _ON_WALL, _LEADER_CROSSING = 22, 30, 70, 200, 60
_DOT_MM = 0.6


class Labeller:
    def __init__(self, marks: list[Mark], mm: float, label_count: int) -> None:
        """Labels keep off these marks, and never touch their texts."""
        low_m, high_m = bounds_m(marks, mm)
        margin_m = mm * max(_MARGIN_MM, 4 * label_count**0.5)
        self._mm, self._cell_m, self._origin_m = mm, _CELL_MM * mm, low_m - margin_m
        size = tuple(np.ceil((high_m - low_m + 2 * margin_m) / self._cell_m).astype(int).tolist())
        images = [Image.new("I", size, blank) for blank in (0, -1, 0, 0)]
        costs, owners, lines, texts = map(ImageDraw.Draw, images)
        for mark in (flat := flattened(marks)):
            if isinstance(mark, Text):
                texts.polygon(self._cells(mark.corners_m(mm)), 1, 1)
                continue
            for line in map(self._cells, mark.lines if mark.fill != "hatch" else ()):
                if mark.piece is None:
                    cost = _ON_WALL if mark.layer.name.startswith(WALLS.name) else _ON_LINE
                    costs.line(line + line[:2] * mark.is_closed, cost, 1 if mark.layer is DIMENSIONS else 3)
                    continue
                if mark.fill == "paper":
                    owners.polygon(line, mark.piece)
                    lines.polygon(line, 0)
                lines.line(line + line[:2] * mark.is_closed, mark.piece + 1)
        self._costs, self._owners, self._lines, self._is_taken = (np.array(image) for image in images)
        self._boxes = [shapely.Polygon(mark.corners_m(mm)) for mark in flat if isinstance(mark, Text)]
        self._leaders: list[shapely.LineString] = []

    def place(self, label: Text, thing: shapely.Geometry) -> list[Mark]:
        """The label near the place that it asks for, with a leader to there unless it lies on its `thing`."""
        size_mm = np.array([text_width_mm(label.prefix + label.text, label.size_mm), label.size_mm]) + _PADDING_MM
        cells = np.ceil(size_mm / _CELL_MM).astype(int)
        for reach in _REACHES:
            corners, costs = self._cheapest(label, cells, reach)
            if costs.min(initial=np.inf) < _REACH_SLACK * reach * _CELL_MM:
                break
        if not len(costs):
            return []
        lows_m = self._origin_m + corners * self._cell_m
        highs_m = lows_m + cells * self._cell_m
        boxes, feet_m = shapely.box(*lows_m.T, *highs_m.T), label.place_m.clip(lows_m, highs_m)
        leaders = shapely.linestrings(np.stack(np.broadcast_arrays(label.place_m, feet_m), 1))
        is_apart = ~shapely.intersects_xy(thing, *(lows_m + highs_m).T / 2) & (feet_m != label.place_m).any(1)
        crossings = shapely.intersects(leaders[:, None], [*self._boxes, *self._leaders, None]).sum(1)
        best = (costs + _LEADER_CROSSING * crossings * is_apart).argmin()
        (x, y), (width, height) = corners[best], cells
        self._is_taken[y : y + height, x : x + width] = 1
        self._boxes.append(boxes[best])
        marks: list[Mark] = [replace(label, place_m=(lows_m[best] + highs_m[best]) / 2)]
        if is_apart[best]:
            self._leaders.append(leaders[best])
            steps = np.linspace(label.place_m, feet_m[best], int(leaders[best].length / self._cell_m) + 2)
            columns, rows = ((steps - self._origin_m) / self._cell_m).astype(int).T
            self._costs[rows.clip(max=len(self._costs) - 1), columns.clip(max=self._costs.shape[1] - 1)] = _ON_WALL
            dot = ellipse(_DOT_MM, _DOT_MM)[::4] * self._mm + label.place_m
            marks += [
                Path(label.layer, [steps[[0, -1]]], piece=label.piece),
                Path(label.layer, [dot], is_closed=True, fill="ink", piece=label.piece),
            ]
        return marks

    def _cheapest(self, label: Text, cells: np.ndarray, reach: int) -> tuple[np.ndarray, np.ndarray]:
        """(K, 2) least cells of free places within reach, and their costs."""
        anchor = (label.place_m - self._origin_m) / self._cell_m
        low = (anchor - reach - cells).astype(int).clip(min=0)
        window = tuple(map(slice, low[::-1], (anchor + reach + cells).astype(int)[::-1], strict=True))
        owners, lines, own = self._owners[window], self._lines[window] - 1, -2 if label.piece is None else label.piece
        costs = self._costs[window] + _ON_PIECE * ((owners >= 0) & (owners != own))
        costs += np.where(lines == own, _ON_OWN_LINES, _ON_LINE // 2 * (lines >= 0))
        rows, columns = np.nonzero(_window_sums(self._is_taken[window], cells) == 0)
        corners = np.c_[columns, rows] + low
        # Moving along a label counts for less than moving across it, since it then still lies on its thing.
        moves = (corners + cells / 2 - anchor) * (0.75, 1)
        totals = _window_sums(costs, cells)[rows, columns] / cells.prod() + _CELL_MM * np.hypot(*moves.T)
        count = min(len(totals), _CANDIDATES * _CANDIDATE_STRIDE)
        best = np.argpartition(totals, count - 1)[:count] if count else rows
        best = best[totals[best].argsort()][::_CANDIDATE_STRIDE]
        return corners[best], totals[best]

    def _cells(self, points_m: np.ndarray) -> list[float]:
        return ((points_m - self._origin_m) / self._cell_m).ravel().tolist()


def _window_sums(grid: np.ndarray, cells: Sequence[int] | np.ndarray) -> np.ndarray:
    """Of each window of this width and height, by its least cell, from a summed-area table."""
    width, height = cells
    table = np.zeros((grid.shape[0] + 1, grid.shape[1] + 1), int)
    table[1:, 1:] = grid.cumsum(0).cumsum(1)
    return table[height:, width:] - table[:-height, width:] - table[height:, :-width] + table[:-height, :-width]
