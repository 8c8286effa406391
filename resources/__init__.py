"""Built-in worlds, icons and the style sheet, shipped as tdlab.resources."""
