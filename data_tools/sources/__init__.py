"""Readers of outside data. Each one's quirks end here."""
