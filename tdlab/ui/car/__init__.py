"""Views of mountain car."""
