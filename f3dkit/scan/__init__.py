"""Several photos of one room, or a panorama, to one scene. Its world frame is in metres, with y up."""
