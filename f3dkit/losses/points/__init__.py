"""The thesis's point clouds, and the distances between them."""
