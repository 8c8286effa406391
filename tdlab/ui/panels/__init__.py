"""The docks that every world shares."""
