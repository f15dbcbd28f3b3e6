"""From the describer's logits to designs."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.special import log_softmax
from torch import Tensor

from data_tools.synth.choices import Attribute
from data_tools.synth.designs import Design, kinds_of
from f3dkit.devices import to_array
from f3dkit.methods.lift.inference.boxes import UprightBoxes, axes_of
from f3dkit.methods.lift.network.describer import KIND, Answer, Describer, Subjects
from f3dkit.methods.lift.network.geometry import MIN_SIDE_M


@dataclass(frozen=True, eq=False)
class Description:
    """Of one object, or of several that match."""

    category: str
    logits: np.ndarray  # (answers,)
    columns: dict[Answer, int]

    def designs(self) -> list[tuple[Design, float]]:
        """Each kind with its likeliest attributes, and the log of its chance. The likeliest comes first."""
        kinds = {kind.name: kind for kind in kinds_of(self.category)}
        return [
            (Design(self.category, name, self._attributes(kinds[name].options)), log_chance)
            for name, log_chance in self._ranked(KIND, tuple(kinds))
        ]

    def _attributes(self, options: dict[str, tuple[Attribute, ...]]) -> dict[str, Attribute]:
        return {name: value for name, values in options.items() for value, _ in self._ranked(name, values)[:1]}

    def _ranked[T: Attribute](self, question: str, options: tuple[T, ...]) -> list[tuple[T, float]]:
        """Without any option that is newer than the weights."""
        known = [option for option in options if (self.category, question, option) in self.columns]
        logits = self.logits[[self.columns[self.category, question, option] for option in known]]
        log_chances = log_softmax(logits).tolist() if known else []
        return sorted(zip(known, log_chances, strict=True), key=lambda pair: -pair[1])


def describe(
    describer: Describer, tokens: Tensor, names: list[str], box_2d: np.ndarray, boxes: UprightBoxes
) -> dict[int, Description]:
    """By row, for the objects whose classes have kinds. `tokens` is (H, W, channels)."""
    rows = [row for row, name in enumerate(names) if name in describer.categories]
    if not rows:
        return {}
    sights = np.einsum("nij,nj->ni", axes_of(boxes.front_heading[rows]), boxes.centre_m[rows])
    subjects = Subjects(
        image=tokens.new_zeros(len(rows)),
        box_2d=tokens.new_tensor(box_2d[rows]),
        category=torch.tensor([describer.categories.index(names[row]) for row in rows], device=tokens.device),
        size_m=tokens.new_tensor(boxes.size_m[rows].clip(min=MIN_SIDE_M)),
        sight_heading=tokens.new_tensor(np.arctan2(sights[:, 0], sights[:, 2])),
    )
    logits = to_array(describer(tokens[None], subjects))
    return {row: Description(names[row], own, describer.columns) for row, own in zip(rows, logits, strict=True)}
