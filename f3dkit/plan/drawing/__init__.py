"""The one drawing of a floor plan, which SVG, DXF and PNG each put on their own medium."""
