"""The Creator, which writes practice worlds, and the audit that they must pass."""
