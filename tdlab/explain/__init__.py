"""A recorded step as pseudocode, formula and diagram, in plain data."""
