"""Running a trained lift on one image."""
