"""Rooms of whole homes: every class, real openings, and something beyond them."""
