"""Training objectives."""

from f3dkit.losses.points.clouds import factors_to_points
from f3dkit.losses.points.distances import chamfer_distance, earth_movers_distance

__all__ = ["chamfer_distance", "earth_movers_distance", "factors_to_points"]
