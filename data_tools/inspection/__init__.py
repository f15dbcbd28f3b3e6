"""Checking a workspace's data, and drawing it."""
