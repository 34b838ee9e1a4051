"""Puts the checks of `refiner.checks` to work in a run, and journals what they find."""
