"""A COLLADA node's transform: the product of its elements, in their order."""

from functools import reduce
from xml.etree.ElementTree import Element

import numpy as np
from scipy.spatial.transform import Rotation

from data_tools.frames import transform
from data_tools.sources.mesh_files.collada.document import numbers

_COUNTS = {"matrix": 16, "translate": 3, "rotate": 4, "scale": 3, "lookat": 9, "skew": 7}
_NOWHERE = np.zeros(3)


def T_parent_node(node: Element) -> np.ndarray:
    """In the node's own units and axes."""
    return reduce(np.matmul, (_matrix(element) for element in node if element.tag in _COUNTS), np.eye(4))


def _matrix(element: Element) -> np.ndarray:
    values = numbers(element)
    if len(values) != _COUNTS[element.tag] or not np.isfinite(values).all():
        raise ValueError(f"a {element.tag} is not {_COUNTS[element.tag]} numbers")
    match element.tag:
        case "matrix":
            return values.reshape(4, 4)
        case "translate":
            return transform(np.eye(3), values)
        case "scale":
            return transform(np.diag(values), _NOWHERE)
        case "rotate":
            return transform(Rotation.from_rotvec(_unit(values[:3]) * values[3], degrees=True).as_matrix(), _NOWHERE)
        case "lookat":  # its -z points at the target
            eye, target, up = values.reshape(3, 3)
            right = _unit(np.cross(up, back := _unit(eye - target)))
            return transform(np.array([right, np.cross(back, right), back]).T, eye)
        case _:
            return transform(_skew(np.radians(values[0]), values[1:4], _unit(values[4:])), _NOWHERE)


def _skew(angle: float, turned: np.ndarray, along: np.ndarray) -> np.ndarray:
    """RenderMan's: points shift parallel to `along`, so that the vector `turned` turns toward it by the angle."""
    across = _unit(turned - along * (turned @ along))
    before = np.arctan2(turned @ along, turned @ across)
    return np.eye(3) + (np.tan(before + angle) - np.tan(before)) * np.outer(along, across)


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / (np.linalg.norm(vector) or 1)
