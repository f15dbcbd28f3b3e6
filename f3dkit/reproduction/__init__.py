"""Training every recipe, and setting the results beside the papers'."""
