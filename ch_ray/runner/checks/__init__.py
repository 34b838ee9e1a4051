"""What the checks of `refiner.checks` need of a run: a copy of its game, its store, and their order."""
