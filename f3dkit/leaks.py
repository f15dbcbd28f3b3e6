"""Keeping a run from being tested on what it was trained on, in any workspace."""

from base64 import b64decode, b64encode
from collections.abc import Sequence

from data_tools.dataset import Sample
from data_tools.errors import InputError
from data_tools.picture_hash import KnownPictures, picture_hash
from data_tools.settings import Split
from f3dkit.runs import Run, RunRecord


def record_training_views(record: RunRecord, samples: Sequence[Sample]) -> None:
    """Add their groups, and the pictures of those that are photos, to what the record already has."""
    groups = {sample.view.group_key for sample in samples}
    photos = (sample.pictures.image() for sample in samples if sample.view.photographed)
    pictures = {b64encode(picture_hash(image)).decode() for image in photos}
    record.trained_on = sorted(groups.union(record.trained_on))
    record.trained_on_pictures = sorted(pictures.union(record.trained_on_pictures))


def require_unseen(run: Run, samples: Sequence[Sample], split: Split) -> None:
    def refusal(seen: list[Sample], evidence: str) -> InputError:
        return InputError(
            f"The run {run.name} was trained with another split: it has seen {len(seen)} of the {split} views, "
            f"such as {seen[0].view.id}{evidence}"
        )

    photos = [sample for sample in samples if sample.view.photographed]
    known = KnownPictures(list(map(b64decode, run.record.trained_on_pictures)), len(photos))
    if known and (seen := [sample for sample in photos if known.original_of(sample.pictures.image()) is not None]):
        raise refusal(seen, ", which looks the same as one of its training photos, perhaps mirrored or cropped.")

    keys = set(run.record.trained_on)
    if seen := [sample for sample in samples if not keys.isdisjoint((sample.view.group_key, sample.view.content_key))]:
        view = seen[0].view
        if not view.photographed:
            raise refusal(seen, f", since it was trained on the house {view.house_id}.")
        raise refusal(
            seen,
            f", since it was trained on photos of the same group, {view.house_id}. If that is another room under "
            "the same name, rename the group in your dataset and import it again.",
        )
