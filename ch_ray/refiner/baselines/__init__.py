"""Other ways to improve a harness, to hold the Refiner against. Each is a `Proposer`."""
