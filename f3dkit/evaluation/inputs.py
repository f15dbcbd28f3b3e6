"""What another method needs in order to predict a split."""

import json
from dataclasses import asdict
from pathlib import Path

from PIL import Image

from data_tools.dataset import Sample
from data_tools.errors import InputError
from data_tools.store.files import atomic, write_text


def write_inputs(samples: list[Sample], folder: Path) -> None:
    """images/VIEW.png, and by those files' names, cameras.json and boxes.json."""
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder} is not empty. Name a new folder.")
    cameras, boxes = {}, {}
    for sample in samples:
        name = f"{sample.view.id}.png"
        with atomic(folder / "images" / name) as partial:
            Image.fromarray(sample.pictures.image()).save(partial, compress_level=1)
        cameras[name] = asdict(sample.view.camera)
        boxes[name] = sample.objects.given_boxes()
    write_text(folder / "cameras.json", json.dumps(cameras, indent=1))
    write_text(folder / "boxes.json", json.dumps(boxes))
