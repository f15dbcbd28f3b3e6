"""Saving predictions, scoring them, and printing the tables."""
