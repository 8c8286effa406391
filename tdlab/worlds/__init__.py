"""The rules of each world. Nothing here draws."""
