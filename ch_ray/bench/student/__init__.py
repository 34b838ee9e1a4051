"""The tiny student on Lantern, beside players that need no training."""
