"""Training lift's heads on cached features."""
