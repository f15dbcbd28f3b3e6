"""lift: camera-aware heads on a frozen DINOv2-S. Image coordinates here are in tokens, not pixels."""
