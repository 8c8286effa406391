"""Views and the editor of worlds that are graphs."""
