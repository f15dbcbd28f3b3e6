"""Photos to scenes."""
