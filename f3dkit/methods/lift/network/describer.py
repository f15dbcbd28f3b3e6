"""An object's kind and attributes, from the backbone's tokens in its box.

It doesn't read the heads, whose features keep what poses need and lose such things as a chair's arms.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from torchvision.ops import roi_align

from data_tools.synth.choices import Attribute
from data_tools.synth.furniture.kinds import KINDS
from f3dkit.methods.lift.network.geometry import phasor
from f3dkit.methods.lift.network.layers import ATTENTION_HEADS, mlp
from f3dkit.models.weights import load_tensors, load_weights

KIND = "kind"  # the question that comes before any attribute
type Answer = tuple[str, str, Attribute]  # a class, a question, and what may be said to it

_WIDTH, _LAYERS = 160, 2
_ROI_SIDE, _ROI_MARGIN = 7, 0.06  # the margin is of the box's sides
_GEOMETRY_TERMS = 7  # three of the size, two of the heading, and two of the 2D box


@dataclass(frozen=True, eq=False)
class Subjects[T = Tensor]:
    """N objects to describe."""

    image: T  # (N,) which of the batch shows it
    box_2d: T  # (N, 4) in tokens
    category: T  # (N,) a place in the describer's `categories`
    size_m: T  # (N, 3)
    sight_heading: T  # (N,) of the line of sight in the object's own frame, from its z toward its x


def possible_answers(classes: Sequence[str]) -> list[Answer]:
    answers: list[Answer] = []
    for kind in (kind for kind in KINDS if kind.category in classes):
        answers.append((kind.category, KIND, kind.name))
        answers += [(kind.category, name, value) for name, values in kind.options.items() for value in values]
    return list(dict.fromkeys(answers))


class Describer(nn.Module):
    """The weights carry the list of answers, so they keep their meaning when kinds are added."""

    def __init__(self, channels: int, answers: Sequence[Answer]) -> None:
        super().__init__()
        self.columns = {answer: column for column, answer in enumerate(answers)}
        self.categories = tuple(dict.fromkeys(category for category, _, _ in answers))
        self.answers_json = nn.Buffer(torch.tensor(list(json.dumps(answers).encode()), dtype=torch.uint8))
        self.project, self.geometry = nn.Linear(channels, _WIDTH), mlp(_GEOMETRY_TERMS, _WIDTH, _WIDTH)
        self.category = nn.Embedding(len(self.categories), _WIDTH)
        self.position = nn.Parameter(0.2 * torch.randn(_ROI_SIDE**2, _WIDTH))
        layer = nn.TransformerEncoderLayer(
            _WIDTH, ATTENTION_HEADS, 2 * _WIDTH, 0, "gelu", batch_first=True, norm_first=True
        )
        self.blocks = nn.TransformerEncoder(layer, _LAYERS, nn.LayerNorm(_WIDTH), enable_nested_tensor=False)
        self.logits = nn.Linear(2 * _WIDTH, len(answers))

    @classmethod
    def load(cls, channels: int, path: Path) -> Describer:
        listed = load_tensors(path).get("answers_json", torch.tensor(list(b"[]")))
        describer = cls(channels, [tuple(answer) for answer in json.loads(bytes(listed.tolist()))])
        load_weights(describer, path)
        return describer

    def forward(self, tokens: Tensor, subjects: Subjects) -> Tensor:
        """(B, H, W, channels) -> (N, answers) logits, which compare only among the answers to one question."""
        low, high = subjects.box_2d.chunk(2, dim=1)
        margin = _ROI_MARGIN * (high - low)
        regions = torch.cat([subjects.image[:, None], low - margin, high + margin], dim=1)
        features = self.project(tokens).permute(0, 3, 1, 2).float().contiguous()
        cells = roi_align(features, regions, _ROI_SIDE, sampling_ratio=2, aligned=True).flatten(2).mT
        terms = [subjects.size_m.log(), phasor(subjects.sight_heading), (high - low).clamp(min=0.3).log() - 1.5]
        whole = self.category(subjects.category)[:, None] + self.geometry(torch.cat(terms, dim=1))[:, None]
        x = self.blocks(torch.cat([whole, cells + self.position + 0.3 * whole], dim=1))
        return self.logits(torch.cat([x[:, 0], x[:, 1:].mean(1)], dim=1)).float()
