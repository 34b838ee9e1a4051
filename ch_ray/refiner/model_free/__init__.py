"""The Refiner that needs no model: rules look back over the steps, and write memories and macros."""
