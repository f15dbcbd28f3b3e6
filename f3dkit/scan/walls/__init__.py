"""The room's outline. A plan point is the world's (x, z), and the floor is at y = 0."""
