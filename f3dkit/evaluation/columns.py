"""Which figures each printed table shows."""

from dataclasses import dataclass
from typing import Literal

from f3dkit.evaluation.detection import AP_THRESHOLDS, FACTOR_SETTINGS
from f3dkit.evaluation.omni3d import NAMED_THRESHOLDS


@dataclass(frozen=True)
class Column:
    key: str
    heading: str
    decimals: int = 3
    factor: int = 1
    source: str = ""  # the report's table, if not the printed table's own

    def text(self, value: float | None, signed: bool = False) -> str:
        return "-" if value is None else f"{value * self.factor:{'+' * signed}.{self.decimals}f}"


@dataclass(frozen=True)
class Layout:
    title: str
    source: str  # the report's table
    columns: tuple[Column, ...]
    shows: Literal["figures", "intervals", "differences", "classes"] = "figures"
    class_prefix: str = ""  # adds a column in percent for each figure whose key is this and a class's name


def _percent(key: str, heading: str) -> Column:
    return Column(key, heading, 1, 100)


def _errors(name: str, unit: str, limits: tuple[float, float, float], decimals: int) -> tuple[Column, ...]:
    shares = (f"{name}_pass_share", *(f"{name}_within_{limit}{unit}" for limit in limits[1:]))
    return (
        *(Column(f"{name}_{kind}_{unit}".rstrip("_"), kind.title(), decimals) for kind in ("median", "mean")),
        *(_percent(key, f"% < {limit}") for key, limit in zip(shares, limits, strict=True)),
    )


