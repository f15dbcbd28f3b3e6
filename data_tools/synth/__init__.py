"""Generated data: furniture, furnished rooms and cameras."""
