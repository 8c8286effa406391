"""What every other package shares: parameters, names and the tape."""
