"""The losses of finding objects: each token's vote, and the judgement of each region."""

import torch
from torch import Tensor
from torch.nn import functional as F

from data_tools.taxonomy import BACKGROUNDS
from f3dkit.methods.lift.network.geometry import paired_iou
from f3dkit.methods.lift.network.objects import Regions
from f3dkit.methods.lift.network.room import RoomOutputs
from f3dkit.methods.lift.training.batch import ObjectTruth
from f3dkit.methods.lift.training.masked import weighted_mean

_POOR_VOTE_SCORE = 0.3  # the target of a vote for the right class whose box misses; a perfect box's is 1
_PHOTO_VOTE_SCORE = 0.6  # the least target where there is no box to compare with
_MATCH_IOU = 0.4
_SCORE_IOU_RANGE = (0.3, 0.9)  # over which a region's target score rises from 0 to 1


def vote_losses(room: RoomOutputs, owner: Tensor, truth: ObjectTruth, is_labelled: Tensor) -> dict[str, Tensor]:
    """Each token votes for the class and box of the object that it sees. Small objects' tokens count for more."""
    owner = owner.flatten(1)
    rows = owner.clamp(min=0)
    is_object = (owner >= 0) & truth.is_object.gather(1, rows)
    iou = paired_iou(room.boxes.flatten(1, 2), truth.box_2d.gather(1, rows[..., None].expand(-1, -1, 4)))
    token_counts = torch.zeros_like(truth.is_object, dtype=iou.dtype).scatter_add(1, rows, is_object.to(iou.dtype))
    weight = is_object * token_counts.gather(1, rows).clamp(min=4).rsqrt()
    weight = weight / weight.sum().clamp(min=1)
    logits = room.class_logits.flatten(1, 2)
    score = is_object * (_POOR_VOTE_SCORE + (1 - _POOR_VOTE_SCORE) * iou.detach())
    targets = torch.zeros_like(logits).scatter(2, truth.category.gather(1, rows)[..., None], score[..., None])
    losses = quality_focal_loss(logits, targets)
    background = ((losses * is_labelled).sum(-1) * (owner < 0)).sum() / is_object.sum().clamp(min=100)
    return {
        "vote_class": (losses.sum(-1) * weight).sum() + background,
        "vote_box": (-iou.clamp(min=0.02).log() * weight).sum(),
    }


def photo_vote_loss(class_logits: Tensor, labels: Tensor, candidates: Tensor) -> Tensor:
    """With a class map and no boxes, a token must vote for one of its label's candidates, and for nothing else."""
    step = labels.shape[1] // class_logits.shape[1]
    at_tokens = labels[:, step // 2 :: step, step // 2 :: step].flatten(1)
    may_be = candidates.gather(1, at_tokens[..., None].expand(-1, -1, candidates.shape[-1]))
    is_known, is_thing = may_be.any(-1), may_be.any(-1) & ~may_be[..., : len(BACKGROUNDS)].any(-1)
    logits, may_be = class_logits.flatten(1, 2), may_be[..., len(BACKGROUNDS) :]
    wrong = (quality_focal_loss(logits, torch.zeros_like(logits)) * ~may_be).sum(-1) * is_known
    best = logits.masked_fill(~may_be, -30).amax(-1)
    missed = quality_focal_loss(best, best.detach().sigmoid().clamp(min=_PHOTO_VOTE_SCORE)) * is_thing
    return (wrong + missed).sum() / is_thing.sum().clamp(min=100)


def region_losses(regions: Regions, counts: Tensor, truth: ObjectTruth, is_labelled: Tensor) -> dict[str, Tensor]:
    """Only the regions that `counts` are learned from, and none that matches an object to ignore."""
    iou, rows = paired_iou(regions.proposals[:, :, None], truth.box_2d[:, None]).max(-1)
    is_object = truth.is_object.gather(1, rows)
    counts = counts & (is_object | (iou < _MATCH_IOU))
    matched = counts & is_object & (iou > _MATCH_IOU)
    refined_iou = paired_iou(regions.boxes, truth.box_2d.gather(1, rows[..., None].expand(-1, -1, 4)))
    low, high = _SCORE_IOU_RANGE
    score = ((refined_iou.detach() - low) / (high - low)).clamp(0, 1) * matched
    targets = F.one_hot(truth.category.gather(1, rows), regions.class_logits.shape[-1]) * score[..., None]
    class_losses = F.binary_cross_entropy_with_logits(regions.class_logits, targets, reduction="none")
    return {
        "region_class": weighted_mean((class_losses * (is_labelled | matched[..., None])).sum(-1), counts),
        "region_box": weighted_mean(1 - refined_iou, matched),
    }


def quality_focal_loss(logits: Tensor, targets: Tensor) -> Tensor:
    """Cross-entropy that fades where the score is already near its target (Li et al., 2020)."""
    focus = (logits.sigmoid() - targets) ** 2
    return F.binary_cross_entropy_with_logits(logits, targets, reduction="none") * focus
