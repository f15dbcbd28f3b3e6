"""Factored3D's networks."""
