"""Factored3D (Tulsiani et al., 2018), and the two papers' extensions of it."""
