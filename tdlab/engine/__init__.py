"""The learning loop, its compilation and its past."""
