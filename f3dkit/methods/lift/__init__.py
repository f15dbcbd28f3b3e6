"""lift: camera-aware heads on a frozen DINOv2."""
