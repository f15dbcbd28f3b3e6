"""A design for each object of a photo."""

from dataclasses import dataclass, replace

import numpy as np
from torch import Tensor

from data_tools.taxonomy import form_of
from f3dkit.devices import to_array
from f3dkit.methods.lift.inference.boxes import UprightBoxes, Y
from f3dkit.methods.lift.inference.cells import Cells
from f3dkit.methods.lift.inference.descriptions import describe
from f3dkit.methods.lift.inference.design_fit import Outline, fitted_design
from f3dkit.methods.lift.inference.matching import matching_sets
from f3dkit.methods.lift.network.describer import Describer


@dataclass(frozen=True, eq=False)
class Designer:
    describer: Describer
    tokens: Tensor  # (H, W, channels)
    cells: Cells | None

    def designs(
        self,
        names: list[str],
        box_2d: np.ndarray,
        boxes: UprightBoxes,
        grids: np.ndarray,
        masks: np.ndarray | None,
        is_sure: np.ndarray,
    ) -> np.ndarray:
        """(N,) designs, or None where a class has no kinds. Matching seats share one, and get one size in `boxes`."""
        descriptions, designs = describe(self.describer, self.tokens, names, box_2d, boxes), np.full(len(names), None)
        area = (box_2d[:, 2:] - box_2d[:, :2]).prod(1) if masks is None else masks.sum(1) + 1e-3
        for rows in self._sets(names, boxes, masks, is_sure):
            if (clearest := rows[area[rows].argmax()]) not in descriptions:
                continue
            logits = np.average([descriptions[row].logits for row in rows], axis=0, weights=area[rows])
            description, size_m = replace(descriptions[clearest], logits=logits), _share_size(boxes, rows, area[rows])
            if not (ranked := description.designs()):
                continue
            design = ranked[0][0]
            if is_sure[clearest] and form_of(names[clearest]) == "free":
                outline = self.cells and masks is not None and Outline.of(boxes, clearest, self.cells, masks[clearest])
                design = fitted_design(description, size_m, grids[clearest], outline or None)
            designs[rows] = design.completed(size_m)
        return designs

    def likeliest(self, names: list[str], box_2d: np.ndarray, boxes: UprightBoxes) -> np.ndarray:
        """(N,) each object's own, fitted to nothing."""
        designs = np.full(len(names), None)
        for row, description in describe(self.describer, self.tokens, names, box_2d, boxes).items():
            designs[row] = next((design for design, _ in description.designs()), None)
        return designs

    def _sets(
        self, names: list[str], boxes: UprightBoxes, masks: np.ndarray | None, is_sure: np.ndarray
    ) -> list[list[int]]:
        if self.cells is None or masks is None:
            return [[row] for row in range(len(names))]
        tokens = self.tokens.flatten(0, 1)
        shares = [np.bincount(self.cells.tokens, mask**2, len(tokens)) for mask in masks]
        looks = to_array(tokens.new_tensor(np.reshape(shares, (-1, len(tokens)))) @ tokens)
        return matching_sets(names, looks, boxes.size_m, is_sure & (masks.sum(1) > 1))


def _share_size(boxes: UprightBoxes, rows: list[int], weights: np.ndarray) -> np.ndarray:
    """Their bases stay where they are."""
    size_m = np.average(boxes.size_m[rows], axis=0, weights=np.sqrt(weights))
    boxes.centre_m[rows, Y] += (size_m[Y] - boxes.size_m[rows, Y]) / 2
    boxes.size_m[rows] = size_m
    return size_m
