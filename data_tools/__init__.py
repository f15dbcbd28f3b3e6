"""Everything before training. Never imports torch or f3dkit."""
