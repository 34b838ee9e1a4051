"""What the report and the viewer show of a tree of The Trinity. It comes from the records alone."""
