"""Which of Omni3D's datasets a frame comes from, and which scene, as its path tells."""

import re

_DATASETS = ("SUNRGBD", "Hypersim", "ARKitScenes", "Objectron", "KITTI", "nuScenes")
_SCENES = {
    "hypersim": r"(?:^|/)(ai_\d{3}_\d{3})/",  # hypersim/ai_001_001/images/scene_cam_00_final_preview/frame.0000...
    "arkitscenes": r"arkitscenes/(?:[^/]+/)*?(\d{8})/",  # ARKitScenes/Training/42444477/1532.580_00004419.jpg
    "objectron": r"(?:^|/)([a-z_]+_batch_\d+_\d+)_\d+\.\w+$",  # objectron/train/book_batch_11_29_0000200.jpg
    "sun3d": r"sun3ddata/([^/]+/[^/]+)/",  # SUNRGBD/xtion/sun3ddata/PLACE/VIDEO/FRAME/image/...
}


def dataset_of(annotations_name: str, file_path: str) -> str:
    """Empty for a user's own photos."""
    folders = _normalised(file_path).split("/")[:-1]
    return next((name for name in _DATASETS if name.lower() in (*folders, annotations_name.lower().split("_")[0])), "")


def scene_of(file_path: str) -> str | None:
    for dataset, pattern in _SCENES.items():
        if match := re.search(pattern, _normalised(file_path)):
            return f"{dataset}-{match[1].replace('/', '-')}"
    return None


def _normalised(file_path: str) -> str:
    return file_path.replace("\\", "/").lower()