_OBJECT_COUNT, _VIEW_COUNT = Column("count", "Objects", 0), Column("count", "Views", 0)
SHAPE = Column("shape_iou_median", "Shape\nmed. IoU")
ROTATION = Column("rotation_median_deg", "Rotation\nmed. deg", 1)
ROTATION_PASS = _percent("rotation_pass_share", "Rotation\n% < 30 deg")
TRANSLATION = Column("translation_median_m", "Translation\nmed. m")
SCALE = Column("scale_median", "Scale\nmed. log2")
SIGNED_SCALE = Column("scale_signed_median", "Signed scale\nmed. log2")
SIGNED_SPREAD = Column("spread_signed_median", "Signed spread\nmed. log2")
CUES = {
    "normal": Column("normal_mean_deg", "Normal\nmean deg", 1),
    "height": Column("height_rmse", "Height\nRMS"),
    "depth": Column("depth_rmse", "Depth\nRMS"),
}
_SCENE_IOU = Column("iou_median", "Scene\nmed. IoU", source="scene")
_SCENE_QUALITY = Column("quality_mean", "Scene\nmean quality", source="scene")
_HEADLINE = (SHAPE, ROTATION, TRANSLATION, SCALE, _SCENE_IOU, _SCENE_QUALITY)
_OBJECTS = (
    _OBJECT_COUNT,
    _percent("shape_pass_share", "Shape\n% > 0.25"),
    SHAPE,
    ROTATION_PASS,
    ROTATION,
    _percent("translation_pass_share", "Translation\n% < 1 m"),
    TRANSLATION,
    _percent("scale_pass_share", "Scale\n% < 0.5"),
    SCALE,
)
_SHAPES = (
    Column("shape_iou_median", "Median"),
    Column("shape_iou_mean", "Mean"),
    _percent("shape_pass_share", "% > 0.25"),
    _percent("shape_above_0.5", "% > 0.5"),
)
_FURTHER = (
    _percent("rotation_symmetric_pass_share", "Symmetric rotation\n% < 30 deg"),
    Column("rotation_symmetric_median_deg", "Symmetric rotation\nmed. deg", 1),
    SIGNED_SCALE,
    SIGNED_SPREAD,
    Column("chamfer_median_m", "Chamfer\nmed. m"),
    Column("f_score_mean", "F-score at 0.1 m\nmean"),
)
_DESIGNS = tuple(
    Column(f"right_{what}_share", f"Right {what}, %\n{group}", 1, 100, source)
    for what in ("kind", "attributes")
    for group, source in (("all", "objects"), ("seen", "objects_seen"), ("held out", "objects_unseen"))
)
_BOXES = (
    _OBJECT_COUNT,
    TRANSLATION,
    _percent("translation_within_0.5m", "Translation\n% < 0.5 m"),
    Column("rotation_mod90_median_deg", "Rotation mod 90\nmed. deg", 1),
    Column("size_median_log2", "Size\nmed. log2"),
    Column("iou3d_mean", "3D IoU\nmean"),
    _percent("distance_coverage", "Distance\n% in interval"),
    _percent("size_coverage", "Size\n% in interval"),
)
_DETECTION = (
    _OBJECT_COUNT,
    *(Column(f"map@{threshold}", f"mAP\nIoU {threshold}") for threshold in AP_THRESHOLDS),
    *(Column(f"classless_ap@{threshold}", f"AP, any class\nIoU {threshold}") for threshold in AP_THRESHOLDS),
)
_OMNI3D = (
    _OBJECT_COUNT,
    _percent("ap3d", "AP3D"),
    *(_percent(f"ap3d@{threshold}", f"At IoU\n{threshold}") for threshold in NAMED_THRESHOLDS),
)
_FACTOR_AP = tuple(
    _percent(
        key, key.replace("translation", "trans").replace("rotation", "rot").replace("-", "\n-").replace("+", "\n+", 1)
    )
    for key in FACTOR_SETTINGS
)
_SCENE = (_VIEW_COUNT, _percent("iou_pass_share", "% IoU > 0.20"), Column("iou_median", "Med. IoU"))
_LAYOUT = (
    _VIEW_COUNT,
    Column("inverse_depth_l1", "Inverse depth\nL1, 1/m", 4),
    Column("depth_mean_m", "Depth\nerror, m"),
    _percent("depth_relative", "Depth\nerror, %"),
)
LAYOUTS = {
    "objects": Layout("Objects from true boxes (thesis Table 4.1)", "objects", _OBJECTS),
    "seen": Layout("The same, on seen models", "objects_seen", _OBJECTS),
    "unseen": Layout("The same, on models kept out of training", "objects_unseen", _OBJECTS),
    "classes": Layout("The same, by class", "objects", _OBJECTS, "classes"),
    "shape": Layout("Shape IoU (Li et al., Table 1)", "objects", _SHAPES),
    "translation": Layout(
        "Translation, in metres (Li et al., Table 2)", "objects", _errors("translation", "m", (1, 0.5, 0.1), 3)
    ),
    "rotation": Layout(
        "Rotation, in degrees (Li et al., Table 2)", "objects", _errors("rotation", "deg", (30, 10, 5), 1)
    ),
    "scale": Layout("Scale, log2 (Li et al., Table 2)", "objects", _errors("scale", "", (0.5, 0.3, 0.2), 3)),
    "further": Layout("Symmetry, shrinking, and surfaces in the camera frame", "objects", _FURTHER),
    "designs": Layout("Designs of built-in furniture, from true boxes", "objects", _DESIGNS),
    "boxes": Layout("3D boxes from true 2D boxes, without fronts", "boxes", _BOXES),
    "detection": Layout("3D boxes from the model's own detections", "detection", _DETECTION),
    "omni3d": Layout(
        "AP3D in percent, by Omni3D's test protocol, over the classes of the next table", "omni3d", _OMNI3D
    ),
    "omni3d_classes": Layout("The same, by class", "omni3d", (), class_prefix="ap3d/"),
    "factor_detection": Layout("Detection AP in percent, by Factored3D's tests", "factor_detection", _FACTOR_AP),
    "scene": Layout("Scenes from the model's own detections (thesis Table 4.2)", "scene", _SCENE),
    "scene_quality": Layout(
        "The same scenes, by each object's box IoU times its shape IoU", "scene", (_VIEW_COUNT, _SCENE_QUALITY)
    ),
    "layout": Layout("Layout", "layout", _LAYOUT),
    "cues": Layout("Cue estimators; the baseline is a mean map", "cues", (_OBJECT_COUNT, *CUES.values())),
    "intervals": Layout("95% intervals over houses", "objects", _HEADLINE, "intervals"),
    "differences": Layout(
        "Paired differences from {reference}, with 95% intervals", "objects", _HEADLINE, "differences"
    ),
}
