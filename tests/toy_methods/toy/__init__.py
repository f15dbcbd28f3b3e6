"""The smallest whole method: each object's position and size, regressed from its 2D box."""
