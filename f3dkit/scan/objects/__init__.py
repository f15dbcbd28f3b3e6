"""From each photo's objects to the room's."""
