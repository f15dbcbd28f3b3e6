"""Houses to images and geometry maps, by ray casting."""
