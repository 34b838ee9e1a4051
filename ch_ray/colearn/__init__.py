"""Co-learning: the weights learn from relabelled play, inside the refining harness."""
