"""Calling objects in another process. It knows nothing of confinement or of checks."""
