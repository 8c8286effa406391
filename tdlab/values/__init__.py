"""Where learned values are kept."""
