"""The view and editor of grid worlds."""
