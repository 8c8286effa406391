"""The window's state, and the background work behind it."""
