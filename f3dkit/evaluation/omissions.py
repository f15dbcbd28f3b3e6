"""What a method leaves out. One that never gives a thing has no figure for it; one that gives it only sometimes
fails wherever it doesn't, so that leaving out the hard cases can't help."""

import numpy as np

from data_tools.synth.designs import true_design
from data_tools.views import Objects
from f3dkit.evaluation.objects import ObjectErrors
from f3dkit.evaluation.shapes import MAX_CHAMFER_M


def fail_omissions(errors: ObjectErrors, truth: Objects) -> list[str]:
    """Fill in the errors of the objects that lack what others have. Returns what the reader should be told."""
    notes = []

    def fail(what: str, is_omitted: np.ndarray, **failures: float) -> None:
        for column, failure in failures.items():
            getattr(errors, column)[is_omitted] = failure
        if count := is_omitted.sum():
            notes.append(f"gives no {what} for {count} of {len(errors)} objects, which count as failures.")

    if np.isfinite(errors.shape_iou).any():
        is_omitted = np.isnan(errors.shape_iou) & truth.has_shape
        fail("shape", is_omitted, shape_iou=0, f_score=0, chamfer_m=MAX_CHAMFER_M)
        if is_omitted.any():
            errors.spread_signed[:] = np.nan  # a signed figure has no value for a failure
    if np.isfinite(errors.distance_covered).any():
        fail("intervals", np.isnan(errors.distance_covered), distance_covered=0, size_covered=0)
    if np.isfinite(errors.right_kind).any():
        designs = [true_design(name, *key) for name, key in zip(truth.category, truth.shape_keys(), strict=True)]
        is_omitted = np.isnan(errors.right_kind) & [design is not None for design in designs]
        errors.right_attributes[is_omitted & [bool(design and design.attributes) for design in designs]] = 0
        fail("design", is_omitted, right_kind=0)
    return notes
