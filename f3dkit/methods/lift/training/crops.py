"""The crops of a view that the backbone is shown.

Real photos are few, and often from one camera. Crops of them stand in for other lenses: a close-up for a longer one,
and the photo in fewer tokens for the middle of a wider one.
"""

from dataclasses import dataclass, replace

import numpy as np

from data_tools.frames import Camera
from data_tools.seeding import Random
from data_tools.views import View
from f3dkit.methods.lift.network.canvas import Window
from f3dkit.methods.lift.recipe import LiftRecipe

_CLOSE_UP_SHARES = (0.68, 0.96)  # of the photo's sides
_SHRINKINGS = (0.72, 0.57)


@dataclass(frozen=True)
class Crop:
    number: int  # 0 is the whole view
    window: Window
    corner: tuple[float, float] = (0, 0)  # left and top, as shares of the view's sides
    share: float = 1
    mirrored: bool = False

    def of_picture(self, picture: np.ndarray) -> np.ndarray:
        """Of the view's image or of any map, at any resolution."""
        size = np.array(picture.shape[1::-1])
        (left, top), (right, bottom) = np.rint((self.corner + np.array([[0], [self.share]])) * size).astype(int)
        return np.ascontiguousarray(picture[top:bottom, left:right][:, :: -1 if self.mirrored else 1])

    def camera(self, whole: Camera) -> Camera:
        """In tokens."""
        (columns, rows), (left, top) = self.window.size, np.divide(self.corner, self.share)
        camera = whole.resized(columns, rows)
        fx, fy, cx, cy = np.divide((camera.fx, camera.fy, camera.cx, camera.cy), self.share).tolist()
        camera = replace(camera, fx=fx, fy=fy, cx=cx - left * columns, cy=cy - top * rows)
        return camera.mirrored() if self.mirrored else camera


def crops_of(view: View, recipe: LiftRecipe) -> list[Crop]:
    """The whole view and then, for a training photo with a class map, close-ups and shrunken copies by turns."""
    whole = Window.of(view.camera, recipe.tokens, recipe.lenses)
    crops = [Crop(0, whole)]
    for number in range(1, 1 + recipe.photo_crops if view.has_class_map and view.split == "train" else 1):
        rng, (turn, is_shrunken) = Random("crop", view.id, number), divmod(number - 1, 2)
        share = _CLOSE_UP_SHARES[1] if is_shrunken else rng.uniform(*_CLOSE_UP_SHARES)
        window = whole
        if is_shrunken:
            size = np.rint(np.multiply(whole.size, _SHRINKINGS[turn % len(_SHRINKINGS)])).clip(min=3).astype(int)
            corner = whole.corner + (whole.size - size) // 2
            window = Window(tuple(size.tolist()), whole.canvas, tuple(corner.tolist()))
        left, top = rng.uniform(0, 1 - share, 2).tolist()
        crops.append(Crop(number, window, (left, top), share, mirrored=(turn + is_shrunken) % 2 == 0))
    return crops


def group_name(row: int, crop: Crop) -> str:
    """Where a shard keeps what was made from this crop of its view in that row."""
    return f"{row}.{crop.number}" if crop.number else str(row)
