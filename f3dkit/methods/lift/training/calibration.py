"""What is set from the validation split once the heads are trained: the intervals, and the test for a room."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import Tensor

from data_tools.taxonomy import BACKGROUNDS
from f3dkit.devices import to_device
from f3dkit.methods.lift.network.heads import COVERAGE, LiftHeads
from f3dkit.methods.lift.network.room_check import EXEMPLARS, RoomCheck
from f3dkit.methods.lift.training.batch import LiftBatch, MapTruth
from f3dkit.methods.lift.training.batches import Collator, Example
from f3dkit.methods.lift.training.masked import known_error
from f3dkit.methods.lift.training.objective import object_results, read_room
from f3dkit.methods.lift.training.room_losses import labels_by_cell

_MIN_OBJECTS, _MIN_PHOTOS = 30, 30
_MIN_REGION_CELLS = 12
_LIKENESS_MARGIN = 0.8  # other cameras' rooms are less like the training photos than that camera's own are
_UNLIKE_SHARE = 0.02


def calibrate_intervals(heads: LiftHeads, validation: Iterable[LiftBatch]) -> None:
    """Make the intervals as wide as the listed objects need, and then as much wider as real photos are harder.

    Photos with class maps have no boxes. What they can show is how much larger the error of a thing's depth is.
    """
    in_spreads: dict[str, list[Tensor]] = {"distance_in_spreads": [], "size_in_spreads": []}
    depth_errors: tuple[list[Tensor], list[Tensor]] = ([], [])  # in the views that list objects, and in the others
    for batch in validation:
        room, listed = read_room(heads, batch), len(batch.objects.is_object) if batch.objects else 0
        if batch.objects:
            errors = object_results(heads, room.first(listed), batch.objects, batch)[1]
            for name, collected in in_spreads.items():
                collected += errors[name].flatten()
        if heads.maps:
            for view, own in enumerate(_region_depth_errors(heads.maps(room)[0], batch.maps)):
                depth_errors[view >= listed].extend(own)
    if len(in_spreads["distance_in_spreads"]) >= _MIN_OBJECTS:
        heads.interval_factors[:] = torch.stack([_bound(values) for values in in_spreads.values()])
        if min(map(len, depth_errors)) >= _MIN_OBJECTS:
            heads.interval_factors *= (_bound(depth_errors[1]) / _bound(depth_errors[0])).clamp(min=1)


def calibrate_room_check(
    check: RoomCheck, collator: Collator, training: Sequence[Example], validation: Sequence[Example]
) -> None:
    """Every training photo is an exemplar, as far as there is space, and generated views fill the rest."""

    def summaries(examples: Sequence[Example]) -> Tensor:
        rows = np.array([collator.features(example).summary for example in examples])
        return to_device(torch.from_numpy(rows), check.exemplars.device)

    photos = [example for example in validation if example.sample.view.photographed]
    if len(photos) >= _MIN_PHOTOS:
        whole = [example for example in training if not example.crop.number]
        check.remember(summaries(sorted(whole, key=lambda example: not example.sample.view.photographed)[:EXEMPLARS]))
        check.least_likeness.fill_(_LIKENESS_MARGIN * check.likeness(summaries(photos)).quantile(_UNLIKE_SHARE))


def _bound(errors: list[Tensor]) -> Tensor:
    return torch.stack(errors).float().quantile(COVERAGE)


def _region_depth_errors(log_depth: Tensor, truth: MapTruth) -> list[Tensor]:
    """For each view, the absolute mean error of log depth of each label that stands for a thing."""
    labels, is_known = labels_by_cell(truth)[..., 0], (truth.depth_m > 0).flatten(1).float()
    error, zeros = known_error(log_depth, truth.depth_m.log()).flatten(1), torch.zeros_like(truth.candidates[..., 0])
    sums, counts = (zeros.float().scatter_add(1, labels, values) for values in (error, is_known))
    is_thing = truth.candidates.any(-1) & ~truth.candidates[..., : len(BACKGROUNDS)].any(-1)
    is_measured = is_thing & (counts >= _MIN_REGION_CELLS)
    return [own[measured].abs() for own, measured in zip(sums / counts, is_measured, strict=True)]
