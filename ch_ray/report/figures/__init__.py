"""The paper's Figures 3 to 8, and the warm-up's curves, drawn from a study."""
