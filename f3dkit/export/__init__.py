"""Scenes to files that people open."""
